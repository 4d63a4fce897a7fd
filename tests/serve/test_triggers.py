import hmac
import time
from base64 import b64encode
from datetime import datetime
from zoneinfo import ZoneInfo

import openai
import pytest

import plait
from plait.nodes.start import Input
from plait.store.database import database
from tests.kit.waiting import eventually
from tests.serve.client import read
from tests.serve.conftest import ECHO

KEY = b"thirty-two bytes of a test's key"
SECRET = f"whsec_{b64encode(KEY).decode()}"


def triggered(settings):
    return ECHO.replace("{type: input}", f"{{type: input, {settings}}}")


def signed(body, delivery="msg_1", age=0, key=KEY):
    stamp = str(int(time.time()) - age)
    digest = hmac.digest(key, f"{delivery}.{stamp}.".encode() + body, "sha256")
    signature = f"v1,b2xk v1,{b64encode(digest).decode()}"
    return {"webhook-id": delivery, "webhook-timestamp": stamp, "webhook-signature": signature}


def accepted_keys():
    return [key for (key,) in database().execute("SELECT idempotency_key FROM served_runs")]


def test_a_signed_webhook_runs_its_flow_once(serve, cli):
    cli("credentials", "set", "hook", stdin=SECRET)
    server = serve(hooked=triggered("webhook: 'credential:hook', message: Rung"), echo=ECHO)
    body = '{"order": "café"}'.encode()
    # Another implementation of the scheme agrees with how this test signs.
    openai.OpenAI(api_key="unused").webhooks.verify_signature(body, signed(body), secret=SECRET)

    def deliver(status, body, headers, flow="hooked"):
        return read(server.using(None).send("POST", f"/hooks/{flow}", body, headers), status)

    run = deliver(202, body, signed(body))["run"]
    assert deliver(202, body, signed(body, age=60)) == {"run": run}
    eventually(lambda: plait.find_run(run).result().text == 'You said {"order": "café"}')
    server.get(f"/api/runs/{run}", 404)

    for headers in (
        {},
        signed(body + b" ", "msg_2"),
        signed(body, "msg_2", key=b"another key"),
        signed(body, "msg_2", age=400),
        signed(body, "msg_2", age=-400),
        signed(body) | {"webhook-id": "msg_2"},
        signed(body, "msg_2") | {"webhook-signature": "v1,é"},
    ):
        assert deliver(401, body, headers)["code"] == "bad_signature"
    assert deliver(404, body, signed(body), "echo") == deliver(404, body, signed(body), "nothing")
    deliver(400, b"\xff", signed(b"\xff", "msg_3"))
    deliver(413, b"", signed(b"", "msg_3") | {"Content-Length": "5000000"})
    assert len(accepted_keys()) == 1
    empty = deliver(202, b"", signed(b"", "msg_4"))["run"]
    eventually(lambda: plait.find_run(empty).result().text == "You said Rung")


def test_two_servers_fire_each_time_once(serve):
    servers = [serve(ticking=triggered("schedule: '* * * * * *', message: Tick")), serve()]
    eventually(lambda: len(accepted_keys()) >= 3)
    for server in servers:
        server.process.terminate()
        server.process.wait()
    ended = [line for server in servers for line in server.logged("run_end")]
    assert [line["status"] for line in ended] == ["done"] * len(set(accepted_keys()))


def test_times_missed_while_down_make_one_run_and_a_restart_makes_none(serve):
    def restart(server):
        server.process.kill()
        return serve()

    server = serve(yearly=triggered("schedule: '0 0 1 1 *', message: Tick"))
    eventually(lambda: database().execute("SELECT * FROM schedules"))
    assert accepted_keys() == []
    long_ago = datetime(2020, 6, 1).timestamp()
    for _ in range(2):  # The second time is a server that died before it noted its progress.
        database().execute("UPDATE schedules SET reached = ?", (long_ago,))
        server = restart(server)
        eventually(lambda server=server: server.logged("schedule_due"))
    assert accepted_keys() == ["schedule/yearly/1609459200"]
    assert database().execute("SELECT reached FROM schedules")[0][0] > time.time() - 60


@pytest.mark.parametrize(
    ("after", "due"),
    [
        ("2026-07-01T00:00+00:00", "2026-07-01T02:30+02:00"),
        ("2026-03-29T00:00+01:00", "2026-03-29T03:00+02:00"),  # That night has no 02:30.
        ("2026-10-25T02:30+02:00", "2026-10-26T02:30+01:00"),  # That night has two.
        ("2026-10-25T02:10+01:00", "2026-10-26T02:30+01:00"),
    ],
)
def test_a_schedule_keeps_to_its_time_zone(after, due):
    start = Input(schedule="30 2 * * *", timezone="Europe/Paris")
    found = start.due_after(datetime.fromisoformat(after).timestamp())
    assert datetime.fromtimestamp(found, ZoneInfo("Europe/Paris")).isoformat("T", "minutes") == due


@pytest.mark.parametrize(
    ("settings", "cause", "runs_here"),
    [
        ("schedule: daily, message: x", "schedule cannot be read", False),
        ("schedule: '0 0 30 2 *', message: x", "schedule cannot be read", False),
        ("schedule: '0 9 * * *', timezone: Mars, message: x", "no time zone 'Mars'", False),
        ("webhook: whsec_typedinthefile", "must say where its secret is", False),
        ("schedule: '0 9 * * *'", "scheduled run has no message", True),
        ("webhook: 'env:UNSET'", "UNSET is not set", True),
        ("webhook: 'credential:hook'", "no credential 'hook'", True),
        ("webhook: 'env:SHORT'", "not base64 of 16 bytes", True),
    ],
)
def test_check_names_what_blocks_deployment(settings, cause, runs_here, cli, write, monkeypatch):
    monkeypatch.setenv("SHORT", "hunter2")
    flow = write(triggered(settings))
    [error] = cli.json("check", flow, "--deploy")["errors"]
    assert cause in error["message"] and "whsec_" not in str(error)
    assert (error["node"], error["line"]) == ("ask", 5)
    if runs_here:
        assert plait.load(flow).run("x").status == "done"
