import json

from playwright.sync_api import expect

from tests.kit.waiting import eventually
from tests.studio.flows import SIMPLE, data, text

CHAIN = """
    plait: 1
    nodes:
      ask: {type: input, message: Hello}
      first: {type: agent}
      second: {type: agent}
      sums: {type: calculator}
    wires:
      - ask -> first -> second
"""


def test_a_wrong_wire_says_why_and_a_tool_edge_looks_different(studio):
    tab = studio(CHAIN)
    expect(tab.wires).to_have_count(2)
    before, objection = text(), tab.page.locator(".objection")
    tab.drag(tab.port("second"), tab.heading("first"), release=False)
    expect(objection).to_contain_text("cycle")
    tab.page.mouse.up()
    expect(tab.page.get_by_role("alert")).to_contain_text("put them in a loop")

    tab.select("first")
    tab.node("first").get_by_label("All ports").click()
    tab.drag(tab.port("first", name="usage"), tab.port("second", "target"), release=False)
    expect(objection).to_contain_text("report")
    tab.page.mouse.up()
    assert text() == before

    tab.drag(tab.port("second", name="(tool)"), tab.heading("sums"))
    edge = tab.page.locator(".react-flow__edge .link.tool")
    expect(edge).to_have_css("stroke-dasharray", "1px, 5px")
    assert data()["nodes"]["second"]["tools"] == ["sums"]

    tab.page.mouse.click(*tab.point(tab.page.locator('[data-id="ask.text -> first.text"]')))
    tab.page.keyboard.press("Delete")
    expect(tab.wires).to_have_count(2)
    assert data()["wires"] == ["first -> second"]


def test_nodes_are_dropped_into_boxes_reordered_nested_and_taken_out(studio):
    tab = studio("""
        plait: 1
        nodes:
          row: {type: pipeline, nodes: [a]}
          fan: {type: parallel}
          a: {type: template}
          b: {type: template}
        layout: {row: [0, 0], fan: [560, 0], b: [0, 400]}
    """)

    def members():
        tab.saved()
        return [data()["nodes"][box].get("nodes", []) for box in ("row", "fan")]

    tab.drag(tab.heading("b"), tab.point(tab.node("row"), 0.9, 0.5))
    assert members() == [["a", "b"], []]
    tab.drag(tab.heading("b"), tab.point(tab.node("a"), 0.1, 0.5))
    assert members() == [["b", "a"], []]
    tab.drag(tab.heading("a"), tab.node("fan"))
    assert members() == [["b"], ["a"]]
    expect(tab.node("fan").locator(".slot")).to_have_count(2)
    tab.drag(tab.heading("row"), tab.node("fan").get_by_text("Add a branch"))
    assert members() == [["b"], ["a", "row"]]
    tab.drag(tab.heading("b"), tab.empty_point(0.2, 0.7))
    assert members() == [[], ["a", "row"]]


def test_an_area_is_selected_and_moved_as_one(studio):
    # The outer two keep the drag away from the edges, where it would pan the canvas.
    tab = studio("""
        plait: 1
        nodes: {a: {type: value}, b: {type: template}, c: {type: template}, d: {type: value}}
        wires: [b -> c]
        layout: {a: [0, 0], b: [320, 0], c: [640, 0], d: [960, 0]}
    """)
    expect(tab.wires).to_have_count(1)
    left, top = tab.point(tab.node("b"), 0, 0)
    right, bottom = tab.point(tab.node("c"), 1, 1)
    tab.page.keyboard.down("Shift")
    tab.drag((left - 20, top - 40), (right + 20, bottom + 40))
    tab.page.keyboard.up("Shift")
    expect(tab.inspector.get_by_role("heading")).to_have_text("2 nodes")
    tab.drag(tab.heading("c"), (right, bottom + 150))
    tab.saved()
    layout = data()["layout"]
    assert layout["b"][1] == layout["c"][1] > 100
    assert layout["d"] == [960, 0]


def test_copy_paste_duplicate_delete_nudge_resize_and_tidy(studio):
    tab = studio(SIMPLE)
    keyboard = tab.page.keyboard
    tab.select("writer")
    tab.heading("answer").click(modifiers=["Shift"])
    expect(tab.inspector.get_by_role("heading")).to_have_text("2 nodes")
    keyboard.press("ControlOrMeta+C")
    copied = "async () => (await navigator.clipboard.readText()).includes('prompt: Be brief.')"
    eventually(lambda: tab.page.evaluate(copied))
    keyboard.press("ControlOrMeta+V")
    expect(tab.nodes).to_have_count(5)
    assert "writer_2 -> answer_2" in data()["wires"]
    keyboard.press("ControlOrMeta+D")
    expect(tab.nodes).to_have_count(7)
    keyboard.press("Delete")
    expect(tab.nodes).to_have_count(5)

    keyboard.press("t")
    tab.saved()
    layout = data()["layout"]
    assert abs(layout["writer"][1] - layout["writer_2"][1]) > 100
    tab.select("answer")
    keyboard.press("ArrowDown")
    x, y = tab.point(corner := tab.page.locator('[data-id="answer"] .resizer'))
    tab.drag(corner, (x - 30, y + 30))
    tab.saved()
    left, top, width, height = data()["layout"]["answer"]
    assert [left, top - 8] == layout["answer"]
    assert width < 272 and height > 184


def test_a_large_flow_draws_what_is_in_view_and_small_print_only_up_close(studio):
    nodes = {f"n{n}": {"type": "template"} for n in range(700)} | {"n699": {"type": "router"}}
    tab = studio(json.dumps({"plait": 1, "nodes": nodes, "wires": [" -> ".join(nodes)]}))
    expect(tab.node("n350")).to_be_visible()
    assert tab.nodes.count() < 100
    expect(tab.page.locator(".gist")).to_have_count(0)
    expect(tab.page.locator('[data-id="n350.text -> n351.text"]')).to_be_attached()

    tab.page.locator(".strip").get_by_role("button", name="problem").click()
    tab.page.get_by_role("dialog").get_by_text("no routes").click()
    expect(tab.port("n699", name="otherwise")).to_be_in_viewport()
    expect(tab.page.locator('[data-id="n698.text -> n699.text"]')).to_be_attached()
    assert tab.point(tab.heading("n698"))[1] == tab.point(tab.heading("n699"))[1]
