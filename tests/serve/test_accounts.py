import json
from pathlib import Path

import plait
from plait.engine.outcome import Decision
from tests.kit.scripted import call, say
from tests.serve.client import read
from tests.serve.conftest import ECHO

WRITER = """
plait: 1
nodes:
  ask: {type: input}
  writer: {type: agent, tools: [files]}
wires: [ask -> writer]
"""

REVIEWED = """
plait: 1
nodes:
  ask: {type: input}
  review: {type: approval}
wires: [ask -> review]
"""

FRIEND = """
plait: 1
nodes:
  ask: {type: input}
  friend: {type: agent, tools: [memory]}
wires: [ask -> friend]
"""


def test_keys_are_made_hashed_and_revoked(server, cli, home):
    first = cli("accounts", "add", "bob", "--credits", "1.50", "--rate", 600).stdout.strip()
    second = cli("accounts", "key", "bob").stdout.strip()
    assert server.using(first).run("echo")["status"] == "done"
    stored = b"".join(file.read_bytes() for file in home.glob("plait.db*"))
    assert b"bob" in stored and first.split("_")[2].encode() not in stored

    assert cli("accounts", "top-up", "bob", "0.25").stdout == "bob has $1.75.\n"
    ann, bob = cli.json("accounts")
    assert (ann["balance_usd"], ann["max_runs"]) == (None, 100)
    assert (bob["balance_usd"], bob["rate"], bob["approver"]) == (1.75, 600, False)
    assert "approver" in cli("accounts", "set", "bob", "--approver").stdout
    assert server.using(first).get("/api/approvals") == []

    assert cli("accounts", "revoke", "bob", bob["keys"][0]["id"]).stdout == "Revoked 1.\n"
    assert server.using(first).get("/api/flows", 401)["code"] == "invalid_key"
    assert len(server.using(second).get("/api/runs")) == 1
    cli("accounts", "revoke", "bob")
    server.using(second).get("/api/flows", 401)


def test_mistakes_at_the_command_line_change_nothing(cli):
    cli("accounts", "add", "ann")
    for words, cause in {
        ("add", "ann"): "already exists",
        ("add", "ann/x"): "cannot be an account's name",
        ("add", "bob", "--credits", "-1"): "credits cannot be",
        ("top-up", "anne", "1"): "Did you mean 'ann'?",
        ("revoke", "ann", "nothing"): "no key or link",
    }.items():
        done = cli("accounts", *words)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert [(each["name"], len(each["keys"])) for each in cli.json("accounts")] == [("ann", 1)]


def test_every_route_needs_a_key_but_health(server):
    run, stranger = server.start("echo"), server.using(None)
    paths = server.get("/openapi.json")["paths"] | {"/openapi.json": {"get": {}}}
    for path, methods in paths.items():
        for method, operation in methods.items():
            if operation.get("security") != []:
                response = stranger.send(
                    method.upper(), path.format(run=run, flow="echo", link="x")
                )
                assert read(response, 401)["code"] == "missing_key"
                assert response.headers["WWW-Authenticate"] == "Bearer"
    assert stranger.get("/health") == {"status": "ok"}


def test_an_account_has_its_own_runs_sessions_and_memories(serve, model):
    ann = serve(friend=FRIEND)
    bob = ann.account("bob", approver=True)
    model.script(call("memory_save", text="Ann keeps bees."), "Noted.", "Hello Bob.", "Bees.")
    run = ann.run("friend", "I keep bees.", session="main")["run"]
    bob.run("friend", "Who keeps what?", session="main")
    assert "bees" not in json.dumps(model.requests[-1].body)
    ann.run("friend", "Who keeps what?", session="main")
    assert "I keep bees." in json.dumps(model.requests[-1].body)

    bob.get(f"/api/runs/{run}", 404)
    bob.get(f"/api/runs/{run}/events", 404)
    bob.post(f"/api/runs/{run}/stop", 404)
    assert len(bob.get("/api/runs")) == 1
    [memory] = ann.get("/api/flows/friend/memories")
    assert bob.get("/api/flows/friend/memories") == []
    bob.post("/api/flows/friend/memories/forget", 404, memory=memory["id"])
    bob.post("/api/flows/friend/sessions/forget", session="main")
    assert bob.get("/api/flows/friend/sessions") == []
    assert [each["turns"] for each in ann.get("/api/flows/friend/sessions")] == [2]
    ann.post("/api/flows/friend/memories/forget", memory=memory["id"])
    assert ann.get("/api/flows/friend/memories") == []


def test_limits_hold_for_each_account(server, model):
    hasty = server.account("hasty", rate=3)
    responses = [hasty.send("GET", "/api/flows") for _ in range(4)]
    assert [response.status for response in responses] == [200, 200, 200, 429]
    assert 1 <= int(responses[-1].headers["Retry-After"]) <= 20

    model.respond = lambda request: say("…", hang=True)
    busy, again = server.account("busy", max_runs=2), {"Idempotency-Key": "1"}
    first, _ = busy.start("helper", headers=again), busy.start("helper")
    assert busy.post("/api/runs", 429, flow="echo", message="x")["code"] == "too_many_runs"
    assert busy.start("helper", headers=again) == first
    assert server.run("echo")["status"] == "done"
    busy.post(f"/api/runs/{first}/stop")
    assert busy.run("echo")["status"] == "done"

    terse = server.account("terse", max_request_bytes=100)
    assert terse.post("/api/runs", 413, flow="echo", message="x" * 100)["code"] == "too_large"
    assert terse.send("POST", "/api/runs", iter([b" " * 60] * 2)).status == 413
    assert server.send("POST", "/api/runs", b"", {"Content-Length": str(10**12)}).status == 413


def test_only_an_approver_sees_and_answers_a_call(serve, model):
    Path("project").mkdir()
    ann = serve("--project", "project", writer=WRITER)
    boss = ann.account("boss", approver=True)
    model.script(call("files_write", path="a.txt", content="one"), "Written.")
    waiting = ann.run("writer", session="private")
    run = waiting["run"]
    assert (waiting["status"], waiting["approvals"]) == ("waiting", [])
    *_, paused = ann.events(run)
    ann.get("/api/approvals", 403)
    assert ann.post(f"/api/runs/{run}/approve", 403)["code"] == "not_an_approver"

    [seen] = boss.get("/api/approvals")
    [question] = seen["approvals"]
    assert (seen["run"], seen["session"], question["tool"]) == (run, None, "files_write")
    assert question["scopes"] == ["call"]
    boss.post(f"/api/runs/{run}/approve", 400, scope="always")
    boss.post(f"/api/runs/{run}/approve", 409, approval="other")
    assert not Path("project/a.txt").exists()
    assert boss.post(f"/api/runs/{run}/approve", approval=question["id"])["text"] == ""
    *deltas, end = ann.events(run, paused["id"])
    assert "".join(each["text"] for each in deltas) == end["result"]["text"] == "Written."
    assert Path("project/a.txt").read_text() == "one"
    assert boss.post(f"/api/runs/{run}/approve", 409)["code"] == "not_waiting"

    model.script(call("files_write", path="b.txt", content="two"), "Not allowed.")
    run = ann.run("writer")["run"]
    boss.post(f"/api/runs/{run}/deny", text="Not today.")
    assert ann.wait(run)["text"] == "Not allowed."
    assert "Not today." in model.requests[-1].results[0] and not Path("project/b.txt").exists()


def test_a_review_is_edited_or_its_run_stopped(serve):
    ann = serve(reviewed=REVIEWED)
    boss = ann.account("boss", approver=True)
    edited, dropped = ann.run("reviewed")["run"], ann.run("reviewed")["run"]
    assert ann.post(f"/api/runs/{dropped}/stop")["status"] == "stopped"
    assert [each["run"] for each in boss.get("/api/approvals")] == [edited]
    boss.post(f"/api/runs/{edited}/approve", text="Better.")
    assert ann.wait(edited)["text"] == "Better."


def test_effects_come_from_the_operators_allow_alone(serve, model, write):
    async def always(approval):
        return Decision(True, scope="always")

    Path("project").mkdir()
    model.respond = lambda request: (
        "Done." if request.results else call("files_write", path=request.user, content="x")
    )
    own = plait.load(write(WRITER, "flows/writer.yaml"))
    assert own.run("mine.txt", project="project", ask=always).status == "done"
    asked = serve("--project", "project").run("writer", "a.txt")
    assert asked["status"] == "waiting"
    assert "always" not in plait.find_run(asked["run"]).result().approvals[0].scopes
    granted = serve("--project", "project", "--allow", "write")
    assert granted.run("writer", "b.txt")["status"] == "done"
    assert {file.name for file in Path("project").iterdir()} == {"mine.txt", "b.txt"}


def test_a_link_gives_each_visitor_one_flow_and_an_identity(server, model, cli):
    boss = server.account("boss", approver=True)
    made = boss.post("/api/links", flow="helper", rate=3)
    secret = made["path"].removeprefix("/chat#")
    one, other = (server.using(f"{secret}.{letter * 20}") for letter in "ab")
    assert [flow["flow"] for flow in one.get("/api/flows")] == ["helper"]
    one.post("/api/runs", 404, flow="echo", message="x")
    one.get("/api/approvals", 403)
    one.post("/api/links", 401, flow="helper")
    server.using(secret).get("/api/flows", 401)

    model.respond = lambda request: f"{len(request.messages)} messages"
    first = one.run("helper", session="chat")
    assert other.run("helper", session="chat")["text"] == first["text"] == "2 messages"
    assert one.run("helper", session="chat")["text"] == "4 messages"
    other.get(f"/api/runs/{first['run']}", 404)
    assert boss.get("/api/runs") == []
    assert other.post("/api/runs", 429, flow="helper", message="x")["code"] == "rate_limit"

    assert boss.get("/api/links") == [made["link"]] and server.get("/api/links") == []
    server.post(f"/api/links/{made['link']['id']}/revoke", 404)
    boss.post(f"/api/links/{made['link']['id']}/revoke")
    assert one.get("/api/flows", 401)["code"] == "invalid_link"

    secret = cli("accounts", "link", "ann", "flows/echo.yaml").stdout.strip().partition("#")[2]
    visitor = server.using(f"{secret}.{'c' * 20}")
    assert visitor.run("echo")["text"] == "You said Hello"
    cli("accounts", "revoke", "ann")
    visitor.get("/api/flows", 401)


def test_a_link_is_only_for_a_flow_that_is_served_or_whose_file_is_given(serve, cli, write):
    write(ECHO, "flows/echo.yaml")
    assert "give its file" in cli("accounts", "link", "ann", "echo").stderr
    assert cli("accounts", "link", "ann", "flows/echo.yaml").stdout.startswith("/chat#")
    serve()
    assert cli("accounts", "link", "ann", "echo").stdout.startswith("/chat#")
    for wrong in ("ecko", "flows/ecko.yaml", ""):
        refused = cli("accounts", "link", "ann", wrong)
        assert refused.returncode == 2 and "is served" in refused.stderr
    assert [link["flow"] for link in cli.json("accounts")[0]["links"]] == ["echo", "echo"]


def test_servers_on_one_store_count_a_rate_together(serve):
    first = serve(echo=ECHO).account("bob", rate=4)
    second = serve().using(first.key)
    answers = [each.send("GET", "/api/flows") for each in (first, second) * 3]
    assert [answer.status for answer in answers] == [200] * 4 + [429] * 2
    assert 1 <= int(answers[-1].headers["Retry-After"]) <= 15


def test_approvals_come_a_page_at_a_time(serve):
    boss = serve(reviewed=REVIEWED).account("boss", approver=True)
    runs = [boss.run("reviewed")["run"] for _ in range(3)]
    assert [view["run"] for view in boss.get("/api/approvals", limit=2)] == runs[:2]
    boss.post(f"/api/runs/{runs[1]}/deny")
    assert [view["run"] for view in boss.get("/api/approvals", after=runs[1])] == runs[2:]
