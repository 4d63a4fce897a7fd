from tests.kit.scripted import call, say


def test_a_run_is_started_followed_and_read(server, model):
    model.script(call("calculator", expression="6*7"), say("It is 42.", pace=0.03))
    run = server.start("helper")
    first, *deltas, last = server.events(run)
    assert (first["type"], first["run"]) == ("run_start", run)
    assert "".join(delta["text"] for delta in deltas) == "It is 42."
    assert last["result"] == server.get(f"/api/runs/{run}")
    assert (last["result"]["status"], last["result"]["text"]) == ("done", "It is 42.")
    assert server.run("echo")["text"] == "You said Hello"
