import re

from playwright.sync_api import expect

from tests.kit.scripted import call, say
from tests.studio.flows import Gate, data, text

FINISHED = re.compile(r"^✓ \d+\.\ds$")


def test_a_writer_and_critic_loop_is_built_from_an_empty_folder_and_run(studio, model, cli):
    tab = studio()
    page, keyboard = tab.page, tab.page.keyboard

    def entry(title):
        return tab.palette.get_by_role("button", name=title, exact=True)

    page.get_by_text("Blank flow").click()
    start = tab.nodes.first.get_attribute("data-id")
    tab.select(start)
    tab.type_into("Message", "Price 408 bottles.")

    tab.drag(tab.port(start), tab.empty_point(0.72, 0.5))
    page.get_by_placeholder("Connect to…").fill("loop")
    keyboard.press("Enter")
    expect(tab.inspector.get_by_role("heading")).to_have_text("Feedback loop")
    assert tab.point(tab.node("feedback_loop"), across=1) < tab.empty_point(across=1)

    entry("Agent").click()
    expect(tab.inspector.get_by_role("heading")).to_have_text("Agent")
    tab.type_into("Name", "Writer")
    expect(tab.heading("writer")).to_have_text("Writer")
    tab.type_into("System prompt", "Write.")
    entry("Calculator").click()
    expect(tab.node("writer").locator(".badge").first).to_have_text("Calculator")

    keyboard.press("f")
    tab.drag(entry("Agent"), tab.point(tab.node("feedback_loop"), 0.9, 0.1))
    expect(tab.node("agent")).to_be_visible()
    tab.type_into("Name", "Critic")
    tab.field("Can stop feedback").click()

    for title, node_id in {"Text": "text", "Events": "events", "Chat": "chat"}.items():
        tab.select("feedback_loop")
        entry(title).click()
        expect(tab.node(node_id).locator("header")).to_contain_text("of Feedback loop")
        keyboard.press("f")

    gate = Gate(model)
    tab.run()
    expect(tab.button("Stop")).to_be_visible()
    tab.shows(start, "done", FINISHED)
    tab.shows("feedback_loop", "running", "loop 1/4")
    tab.shows("writer", "running", "leg 1")
    gate.give(call("calculator", expression="408*1.35"))
    tab.shows("writer", "running", "leg 2")
    gate.give(say("550.8"))
    tab.shows("writer", "done", FINISHED)
    tab.shows("critic", "running", "leg 1")
    gate.give(say("Show the cents."))
    tab.shows("feedback_loop", "running", "loop 2/4")
    tab.shows("writer", "running", "leg 1")
    gate.give(say("It is **550.80**."))
    gate.give(call("stop_feedback", reason="Right."))
    for node_id in ("writer", "critic", "feedback_loop"):
        tab.shows(node_id, "done", FINISHED)
    expect(tab.button("Run")).to_be_visible()
    expect(tab.status).to_contain_text(re.compile(r"Done · [\d.]+s · 75 tokens · \$0.0001"))

    expect(tab.node("text").locator(".output")).to_have_text("It is **550.80**.")
    expect(tab.node("events")).to_contain_text("→ 550.8")
    chat = tab.node("chat")
    expect(chat.locator(".bubble")).to_have_text("Price 408 bottles.")
    expect(chat.locator(".markdown strong")).to_have_text("550.80")
    expect(chat.locator(".tool-card").first).to_contain_text("408*1.35")

    assert data("untitled.yaml")["nodes"]["feedback_loop"]["nodes"] == ["writer", "critic"]
    model.script(say("A draft."), call("stop_feedback", reason="Fine."))
    result = cli.json("run", "untitled.yaml")
    assert (result["status"], result["text"]) == ("done", "A draft.")
    assert model.requests[-2].system.startswith("Write.")
    assert model.requests[-2].tools == ["calculator"]


DRAWN = """\
plait: 1
name: Untitled
nodes:
  message:
    type: input
    message: Tides?
  parallel:
    type: parallel
    nodes: [fact_checker, poet]
  fact_checker:
    type: agent
    name: Fact checker
    prompt: Check.
    history: 0
  poet:
    type: agent
    name: Poet
    history: 0
    tools: [librarian]
  librarian:
    type: agent
    name: Librarian
    history: 0
    tools: [clock]
  template:
    type: template
wires:
  - message -> parallel
  - parallel -> template
"""


def test_clicks_alone_make_a_wired_flow_that_reads_as_if_written_by_hand(studio, model):
    tab = studio()
    page, keyboard = tab.page, tab.page.keyboard

    def add(title, node_id):
        tab.palette.get_by_role("button", name=title, exact=True).click()
        expect(page.locator(f'.selected[data-id="{node_id}"]')).to_be_visible()

    page.get_by_text("Blank flow").click()
    expect(tab.node("message")).to_be_visible()
    add("Parallel", "parallel")
    add("Agent", "agent")
    tab.type_into("Name", "Fact ")
    expect(tab.node("fact")).to_be_visible()
    keyboard.type("checker")  # The cursor outlasts the change of id.
    tab.type_into("System prompt", "Check.")
    add("Agent", "agent")
    tab.type_into("Name", "Poet")
    tab.inspector.get_by_role("button", name="Add tool").click()
    page.get_by_role("option", name="Sub-agent A new").click()
    expect(page.locator('.selected[data-id="agent"]')).to_be_visible()
    tab.type_into("Name", "Librarian")
    add("Clock", "librarian")
    keyboard.press("Escape")
    add("Template", "template")
    keyboard.press("f")
    tab.select("message")
    tab.type_into("Message", "Tides?")
    keyboard.press("Escape")
    expect(page.locator('[data-id="message"].selected')).to_be_focused()

    model.respond = lambda seen: "High."
    tab.run()
    expect(tab.inspector.get_by_role("group", name="Result")).to_contain_text("High.")
    expect(tab.status).to_contain_text("30 tokens · $0.00004")
    assert text("untitled.yaml").partition("layout:")[0] == DRAWN
    tab.select("poet")
    keyboard.press("Escape")
    expect(tab.inspector.get_by_role("heading")).to_have_text("Flow")
