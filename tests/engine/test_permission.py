import asyncio
from pathlib import Path

import pytest

import plait
from plait import Decision
from plait.store.database import database
from plait.store.grants import carry_grants
from tests.kit.projects import agent_file, put
from tests.kit.scripted import call, say, together
from tests.kit.tooling import agent_flow, step_flow


def write(path, content="x"):
    return call("files_write", path=path, content=content)


class Person:
    """Gives these answers in turn, and then leaves the rest waiting."""

    def __init__(self, *decisions):
        self.decisions, self.asked, self._turn = list(decisions), [], asyncio.Lock()

    async def __call__(self, approval):
        async with self._turn:
            self.asked.append(approval)
            await asyncio.sleep(0.02)
            return self.decisions.pop(0) if self.decisions else None


def run(flow=None, **options):
    return plait.load(flow or agent_file("files")).run(
        project=options.pop("project", "."), **options
    )


def test_two_calls_in_one_reply_are_answered_separately_and_run_at_most_once(model):
    model.script(together(*(call("t", command=f"echo {n} >> log") for n in "ab")), say("Done."))
    first = agent_flow("terminal", sandbox=False).run("Go.", project=".")
    a, b = first.approvals
    stored = plait.find_run(first.run)
    assert [each.id for each in stored.approve(b.id).approvals] == [a.id]
    assert stored.resume().status == "waiting"
    assert stored.deny(a.id, "Not that.").text == "Done."
    assert Path("log").read_text() == "b\n"
    assert model.requests[-1].results == ["The user denied this call. Not that.", "[No output.]"]


def test_a_grant_for_the_run_releases_waiting_calls_and_survives_a_resume(model):
    model.script(
        together(write("src/a"), write("src/x/b"), write("srcs/c")), write("src/d"), say(".")
    )
    first = run()
    ids = {each.arguments["path"]: each.id for each in first.approvals}
    stored = plait.find_run(first.run)
    second = stored.resume({ids["src/a"]: Decision(True, scope="run", only="src")})
    assert [each.id for each in second.approvals] == [ids["srcs/c"]]
    assert stored.deny().status == "done"
    assert sorted(map(str, Path().glob("src*/**/[a-d]"))) == ["src/a", "src/d", "src/x/b"]
    model.script(write("src/e"))
    assert run().status == "waiting"


def test_a_person_who_is_present_is_not_asked_what_a_new_grant_covers(model):
    model.script(together(*(write(name) for name in "abcd")), say("."))
    person = Person(Decision(True, scope="run"))
    assert run(ask=person).status == "done"
    assert len(person.asked) == 1
    assert all(Path(name).exists() for name in "abcd")


def test_a_denial_beats_a_grant_that_comes_with_it(model):
    model.script(together(write("a"), write("b")), say("."))
    first = run()
    answers = {first.approvals[0].id: Decision(False)}
    plait.find_run(first.run).resume(answers, allow="write")
    assert not Path(first.approvals[0].arguments["path"]).exists()
    assert Path(first.approvals[1].arguments["path"]).exists()


@pytest.mark.parametrize(
    ("only", "command", "covered"),
    [
        ("echo a", "echo a", True),
        ("echo a", "echo  a 'b; c' \"d|e\" --f=*.py", True),
        ("echo a; echo b", "echo a; echo b", True),
        ("echo a; echo b", "echo a; echo b c", False),
        ("echo 'a*'", "echo a*", False),
        *(
            ("echo a", f"echo a{rest}", False)
            for rest in (
                *("b", "; :", " && :", " || :", " | :", " & :", "\n:", " $(:)", " `:`", " > f"),
                *(
                    ' "$(:)"',
                    " <(:)",
                    " ${X:=1}",
                    " \\\n:",
                    " #'\n:\n'",
                    " \\'; : \\'",
                    " $'\\''; :",
                ),
            )
        ),
    ],
)
def test_a_narrowed_command_is_not_widened(model, only, command, covered):
    model.script(call("t", command=":"), call("t", command=command), say("."))
    person = Person(Decision(True, scope="run", only=only))
    result = agent_flow("terminal", sandbox=False).run("Go.", project=".", ask=person)
    assert result.status == ("done" if covered else "waiting")


def test_ask_true_asks_whatever_was_granted(model):
    model.script(call("t_list"), call("t_list"))
    person = Person(Decision(True, scope="run"))
    result = agent_flow("files", ask=True).run("Go.", project=".", allow="write", ask=person)
    assert (result.status, result.approvals[0].scopes) == ("waiting", ("call",))


def test_always_holds_for_that_flow_until_it_is_changed_elsewhere(model):
    model.respond = lambda request: say(".") if request.results else write("out/a")
    sub = agent_file("files", "sub.yaml")
    flow = put(
        "main.yaml",
        "plait: 1\nnodes:\n  i: {type: input, message: x}\n  s: {type: flow, path: sub.yaml}\n"
        "wires: [i -> s]\n",
    )
    run(flow, ask=Person(Decision(True, scope="always", only="out")))
    assert run(flow).status == "done"
    assert run(put("copy.yaml", flow.read_text())).status == "waiting"
    assert run(flow, project=put("other/x").parent).status == "waiting"

    def edit(file, *, in_studio):
        before = file.read_text()
        file.write_text(f"{before}# edited\n")
        if in_studio:
            carry_grants(database(), str(file), before, file.read_text(), {})
        return run(flow).status

    assert [edit(flow, in_studio=True), edit(sub, in_studio=True)] == ["done", "done"]
    assert [edit(sub, in_studio=False), edit(sub, in_studio=True)] == ["waiting", "waiting"]


def test_a_question_shows_a_diff_and_what_can_be_narrowed(model):
    put("src/f", "".join(f"{n}\n" for n in range(1, 101)))
    model.script(call("files_edit", path="src/f", old="\n50\n", new="\nfifty\n"))
    [question] = run().approvals
    assert (question.narrowing.kind, question.narrowing.value) == ("folder", "src")
    assert question.preview == (
        "--- src/f\n+++ src/f\n@@ -47,7 +47,7 @@\n 47\n 48\n 49\n-50\n+fifty\n 51\n 52\n 53"
    )


def test_nobody_is_asked_about_a_write_that_cannot_happen(model):
    model.script(write("../x"), write("flow.yaml"), say("."))
    assert run().status == "done"


def test_a_file_that_changed_while_the_run_waited_is_asked_about_again(model):
    file = put("f", "old\n")
    model.script(write("f", "new\n"), say("."))
    stored = plait.find_run(run().run)
    file.write_text("the user's work\n")
    [again] = stored.approve().approvals
    assert "-the user's work" in again.preview
    assert file.read_text() == "the user's work\n"
    assert stored.approve().status == "done"
    assert file.read_text() == "new\n"


def test_a_file_that_changed_during_the_question_is_not_overwritten(model):
    async def meddle(approval):
        put("f", "the user's work")
        return Decision(True)

    model.script(write("f"), say("."))
    run(ask=meddle)
    assert Path("f").read_text() == "the user's work"
    assert "Nothing was done" in model.requests[-1].results[0]


def test_approved_edits_of_one_file_all_apply(model):
    file = put("f", "a\nb\n")
    edits = [call("files_edit", path="f", old=old, new=f"{old}1\n{old}2") for old in "ab"]
    model.script(together(*edits), say("."))
    assert plait.find_run(run().run).approve().status == "done"
    assert file.read_text() == "a1\na2\nb1\nb2\n"


def test_a_step_that_was_denied_or_failed_is_asked_for_again_on_resume():
    first = step_flow("terminal", sandbox=False).run("echo x >> log; false", project=".")
    stored = plait.find_run(first.run)
    statuses = [act().status for act in (stored.deny, stored.resume, stored.approve, stored.resume)]
    assert statuses == ["failed", "waiting", "failed", "waiting"]
    assert Path("log").read_text() == "x\n"
