import os
import pty
import select
import shutil
from pathlib import Path

import pytest

import plait
from plait.api import state
from plait.api.moving import move_flow
from tests.kit.characters import by_words_alone  # noqa: F401
from tests.kit.large import needs_large_model
from tests.kit.needs import ROOT
from tests.kit.scripted import call, fail, say, together
from tests.kit.waiting import eventually

FLOW = """
    plait: 1
    name: Mira
    nodes:
      ask: {type: input}
      mira: {type: agent, tools: [memory, self_prompt, calculator, bg]}
      bg: {type: spark, max_per_hour: 1}
    wires: [ask -> mira]
"""


@pytest.fixture
def lived_in(model, write):
    """A flow with a session, a memory, a revision and a lasting permission."""
    flow = plait.load(write(FLOW))
    acts = together(call("memory_save", text="Likes tea."), call("self_prompt", prompt="Hum."))
    model.script(acts, "Noted \x1b[2J.")
    stored = plait.find_run(flow.run("Hello.", session="ann").run)
    stored.resume(stored.answers(None, plait.Decision(True, scope="always")))
    return flow


def test_sessions_are_listed_read_and_deleted(lived_in, cli):
    assert [(s["session"], s["turns"]) for s in cli.json("sessions", "flow.yaml")] == [("ann", 1)]
    assert "› Hello.\nNoted \\x1b[2J." in cli("sessions", "show", "flow.yaml", "ann").stdout
    wrong = cli("sessions", "delete", "flow.yaml", "anne")
    assert (wrong.returncode, "Did you mean 'ann'?" in wrong.stderr) == (2, True)
    assert cli("sessions", "delete", "flow.yaml", "ann").returncode == 0
    assert state.list_sessions("flow.yaml") == []
    assert "no such flow" in cli("sessions", "flwo.yaml").stderr


def test_memories_are_shown_edited_and_deleted(lived_in, cli):
    memory = cli("memories", "flow.yaml").stdout.split()[0]
    cli("memories", "edit", "flow.yaml", memory, "Likes coffee.", "--importance", 5)
    assert [(m.text, m.importance) for m in state.list_memories("flow.yaml")] == [
        ("Likes coffee.", 5)
    ]
    assert "from 1 to 5" in cli("memories", "edit", "flow.yaml", memory, "--importance", 6).stderr
    cli("memories", "delete", "flow.yaml", memory)
    assert state.list_memories("flow.yaml") == []


def test_revisions_are_listed_and_reverted(lived_in, cli):
    assert "mira 1 (in force)" in cli("revisions", "flow.yaml").stdout
    assert "No revision is in force" in cli("revisions", "revert", "flow.yaml").stderr
    assert [each.active for each in state.list_revisions("flow.yaml")] == [False]


def test_mv_carries_history_memories_revisions_limits_runs_and_permissions(lived_in, model, cli):
    model.respond = lambda request: "Ok."
    model.script(call("bg", task="Think."))
    cli("run", "flow.yaml", "Spark.", "--session", "other")
    assert cli("mv", "flow.yaml", "moved/new").returncode == 0
    model.script(together(call("self_prompt", prompt="Sing."), call("bg", task="Think.")))
    assert plait.load("moved/new.yaml").run("Again.", session="ann").status == "done"
    request = model.requests[-1]
    assert request.messages[1]["content"] == "Hello."
    assert ("Likes tea." in request.system, "Hum." in request.system) == (True, True)
    assert "max_per_hour" in request.results[1]
    assert {run["path"] for run in cli.json("runs")} == {str(Path("moved/new.yaml").resolve())}
    shutil.copy("moved/new.yaml", "flow.yaml")
    assert state.list_sessions("flow.yaml") == []


def test_mv_overwrites_nothing_and_catches_up_with_a_file_that_has_moved(lived_in, model, write):
    model.script("Ok.")
    plait.load(write(FLOW, "taken.yaml")).run("Mine.", session="bo")
    with pytest.raises(plait.Refused, match="already exists"):
        move_flow("flow.yaml", "taken.yaml")
    Path("flow.yaml").replace("taken.yaml")
    move_flow("flow.yaml", "taken.yaml")
    assert [each.session for each in state.list_sessions("taken.yaml")] == ["ann"]


def test_mv_catches_up_with_a_flow_that_has_only_runs(model, write):
    model.script("Ok.")
    run = plait.load(write(FLOW)).run("Hello.").run
    Path("flow.yaml").rename("new.yaml")
    move_flow("flow.yaml", "new.yaml")
    assert plait.find_run(run).summary().path == str(Path("new.yaml").resolve())


def test_mv_names_the_flows_that_it_leaves_broken_and_keeps_their_talk(model, write, cli):
    def messaging(name, to):
        nodes = f"ask: {{type: input}}\n  peer: {{type: m2m, to: {to}}}"
        return write(f"plait: 1\nnodes:\n  {nodes}\nwires: [ask -> peer]", name)

    model.respond = lambda request: "Ok."
    write(FLOW, "c.yaml")
    messaging("b.yaml", "c.yaml")
    plait.load(messaging("a.yaml", "b.yaml")).run("First.", session="ann")
    assert "a.yaml:4: peer: It still names b.yaml" in cli("mv", "b.yaml", "sub/d.yaml").stderr
    assert "warning" not in cli("mv", "a.yaml", "e.yaml").stderr
    messaging("sub/d.yaml", "../c.yaml")
    plait.load(messaging("e.yaml", "sub/d.yaml")).run("Second.", session="ann")
    assert [(each.session, each.turns) for each in state.list_sessions("c.yaml")] == [
        ("ann (from ../e.yaml) (from sub/d.yaml)", 2)
    ]


def test_a_deleted_session_is_forgotten_by_the_characters_that_it_reached(model, write):
    model.respond = lambda request: "Ok."
    write(FLOW, "peers/c.yaml")
    sender = FLOW.replace("spark, max_per_hour: 1", "m2m, to: peers/c.yaml")
    for name, session in (("a.yaml", "ann"), ("a.yaml", "bo"), ("b.yaml", "ann")):
        model.script(call("bg", message="A secret."))
        plait.load(write(sender, name)).run("Tell her.", session=session)
    state.delete_session("a.yaml", "ann")
    left = {each.session for each in state.list_sessions("peers/c.yaml")}
    assert left == {"bo (from ../a.yaml)", "ann (from ../b.yaml)"}


async def test_mv_waits_for_a_run_and_one_that_goes_on_later_follows_it(model, write):
    model.script(fail(400, "No."), "Yes.")
    run = plait.load(write(FLOW)).start("Hello.", session="ann")
    with pytest.raises(plait.Refused, match="under way"):
        move_flow("flow.yaml", "new.yaml")
    await run
    move_flow("flow.yaml", "new.yaml")
    await plait.find_run(run.id).aresume()
    assert [turn.answer for turn in state.read_session("new.yaml", "ann")] == ["Yes."]


def test_a_chat_in_a_pipe_answers_each_line_and_goes_on_after_a_failure(model, write, cli):
    model.script("One.", fail(400, "No."), "Three.")
    done = cli("chat", write(FLOW), stdin="\ufeffa\r\n\nb\nc\\\nd\n")
    assert (done.stdout, done.returncode) == ("One.\nThree.\n", 1)
    assert [each["content"] for each in model.requests[-1].messages[1:]] == ["a", "One.", "c\nd"]
    assert "--session chat-" in done.stderr


def test_a_chat_on_a_terminal_edits_asks_and_survives_ctrl_c(model, write, cli):
    ours, theirs = pty.openpty()
    terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = cli.start(
        "chat",
        write(FLOW),
        **terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"},
        preexec_fn=lambda: os.login_tty(os.dup(0)),
    )
    screen = bytearray()

    def after(text, keys):
        def shown():
            while select.select([ours], [], [], 0)[0]:
                screen.extend(os.read(ours, 65536))
            return text.encode() in screen

        eventually(shown)
        del screen[: screen.index(text.encode()) + len(text)]
        os.write(ours, keys.encode())

    model.script(say("Streaming", hang=True), call("self_prompt", prompt="Hum."), "**Bold** move.")
    after("› ", "first\r")
    after("Streaming", "\x03")
    after("not kept", "")
    after("› ", "econd\x01s\r")
    after("Allow?", "y\r")
    after("Saved as revision 1", "")
    after("\x1b[1mBold\x1b[0m move.", "")
    after("› ", "\x04")
    assert process.wait() == 0
    assert [each["content"] for each in model.requests[1].messages[1:]] == ["second"]
    os.close(ours)
    os.close(theirs)


def test_the_assistant_example_remembers_in_a_new_session(model):
    flow = plait.load(ROOT / "examples/assistant.yaml")
    model.script(call("memory_save", text="The cat is Biscuit."), "Noted.", "Biscuit.")
    assert flow.run(session="one").text == "Noted."
    flow.run("What is my cat called?", session="two")
    assert "The cat is Biscuit." in model.requests[-1].system


async def test_the_sparks_example_reports_in_the_next_turn(model):
    flow = plait.load(ROOT / "examples/sparks.yaml")
    model.script(call("background", task="Plan meals."))
    model.respond = lambda request: "Lentils." if request.user == "Plan meals." else "On it."
    assert (await flow.arun(session="s")).text == "On it."
    await plait.finish_sparks()
    await flow.arun("And?", session="s")
    assert "Result: Lentils." in model.requests[-1].system


def test_the_two_characters_example_works_where_it_is_copied(model, cli):
    cli("new", "two-characters")
    model.script(call("captain", message="When?"), "Friday.", "He says Friday.")
    assert plait.load("two-characters.yaml").run().text == "He says Friday."
    assert "Osei" in model.requests[1].system
    assert model.requests[2].results == ["Friday."]


@pytest.mark.timeout(900)
def test_on_the_local_model_a_character_recalls_in_a_new_session(cli):
    needs_large_model()
    run = ("run", ROOT / "examples/assistant.yaml", "--model", "local", "--session")
    cli(*run, "one")
    assert "Biscuit" in cli(*run, "two", "What is my cat called?").stdout


def test_mv_says_where_it_puts_what_the_new_path_had(cli, model, write):
    model.respond = lambda request: "Hello."
    old = write("{plait: 1, nodes: {ask: {type: input}, a: {type: agent}}}", "old.yaml")
    plait.load(old).run("Hi", session="before")
    plait.load(old.rename("new.yaml")).run("Hi", session="since")
    aside = cli("mv", old, "new.yaml").stderr.split("'")[1]
    kept = [cli.json("sessions", flow)[0]["session"] for flow in ("new.yaml", aside)]
    assert kept == ["before", "since"]
    assert "  plait sessions new.yaml\n" in cli("sessions", "new").stderr


def test_a_chat_ends_with_the_whole_command_that_goes_on_with_it(cli, model, write):
    model.script("Hello.")
    flow = write("{plait: 1, nodes: {ask: {type: input}, a: {type: agent}}}")
    flags = "--session ann --project . --allow write --allow network"
    done = cli("chat", flow, *flags.split(), stdin="Hi\n")
    assert done.stderr.endswith(f"To go on: plait chat flow.yaml {flags}\n")


def test_an_empty_listing_points_to_what_the_served_flow_keeps(cli, model, write):
    model.script("Hello.")
    flow = write("{plait: 1, nodes: {ask: {type: input}, a: {type: agent}}}", "flows/desk.yaml")
    plait.load(flow).run("Hi", session="s", identity="desk", account="shop/user/Ann Lee")
    for asked in ([flow], ["desk"], ["desk", "--account", "shop"]):
        told = cli("sessions", *asked).stderr
        assert told.endswith("  plait sessions desk --account 'shop/user/Ann Lee'\n")
    assert cli("memories", flow).stderr.startswith("No memories yet.")


def test_a_conversation_that_no_agent_will_remember_is_warned_of(cli, model, write):
    model.respond = lambda request: "Hello."
    nodes = "ask: {type: input}, again: {type: loop, nodes: [a], max_passes: 1}, a: {type: agent}"
    flow = write(f"{{plait: 1, nodes: {{{nodes}}}, wires: [ask -> again]}}")
    assert "no history" in cli("chat", flow, stdin="Hi\n").stderr
    assert "no history" in cli("run", flow, "Hi", "--session", "s").stderr
    assert "no history" not in cli("run", flow, "Hi").stderr
    write(f"{{plait: 1, nodes: {{{nodes}, b: {{type: agent}}}}, wires: [ask -> b -> again]}}")
    assert "no history" not in cli("chat", flow, stdin="Hi\n").stderr
