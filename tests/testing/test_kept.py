import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import plait
from plait.support.credentials import save_credential
from plait.support.yaml import parse
from plait.testing.keep import keep
from plait.testing.offline import play
from tests.kit.scripted import call, fail, say, together

TEST = Path("tests/a.test.yaml")
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def kept(flow, *message, **options):
    """Run a flow and keep the run. Returns the file's data, once it has passed."""
    keep(plait.load(flow).run(*message, **options).run, TEST, overwrite=True)
    assert play(TEST).faults == []
    return parse(TEST.read_text()).data


def test_a_kept_run_passes_elsewhere_with_nothing_set_up(cli, solved, model, tmp_path):
    assert cli("keep", solved[:8], TEST).stdout == f"Wrote {TEST}\n"
    data = parse(text := TEST.read_text()).data
    assert data["flow"] == "../flow.yaml"
    assert data["expect"] == {"status": "done", "result": "It is 42.", "tools": ["calculator"]}
    assert not re.search(rf"seconds|[0-9a-f]{{12}}|call_\d|{re.escape(str(tmp_path))}", text)
    model.close()
    moved = shutil.copytree(".", tmp_path / "elsewhere")
    bare = {"PLAIT_HOME": str(tmp_path / "none"), "TZ": "America/Lima"}
    done = cli("test", moved, env=bare, cwd="/")
    assert (done.returncode, "1 passed" in done.stdout) == (0, True)
    assert not (tmp_path / "none").exists()


def test_the_first_format_still_opens_and_passes(home):
    assert play(Path(__file__).with_name("format1") / "frozen.test.yaml").faults == []
    assert not list(home.iterdir())


def test_a_new_prompt_fails_with_a_diff_and_a_report(cli, solved, flow):
    cli("keep", solved, TEST)
    edit(flow, "Answer briefly.", '"Answer <at> length.\\e[2J"')
    done = cli("test", TEST, "--junit", "out/report.xml")
    assert done.returncode == 1
    assert re.search(r"- +Answer briefly\.\n", done.stdout)
    assert re.search(r"\+ .*Answer <at> length", done.stdout)
    suite = ElementTree.parse("out/report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert "Answer <at> length" in suite.find("testcase/failure").text


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("[calculator]", "[calculator, clock]", "clock"),
        ("prompt:", "temperature: 1, prompt:", "+   temperature: 1"),
        ("prompt:", "model: other, prompt:", "+   model: other"),
        ("solver", "thinker", "thinker/leg/1 is a call that was not recorded"),
        (
            "type: agent, prompt: Answer briefly., tools: [calculator]",
            "type: template, text: It is 42.",
            "no longer makes",
        ),
        (
            "wires: [ask -> solver",
            "  t: {type: template, text: '{{input}}!'}\nwires: [ask -> solver -> t",
            "+ result: It is 42.!",
        ),
        ("type: agent", "type: agnet", "Did you mean 'agent'?"),
    ],
)
def test_each_kind_of_change_is_told(solved, flow, old, new, told):
    keep(solved, TEST)
    edit(flow, old, new)
    assert told in "\n".join(play(TEST).faults)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("{type: sql,", "{type: sql, read_only: false,", "read_only: false"),
        ("connection: shop", "connection: bank", "connection: bank"),
        ("  db:", "  calculator: {type: calculator, ask: true}\n  db:", "ask: true"),
        ("{type: sql,", "{type: sql, name: Shop, max_rows: 200, timeout: 7.0,", "timeout: 7"),
        ("{type: sql,", "{type: sql, name: Shop, max_rows: 200, read_only: true,", None),
        ("  db:", "  calculator: {type: calculator}\n  spare: {type: http}\n  db:", None),
    ],
)
def test_a_tool_that_is_set_otherwise_is_told(flow, model, write, old, new, told):
    save_credential("shop", f"sqlite:///{write('', 'shop.db').resolve()}")
    edit(flow, "[calculator]}", "[calculator, db]}\n  db: {type: sql, connection: shop}")
    outer = "{plait: 1, nodes: {ask: {type: input}, part: {type: flow, path: flow.yaml}}}"
    model.script("Yes.")
    settings = kept(write(outer, "outer.yaml"), "Well?")["tool_settings"]
    assert settings == {"part/db": {"type": "sql", "connection": "shop"}}
    edit(flow, old, new)
    faults = "\n".join(play(TEST).faults)
    assert re.search(rf"\n\+ .*{told}", faults) if told else not faults


def test_update_notes_the_tools_settings_in_a_test_that_has_none(cli, solved, flow, model):
    keep(solved, TEST)
    edit(TEST, "tool_settings: {}\n", "")
    edit(flow, "[calculator]}", "[calculator]}\n  calculator: {type: calculator, ask: true}")
    assert play(TEST).faults == []
    model.script("42.")
    assert cli("test", "--update").returncode == 0
    assert parse(TEST.read_text()).data["tool_settings"]["calculator"]["ask"] is True


def test_labels_and_layout_change_nothing(solved, flow):
    keep(solved, TEST)
    edit(flow, "wires:", "layout: {ask: [5, 5]}\nwires:")
    edit(flow, "prompt:", "description: Notes., prompt:")
    assert play(TEST).faults == []


def test_a_change_deep_in_a_long_line_is_shown(flow, model):
    edit(flow, "Answer briefly.", "word " * 500 + "before " + "word " * 500)
    model.script("Yes.")
    kept(flow)
    edit(flow, "before", "after")
    [fault] = play(TEST).faults
    assert "before" in fault and "after" in fault and len(fault) < 1500


def test_no_tool_runs_and_no_project_is_needed(flow, model):
    edit(flow, "[calculator]", "[files, clock]")
    Path("project").mkdir()
    model.script(together(call("files_write", path="a.txt", content="hi"), call("clock")), "Done.")
    run = plait.load(flow).run(project="project", allow="write").run
    keep(run, TEST)
    Path("project/a.txt").unlink()
    assert play(TEST).faults == []
    assert not list(Path("project").iterdir())


@pytest.mark.parametrize(
    ("turns", "options", "expect"),
    [
        ([fail(400, "No such luck.")], {}, {"status": "failed"}),
        ([say("Half", finish="length")], {}, {"status": "limit", "reason": "max_tokens"}),
        ([], {"budget": 0}, {"status": "limit", "reason": "budget"}),
        ([call("files_write", path="a", content="")], {}, {"status": "waiting"}),
        ([call("calculator", "{"), call("nothing"), "Sorry."], {}, {"status": "done"}),
    ],
)
def test_runs_that_end_otherwise_are_kept_too(flow, model, turns, options, expect):
    edit(flow, "[calculator]", "[calculator, files]")
    model.script(*turns)
    assert expect.items() <= kept(flow, project=".", **options)["expect"].items()


def test_a_persons_answer_is_kept(write):
    flow = write("""
        plait: 1
        nodes: {ask: {type: input, message: Draft}, review: {type: approval}}
        wires: [ask -> review]
    """)
    run = plait.load(flow).run().run
    plait.find_run(run).approve(text="Final")
    keep(run, TEST)
    answer = {"at": "review/review", "asked": {"text": "Draft"}, "approved": True, "text": "Final"}
    assert parse(TEST.read_text()).data["calls"] == [answer]
    assert play(TEST).faults == []


def test_secrets_and_folders_are_hidden_wherever_they_turn_up(cli, flow, model, monkeypatch):
    saved, variable, here = "saved-secret-123", "sk-variable-456", str(Path.cwd())
    save_credential("shop", saved)
    monkeypatch.setenv("SHOP_TOKEN", variable)
    Path("notes.txt").write_text(f"It is {saved}.")
    model.script(call("calculator", expression=variable), f"{saved} is in {here}/notes.txt")
    run = cli.json("run", flow, f"Use {variable}", "--project", ".", "--attach", "notes.txt")["run"]
    assert cli("keep", run, TEST).returncode == 0
    everything = TEST.read_text() + Path("tests/a.test.files/notes.txt").read_text()
    assert not [each for each in (saved, variable, here) if each in everything]
    assert "[hidden] is in ./notes.txt" in everything
    assert cli("test", TEST, env={"PLAIT_HOME": "none"}).returncode == 0


def test_attachments_sit_beside_the_test_and_are_sent_again(cli, flow, model):
    Path("photo.png").write_bytes(PNG)
    model.script("A photo.", "Still a photo.")
    data = kept(flow, attach="photo.png")
    assert data["attach"] == ["a.test.files/photo.png"]
    assert (TEST.parent / data["attach"][0]).read_bytes() == PNG
    assert cli("test", "--update", TEST).returncode == 0
    assert model.requests[1].messages == model.requests[0].messages


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(min_size=1).filter(str.strip) | st.sampled_from(["007", "null", "a: b ", " x\r\n"]))
def test_any_text_survives_the_file(flow, model, text):
    model.script(call("calculator", json.dumps({"expression": text})), text)
    result = plait.load(flow).run(text)
    keep(result.run, TEST, overwrite=True)
    data = parse(TEST.read_text()).data
    assert (data["message"], data["expect"]["result"]) == (text, result.text)


def test_update_records_again_and_keeps_what_a_person_wrote(cli, solved, flow, model):
    keep(solved, TEST)
    edit(TEST, "expect:\n", "expect:\n  contains: [forty] # Spelt out.\n")
    edit(flow, "briefly", "in words")
    before = TEST.read_text()
    for turn, told in (("42", "does not contain 'forty'"), (fail(401, "Bad key."), "ends failed")):
        model.script(turn)
        done = cli("test", "--update", TEST)
        assert (done.returncode, told in done.stdout, TEST.read_text()) == (1, True, before)
    model.script("Forty-two.")
    assert cli("test", "--update", TEST).returncode == 0
    assert "contains: [forty] # Spelt out." in TEST.read_text()
    assert parse(TEST.read_text()).data["expect"]["result"] == "Forty-two."
    assert cli("test").returncode == 0


def test_a_later_turn_is_kept_with_its_history_and_leaves_the_session_alone(cli, flow, model):
    edit(flow, "prompt:", "history_tools: true, prompt:")
    model.script(call("calculator", expression="6*7"), "42.", "84.", "Eighty-four.", "Bye.")
    plait.load(flow).run(session="ann")
    [turn] = kept(flow, "Double it.", session="ann")["calls"][0]["history"]
    assert (turn[0], turn[-1]) == ({"user": "What is 6 times 7?"}, {"assistant": "42."})
    assert cli("test", "--update").returncode == 0
    _, asked, wish, result, answer, task = model.requests[-1].messages
    assert wish["tool_calls"][0]["id"] == result["tool_call_id"]
    assert [each["content"] for each in (result, answer, task)] == ["42", "42.", "Double it."]
    assert asked["content"] == "What is 6 times 7?"
    plait.load(flow).run("Thanks.", session="ann")
    assert "Eighty-four." not in str(model.requests[-1].messages)


def test_a_conversation_that_the_caller_brought_is_kept(flow, model):
    model.script("84.")
    earlier = [{"role": "user", "content": "6 times 7?"}, {"role": "assistant", "content": "42."}]
    data = kept(flow, "Double it.", conversation=earlier)
    assert data["conversation"] == [{"user": "6 times 7?"}, {"assistant": "42."}]


def test_update_has_only_the_permissions_that_it_is_given(cli, flow, model):
    edit(flow, "[calculator]", "[files]")
    model.respond = lambda r: "Done." if r.results else call("files_write", path="a", content="x")
    kept(flow, project=".", allow="write")
    Path("a").unlink()
    assert "needs a project" in cli("test", "--update").stdout
    assert "ends waiting" in cli("test", "--update", "--project", ".").stdout
    assert not Path("a").exists()
    assert cli("test", "--update", "--project", ".", "--allow", "write").returncode == 0
    assert Path("a").exists()


def test_keep_overwrites_nothing_unasked_and_never_another_kind_of_file(cli, solved, flow):
    cli("keep", solved, TEST)
    TEST.write_text(text := TEST.read_text() + "# Mine.\n")
    source = flow.read_text()
    for arguments in ([TEST], [flow], [flow, "--force"]):
        done = cli("keep", solved, *arguments)
        assert (done.returncode, "already exists" in done.stderr) == (2, True)
    assert (TEST.read_text(), flow.read_text()) == (text, source)
    assert cli("keep", solved, TEST, "--force").returncode == 0


def test_runs_that_cannot_be_kept_are_refused(cli, flow, model):
    model.script("Built.", say("Wait", hang=True))
    built = plait.agent().run("Hello").run
    process = cli.start("run", flow, "--events")
    running = json.loads(process.stdout.readline())["run"]
    assert "another process" in cli("keep", running, TEST).stderr
    cli("stop", running)
    for run, told in (("ffff", "There is no run"), (built, "built in code"), (running, "resume")):
        done = cli("keep", run, TEST)
        assert (done.returncode, told in done.stderr) == (2, True)
    assert not TEST.parent.exists()


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("plait_test: 2", "plait_test: 3", "Upgrade Plait"),
        ("plait_test: 2", "", "not a Plait test"),
        ("expect:", "expects:", "Did you mean 'expect'?"),
        ("calls:\n  -", "calls:\n<<<<<<< HEAD\n  -", "not valid YAML"),
        ("tokens: [10, 5]", "tokens: many", "must be a whole number"),
        ("at: solver/leg/2", "at: solver/leg/1", "Two calls are at"),
        ("Asia/Tokyo\n", "Asia/Nowhere\n", "Asia/Nowhere"),
        ("date: ", "date: soon #", "not a date"),
        ("expect:", "attach: [../flow.yaml]\nexpect:", "must be in the test's folder"),
        ("expect:", "expect:\n  pattern: (", "The pattern is bad"),
        ("expect:", "expect:\n  contains: #1", "'contains' has no value"),
        ("expect:", 'attach: ["\\0"]\nexpect:', "must be in the test's folder"),
        ("flow: ", 'flow: "\\0" #', "not a path"),
    ],
)
def test_a_damaged_file_is_told_with_its_line(solved, old, new, told):
    keep(solved, TEST)
    edit(TEST, old, new)
    verdict = play(TEST)
    assert verdict.damaged
    assert re.match(rf"{TEST}:\d+: .*{re.escape(told)}", verdict.faults[0])


def test_a_damaged_file_spoils_no_other_and_is_not_recorded_over(cli, solved, model):
    keep(solved, TEST)
    Path("tests/b.test.yaml").write_text("")
    done = cli("test")
    assert (done.returncode, "1 passed, 1 damaged" in done.stdout) == (2, True)
    assert cli("test", "--update").returncode == 2
    assert len(model.requests) == 2


def test_a_file_saved_on_windows_passes(solved):
    keep(solved, TEST)
    TEST.write_bytes(b"\xef\xbb\xbf" + TEST.read_bytes().replace(b"\n", b"\r\n"))
    assert play(TEST).faults == []


def test_finding_nothing_is_no_pass(cli, write):
    write("plait_test: 1", "venv/lib/site-packages/other/a.test.yaml")
    done = cli("test")
    assert (done.returncode, "no kept tests in this folder" in done.stderr) == (2, True)


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *arguments]
    plugins = {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_PLUGINS": "plait.testing.pytest_plugin",
    }
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | plugins)


def test_functions_are_supplied_by_a_flag_or_a_hook(cli, flow, model, write):
    write('def stock(sku: str) -> int:\n    """Units in store."""\n    return 12\n', "shop.py")
    write("import shop\ndef pytest_plait_tools():\n    return [shop.stock]\n", "conftest.py")
    edit(flow, "[calculator]", "[stock]")
    model.script(call("stock", sku="A-7"), "Twelve.")
    code = "import plait, shop; print(plait.load('flow.yaml', [shop.stock]).run().run)"
    run = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    assert "--tools" in cli("keep", run, TEST).stderr
    assert cli("keep", run, TEST, "--tools", "shop:stock").returncode == 0
    assert cli("test", "--tools", "shop:stock").returncode == 0
    assert cli("replay", run, "--tools", "shop:stock").stdout == "Twelve.\n"
    model.script("A dozen.")
    assert cli("fork", run, "--from", "stock", "--tools", "shop:stock").stdout == "A dozen.\n"
    assert "1 passed" in run_pytest().stdout
    edit(Path("shop.py"), "Units", "Crates of units")
    assert re.search(r"\+ +description: Crates of units", run_pytest().stdout)


def test_the_plugin_leaves_other_projects_alone(pytestconfig, flow, write):
    assert pytestconfig.pluginmanager.has_plugin("plait")
    write(
        """
        import sys
        def test_light():
            assert not {"msgspec", "yaml", "plait.engine"} & sys.modules.keys()
        """,
        "test_other.py",
    )
    assert "collected 1 item" in (out := run_pytest().stdout) and "1 passed" in out
