"""What the studio keeps outside a flow's file, and the code that opens it."""

from pathlib import Path

from plait.api import state
from plait.server.guard import Keys
from plait.store.database import database
from plait.store.memories import save_memory
from plait.store.owners import Owner
from tests.kit.scripted import call, say
from tests.kit.waiting import eventually

FLOW = """
    plait: 1
    nodes:
      ask: {type: input}
      ada: {type: agent}
    wires: [ask -> ada]
"""


def talk(studio, message, until="done"):
    run = studio.post("runs", flow="flow.yaml", message=message, session="one")["run"]
    eventually(lambda: studio.get(f"runs/{run}")["status"] == until)
    return run


def test_a_code_buys_the_token_once_and_within_a_minute():
    now = 0
    keys = Keys(lambda: now)
    assert not keys.spend_code("Bearer ")
    bearer = f"Bearer {keys.issue_code()}"
    assert [keys.spend_code(each) for each in ("Bearer é", bearer, bearer)] == [False, True, False]
    bearer, now = f"Bearer {keys.issue_code()}", 60
    assert not keys.spend_code(bearer)


def test_state_follows_an_id_through_undo_and_redo_and_mixes_with_no_other(studio, write, model):
    flow = write(FLOW).resolve()
    for node in ("ada", "ada/inner", "adam", "bob"):
        save_memory(database(), Owner(str(flow), node), f"Of {node}", 3)

    def owners():
        return {each.text[3:]: each.node.partition(" ")[0::2] for each in state.list_memories(flow)}

    before, view = owners(), studio.get("flow", flow="flow.yaml")
    rename = {"op": "rename", "node": "ada", "id": "bob"}
    model.script(say("Still", hang=True))
    run = talk(studio, "Hi", until="running")
    assert "under way" in studio.edit(view, rename, status=422)["message"]
    assert (owners(), "bob" in flow.read_text()) == (before, False)
    studio.post(f"runs/{run}/stop")

    studio.edit(view, rename)
    after = owners()
    assert [after[n] for n in ("ada", "ada/inner", "adam")] == [
        (name, "") for name in ("bob", "bob/inner", "adam")
    ]
    assert "until" in after["bob"][1]
    studio.post("flow/undo", flow="flow.yaml", tab="one")
    assert owners() == before
    studio.post("flow/redo", flow="flow.yaml", tab="one")
    assert owners() == after


def test_a_chat_outlives_its_pruned_runs_and_is_not_deleted_in_mid_reply(studio, write, model, cli):
    write(FLOW)
    model.script("One.", say("Two", hang=True))
    where = {"flow": "flow.yaml", "session": "one"}
    talk(studio, "First")
    assert cli("runs", "prune", "--older-than", "0d").returncode == 0
    assert not studio.get("runs", flow="flow.yaml")
    run = talk(studio, "Second", until="running")
    said = [(e["message"], e["status"], e["text"]) for e in studio.get("chat", **where)]
    assert said == [("First", "done", "One."), ("Second", "running", "")]
    assert [e["run"] for e in studio.get("chat", **where, last=1)] == [run]
    assert [chat["messages"] for chat in studio.get("chats", flow="flow.yaml")] == [2]
    studio.post("chat/delete", 409, **where)
    studio.post(f"runs/{run}/stop")
    studio.post("chat/delete", **where)
    assert studio.get("chats", flow="flow.yaml") == studio.get("chat", **where) == []


def test_a_run_is_forked_or_kept_only_within_its_flow_and_folder(studio, write, model, tmp_path):
    write(FLOW)
    write(FLOW, "other.yaml")
    model.script("One.")
    run = talk(studio, "First")
    studio.post(f"runs/{run}/fork", 404, flow="other.yaml", node="ada")
    assert "ada" in studio.post(f"runs/{run}/fork", 422, flow="flow.yaml", node="adda")["message"]
    (outside := tmp_path / "outside").mkdir()
    Path("link").symlink_to(outside)
    Path("linked.files").symlink_to(outside)
    for path in ("link/a.yaml", "linked.yaml", str(outside / "a.yaml"), ".git/a.yaml", "a.py", ""):
        studio.post(f"runs/{run}/keep", 422, flow="flow.yaml", file=path)
    studio.post(f"runs/{run}/keep", 422, flow="flow.yaml", file="other.yaml", overwrite=True)
    assert not list(outside.iterdir())
    kept = studio.post(f"runs/{run}/keep", flow="flow.yaml", file="tests/a.yaml")
    assert kept == {"files": ["tests/a.yaml"]}


def test_a_messaged_character_shows_its_own_side_of_the_talk(studio, write, model):
    write(FLOW, "peer.yaml")
    write(FLOW.replace("agent}", "agent, tools: [peer]}\n      peer: {type: m2m, to: peer.yaml}"))
    model.script(call("peer", message="Psst"), "Yes?", "They answered.")
    talk(studio, "Ask them")
    [chat] = studio.get("chats", flow="peer.yaml")
    [said] = studio.get("chat", flow="peer.yaml", session=chat["session"])
    assert (chat["opening"], said["message"], said["text"]) == ("", "Psst", "Yes?")
