import fcntl
import os
import pty
import select
import signal
import termios
from pathlib import Path
from textwrap import dedent

import click
import psutil
import pytest

from tests.kit.projects import agent_file, needs_sandbox, put
from tests.kit.scripted import call, say, together
from tests.kit.waiting import eventually

REVIEW = (
    "plait: 1\nnodes:\n  i: {type: input, message: draft}\n  g: {type: approval}\nwires: [i -> g]"
)


def write(path, content="x"):
    return call("files_write", path=path, content=content)


def test_a_run_waits_and_goes_on_at_any_depth(cli, model):
    agent_file("helper", "inner.yaml", helper="{type: agent, tools: [files]}")
    flow = put(
        "outer.yaml",
        "plait: 1\nnodes:\n  i: {type: input}\n  each: {type: map, nodes: [again]}\n"
        "  again: {type: loop, nodes: [sub], max_passes: 1}\n"
        "  sub: {type: flow, path: inner.yaml}\nwires: [i -> each]\n",
    )

    def respond(request):
        if request.results:
            return request.results[0]
        return (
            call("helper", message=request.user)
            if "helper" in request.tools
            else write(request.user)
        )

    model.respond = respond
    first = cli.json("run", flow, "one\ntwo", "--project", ".")
    ids = {each["arguments"]["path"]: each["id"] for each in first["approvals"]}
    assert cli("approve", first["run"], ids["two"]).returncode == 4
    last = cli.json("deny", first["run"], "--text", "No.")
    assert last["text"] == "The user denied this call. No.\n\nCreated two."
    assert len(model.requests) == 8
    assert not Path("one").exists()
    assert cli.json("approve", first["run"])["status"] == "refused"


def test_the_waiting_question_is_shown_whole_and_inert(cli, model):
    command = f"echo {'a' * 500}\x1b[2K\r\u200b\nrm x"
    model.script(call("terminal", command=command))
    done = cli("run", agent_file(), "--project", ".")
    assert done.returncode == 4
    assert f"│ echo {'a' * 500}\\x1b[2K\\r\\u200b\n  │ rm x\n" in done.stderr


def test_always_is_listed_and_revoked(cli, model):
    model.respond = lambda request: say(".") if request.results else write("out/a")
    flow = agent_file()
    run = cli.json("run", flow, "--project", ".")["run"]
    for wrong in (["--only", "out"], ["--text", "x"], ["nothing"], ["--always", "--only", ""]):
        assert cli("approve", run, *wrong).returncode == 2
    assert cli("approve", run, "--always", "--only", "out").returncode == 0
    assert cli("run", flow, "--project", ".").returncode == 0
    assert f"files_write: files under {Path('out').resolve()}" in cli("permissions").stdout
    text = flow.read_text()
    flow.write_text(f"{text}# changed\n")
    assert [each["holds"] for each in cli.json("permissions")] == [False]
    flow.write_text(text)
    assert cli("permissions", "revoke", flow).returncode == 0
    assert cli("run", flow, "--project", ".").returncode == 4


def test_a_review_is_approved_with_another_text(cli):
    run = cli.json("run", put("flow.yaml", REVIEW))["run"]
    assert cli("approve", run, "--always").returncode == 2
    assert cli("approve", run, "--text", "better").stdout == "better\n"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize(("answer", "times"), [("approve", 2), ("deny", 1)])
def test_an_interrupted_command_is_never_repeated_unasked(cli, model, ending, answer, times):
    needs_sandbox()
    command = "echo x >> log; test -e go || { touch began; sleep 60; }"
    model.script(call("terminal", command=command), say("Done."))
    process = cli.start("run", agent_file(), "--project", ".", "--allow", "execute")
    eventually(Path("began").exists)
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(ending)
    process.wait()
    eventually(lambda: all(map(has_ended, family)))
    put("go")
    run = cli.json("runs")[0]["run"]
    [question] = cli.json("resume", run, "--allow", "execute")["approvals"]
    assert (question["kind"], Path("log").read_text()) == ("interrupted", "x\n")
    assert cli.json(answer, run)["text"] == "Done."
    assert Path("log").read_text() == "x\n" * times


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Screen:
    """The command on a terminal of its own."""

    def __init__(self, cli, *arguments):
        self.terminal, far = pty.openpty()
        self.process = cli.start(
            *arguments,
            stdin=far,
            stderr=far,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self._far, self.text, self._prompts = far, b"", 0

    def reply(self, *lines):
        for line in lines:
            self._prompts += 1
            eventually(lambda: sum(map(self._read().count, ("› ", "(optional)"))) >= self._prompts)
            os.write(self.terminal, line.encode())

    def finish(self):
        eventually(lambda: self._read() and self.process.poll() is not None)
        os.close(self.terminal)
        os.close(self._far)
        return self.process.returncode, self.process.stdout.read()

    def _read(self):
        while select.select([self.terminal], [], [], 0)[0]:
            self.text += os.read(self.terminal, 65536)
        return self.text.decode(errors="replace")


def test_on_a_terminal_questions_are_asked_in_place(cli, model):
    put("f", "old\n")
    model.script(write("f", "new\n"), together(write("d/a"), write("d/b")), write("g"), say("End."))
    screen = Screen(cli, "run", agent_file(), "--project", ".")
    screen.reply("\n", "y\n", "r\n", "\n", "n\n", "Enough.\n")
    assert screen.finish() == (0, "End.\n")
    assert b"-old" in screen.text
    assert b"+new" in screen.text
    assert model.requests[-1].results == [
        "Changed f.",
        "Created d/a.",
        "Created d/b.",
        "The user denied this call. Enough.",
    ]


@pytest.mark.parametrize(("keys", "code"), [("\x03", 130), ("\x04", 4), ("l\n", 4)])
def test_leaving_a_question_runs_nothing(cli, model, keys, code):
    model.script(write("f"))
    screen = Screen(cli, "run", agent_file(), "--project", ".")
    screen.reply(keys)
    assert screen.finish()[0] == code
    assert not Path("f").exists()


def test_a_review_is_edited_in_the_users_editor(cli, monkeypatch):
    monkeypatch.setenv("VISUAL", f"cp {put('edited', 'better').resolve()}")
    screen = Screen(cli, "run", put("flow.yaml", REVIEW))
    screen.reply("e\n", "y\n")
    assert screen.finish() == (0, "better\n")


def test_a_long_line_is_folded_behind_the_bar(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "24")
    screen = Screen(cli, "run", put("flow.yaml", REVIEW), "one two three four five six")
    screen.reply("l\n")
    screen.finish()
    assert "  │ one two three four \r\n  ┊ five six\r\n" in click.unstyle(screen.text.decode())


def test_an_approved_text_is_saved_and_a_rejected_one_is_not(cli):
    flow = """
        plait: 1
        nodes:
          ask: {type: input, message: draft}
          route: {type: router, routes: {draft: {equals: draft}}}
          other: {type: template}
          gate: {type: approval}
          save: {type: files, write_to: out/notes.md}
        wires: [ask -> route.draft -> gate -> save, route.otherwise -> other]
    """
    run = cli.json("run", put("flow.yaml", dedent(flow)), "--project", ".")["run"]
    denied = cli("deny", run)
    assert (denied.returncode, "denied" in denied.stderr) == (1, True)
    assert "other" not in denied.stderr, "what was skipped before is not told again"
    assert cli("resume", run).returncode == 4
    [asked] = cli.json("approve", run, "--text", "final")["approvals"]
    assert (asked["effects"], Path("out").exists()) == (["write"], False)
    assert cli("approve", run).returncode == 0
    assert Path("out/notes.md").read_text() == "final"


def test_the_items_of_a_map_do_not_overwrite_one_file_through_a_sub_flow(cli):
    save = "{ask: {type: input}, save: {type: files, write_to: out.txt}}"
    put("save.yaml", f"{{plait: 1, nodes: {save}, wires: [ask -> save]}}")
    each = "{ask: {type: input}, each: {type: map, nodes: [s]}, s: {type: flow, path: save.yaml}}"
    put("flow.yaml", f"{{plait: 1, nodes: {each}, wires: [ask -> each]}}")
    result = cli.json("run", "flow.yaml", "a\nb", "--project", ".", "--allow", "write")
    assert "Each item of 'each' would overwrite" in result["error"]
    assert not Path("out.txt").exists()
