"""A flow of most kinds of node, built with no word of YAML."""

import json

from playwright.sync_api import expect

from tests.studio.flows import data


def test_tickets_are_classified_routed_and_reviewed(studio, model):
    tab = studio()
    page, keyboard = tab.page, tab.page.keyboard

    def add(search, node_id):
        tab.saved()
        if tab.inspector.locator(":is(input, textarea):focus").count():
            keyboard.press("Escape")
        keyboard.press("/")
        page.get_by_placeholder("Add a node…").fill(search)
        keyboard.press("Enter")
        expect(page.locator(f'.selected[data-id="{node_id}"]')).to_be_in_viewport(ratio=0.9)

    page.get_by_text("Blank flow").click()
    tab.type_into("Name", "Ticket desk")
    tab.button("Rename").click()
    expect(tab.button("More for ticket-desk.yaml")).to_be_attached()
    tab.select("message")
    keyboard.press("e")
    keyboard.type("Charged twice")

    add("agent", "agent")
    tab.type_into("Name", "Classify")
    tab.inspector.get_by_text("Advanced").click()
    for name in ("summary", "kind"):
        tab.button("Add field").click()
        tab.saved()  # A row that has no name yet outlasts a save.
        keyboard.type(name)
    tab.field("Type of field 2").select_option("One of")
    tab.field("Choices of field 2").fill("billing, bug")

    add("router", "router")
    tab.button("Add route").click()
    keyboard.type("billing")
    tab.field("Part 1").select_option("Equals")
    tab.field("Equals").fill("billing")
    tab.button("Add a part").click()
    tab.inspector.locator(".entry").get_by_label("Field", exact=True).fill("kind")

    add("template", "template")
    keyboard.press("f")
    tab.drag(tab.port("classify"), tab.heading("template"))
    tab.type_into("Text", "Refund: ")
    tab.button("Classify › summary").click()
    keyboard.type("\nSorry")
    add("approval", "approval")
    add("map", "for_each")
    add("agent", "agent")

    flow = data("ticket-desk.yaml")
    assert flow["nodes"]["router"]["routes"] == {"billing": {"equals": "billing", "field": "kind"}}
    assert flow["nodes"]["classify"]["output_schema"] == {
        "type": "object",
        "properties": {
            "summary": {"type": "string"},
            "kind": {"type": "string", "enum": ["billing", "bug"]},
        },
        "required": ["summary", "kind"],
    }
    assert "router.billing -> template" in flow["wires"]

    model.script(json.dumps({"summary": "a double charge", "kind": "billing"}))
    model.respond = lambda seen: seen.user.splitlines()[-1].upper()
    tab.run()
    expect(page.get_by_label("Text to review")).to_have_value("Refund: a double charge\nSorry")
    tab.button("Approve").click()
    tab.shows("for_each", "done")

    output = tab.inspector.get_by_role("group", name="Output")
    expect(output).to_contain_text("SORRY")
    tab.button("Earlier turn").click()
    expect(output).to_contain_text("A DOUBLE CHARGE")
    page.locator(".strip h1").click()
    expect(tab.inspector.get_by_role("group", name="Result")).to_contain_text("SORRY")
