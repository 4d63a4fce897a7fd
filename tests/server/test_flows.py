from pathlib import Path

import pytest

from tests.server.client import Studio

FLOW = """\
# Mine.
plait: 1
nodes:
  ask: {type: input, message: 007}
  refine: {type: loop, nodes: [writer]}
  writer:
    type: Agent
    prompt: Write.   # short
    tools: [calculator, sums]
  sums: {type: calculator}
  odd: {type: from_the_future, knob: [1, 2]}
  answer: {type: text_output}
wires:
  - ask -> refine -> odd.special -> answer
layout:
  answer: [10, 20, 300, 200]
"""


def setting(node, name, value):
    return {"op": "set", "node": node, "setting": name, "value": value}


@pytest.fixture
def path(write):
    return write(FLOW)


@pytest.fixture
def view(path, studio):
    return studio.get("flow", flow="flow.yaml")


def test_the_view_holds_all_that_the_canvas_draws(model, path, view):
    nodes = {node["id"]: node for node in view["nodes"]}
    writer = nodes["writer"]
    assert nodes["ask"]["settings"] == {"message": "007"}
    assert (nodes["refine"]["members"], writer["container"]) == (["writer"], "refine")
    assert (writer["type"], writer["badges"], writer["tool_edges"]) == (
        "agent",
        ["calculator"],
        ["sums"],
    )
    assert writer["model"] == {"name": "scripted", "is_default": True, "accepts_temperature": True}
    assert (nodes["odd"]["known"], nodes["odd"]["settings"]) == (False, {"knob": [1, 2]})
    assert "special" in nodes["odd"]["outputs"]
    assert nodes["answer"]["box"] == {"x": 10, "y": 20, "width": 300, "height": 200}
    assert [wire["id"] for wire in view["wires"]] == [
        "ask.text -> refine.text",
        "refine.text -> odd.text",
        "odd.special -> answer.text",
    ]
    assert [(each["node"], each["line"], each.get("file")) for each in view["errors"]] == [
        ("odd", 11, None)
    ]
    assert path.read_text() == FLOW


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_one_setting_changes_one_line_and_undo_restores_every_byte(path, studio, mark, newline):
    before = (mark + FLOW.replace("\n", newline)).encode()
    path.write_bytes(before)
    view = studio.get("flow", flow="flow.yaml")
    for typed in ("E", "Edit."):
        edited = studio.edit(view, setting("writer", "prompt", typed), gesture="typing")
    assert path.read_bytes() == (after := before.replace(b"Write.", b"Edit."))
    assert edited["undoing"] == {"can_undo": ["one"], "can_redo": []}
    assert edited["revision"] > view["revision"]
    studio.post("flow/undo", flow="flow.yaml", tab="one")
    assert path.read_bytes() == before
    studio.post("flow/redo", flow="flow.yaml", tab="one")
    assert path.read_bytes() == after


def test_neither_side_overwrites_the_other(path, studio, view):
    path.write_text(theirs := FLOW.replace("Write.", "Theirs."))
    studio.edit(view, setting("writer", "prompt", "Mine."), status=409)
    studio.edit(view, {"op": "delete", "nodes": ["writer"]}, status=409)
    studio.post("flow/text", 409, flow="flow.yaml", tab="one", base=view["version"], text=FLOW)
    assert path.read_text() == theirs
    studio.edit(view, setting("ask", "message", "Mine."))
    assert path.read_text() == theirs.replace("007", "Mine.")


def test_undo_takes_back_only_the_tabs_own_changes(path, studio, view):
    def travel(way, tab, status=200):
        return studio.post(f"flow/{way}", status, flow="flow.yaml", tab=tab)

    studio.edit(view, setting("ask", "message", "One"))
    travel("undo", "two", 409)
    studio.edit(view, setting("ask", "message", "Two"), tab="two", status=409)
    studio.edit(view, setting("writer", "prompt", "Two"), tab="two")
    path.write_text(all_three := path.read_text() + "# More.\n")
    travel("undo", "one")
    assert path.read_text() == FLOW.replace("Write.", "Two") + "# More.\n"
    travel("undo", "two")
    assert path.read_text() == FLOW + "# More.\n"
    travel("redo", "one")
    travel("redo", "two")
    assert path.read_text() == all_three


def test_undo_passes_over_a_step_that_someone_else_has_built_on(path, studio, view):
    studio.edit(view, setting("ask", "message", "Hi"))
    studio.edit(view, setting("writer", "prompt", "Mine."))
    path.write_text(theirs := path.read_text().replace("prompt: Mine.", "prompt: Theirs."))
    assert "passed over" in studio.post("flow/undo", 409, flow="flow.yaml", tab="one")["message"]
    assert path.read_text() == theirs
    studio.post("flow/undo", flow="flow.yaml", tab="one")
    assert path.read_text() == FLOW.replace("Write.", "Theirs.")


def test_a_refused_batch_changes_nothing(path, studio, view):
    ends = {"source": "ask", "source_port": "text", "target": "writer", "target_port": "text"}
    refusal = studio.edit(view, setting(None, "name", "x"), {"op": "connect", **ends}, status=422)
    assert "crosses the wall" in refusal["message"]
    assert path.read_text() == FLOW


def test_a_file_that_does_not_parse_is_saved_over_only_as_text(path, studio, view):
    path.write_text(broken := FLOW + "oops: [\n")
    shown = studio.get("flow", flow="flow.yaml")
    assert (shown["readable"], shown["text"], shown["errors"][0]["line"]) == (False, broken, 18)
    assert studio.get("flows") == [{"flow": "flow.yaml", "name": "flow"}]
    studio.edit(view, setting(None, "name", "x"), status=422)
    assert path.read_text() == broken
    mended = studio.post("flow/text", flow="flow.yaml", tab="a", base=shown["version"], text=FLOW)
    assert mended["view"]["readable"]


def test_a_file_that_is_not_text_is_never_saved_over(path, studio):
    path.write_bytes(content := FLOW.encode() + b"# caf\xe9\n")
    shown = studio.get("flow", flow="flow.yaml")
    assert "UTF-8" in shown["errors"][0]["message"]
    studio.post("flow/text", 422, flow="flow.yaml", tab="a", base=shown["version"], text="x")
    assert path.read_bytes() == content


def test_a_tab_hears_of_changes_on_disk(path, studio, view, write):
    live = studio.live(flow="flow.yaml", revision=view["revision"])
    live.next("runs")
    path.write_text(changed := FLOW + "name: Theirs\n")
    assert live.next("flow")["view"]["text"] == changed
    write("plait: 1\nname: New\nnodes: {}", "sub/new.yaml")
    while len(flows := live.next("flows")["flows"]) < 2:
        pass
    assert flows[1] == {"flow": "sub/new.yaml", "name": "New"}
    path.unlink()
    live.next("gone")
    path.write_text(FLOW)
    assert live.next("flow")["view"]["text"] == FLOW


def test_flows_are_created_renamed_and_deleted(studio, write):
    write("services: {}", "compose.yaml")
    gallery = studio.get("examples")
    assert all(item["view"]["nodes"] for item in gallery)
    made = [studio.post("flows", name="My flow")["flow"] for _ in range(2)]
    assert made == ["my-flow.yaml", "my-flow-2.yaml"]
    example = studio.post("flows", template="calculator")
    studio.post("flow/rename", 422, flow="calculator.yaml", to="my-flow")
    assert studio.post("flow/rename", flow="calculator.yaml", to="sums/a")["flow"] == "sums/a.yaml"
    kept = studio.post("flow/delete", flow="sums/a.yaml")["kept_at"]
    assert Path(kept).read_text() == example["text"]
    assert {each["flow"] for each in studio.get("flows")} == set(made)
    studio.get("flow", 404, flow="sums/a.yaml")


def test_no_name_leads_out_of_the_folder(path, studio, tmp_path):
    (outside := tmp_path / "outside.yaml").write_text(FLOW)
    Path("link.yaml").symlink_to(outside)
    for name in ("../outside.yaml", str(outside), "link.yaml", ".git/a.yaml", "a\0.yaml"):
        studio.get("flow", 422, flow=name)
        studio.post("flow/rename", 422, flow="flow.yaml", to=name)
    assert [each["flow"] for each in studio.get("flows")] == ["flow.yaml"]


def test_plaits_own_files_are_out_of_reach_even_inside_the_folder(home, cli):
    (home / "credentials.json").write_text('{"plait": 1}')
    studio = Studio(cli.start("studio", home.parent, "--port", 0, "--no-open"))
    studio.get("flow", 422, flow="home/credentials.json")
    assert studio.get("flows") == []


def test_every_type_in_the_palette_can_be_added(studio):
    catalogue, view = studio.get("catalogue"), studio.post("flows")
    types = [each["type"] for each in catalogue["types"] if each["role"] != "start"]
    adds = [{"op": "add", "type": kind} for kind in types]
    adds += [{"op": "add", "type": p["type"], "preset": p["preset"]} for p in catalogue["presets"]]
    view = studio.edit(view, *adds)
    assert [node["type"] for node in view["nodes"][1:]] == [add["type"] for add in adds]
    assert all(node["known"] for node in view["nodes"])
    assert not [each for each in view["errors"] if "no setting" in each["message"]]


def test_a_change_that_is_sent_again_is_made_once(path, studio, view):
    copy = {"op": "duplicate", "nodes": ["writer"]}
    for _ in range(2):
        after = studio.edit(view, copy, change="the-same-change")
    assert len(after["nodes"]) == len(view["nodes"]) + 1
