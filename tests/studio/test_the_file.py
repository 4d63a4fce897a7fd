from pathlib import Path

from playwright.sync_api import expect

from tests.studio.flows import SIMPLE, data, text


def test_opening_changes_nothing_a_setting_one_line_and_a_move_only_the_layout(studio):
    tab = studio(SIMPLE)
    tab.select("writer")
    assert text() == SIMPLE
    tab.type_into("Max steps", "12")
    tab.saved()
    changed = SIMPLE.replace("max_steps: 4", "max_steps: 12")
    assert text() == changed

    before = tab.point(tab.node("ask"))
    tab.drag(tab.heading("writer"), tab.empty_point())
    tab.saved()
    assert text().startswith(f"{changed}layout:")
    assert tab.point(tab.node("ask")) == before

    keyboard = tab.page.keyboard
    for keys, wanted in [("Z", changed), ("Z", SIMPLE), ("Shift+Z", changed)]:
        keyboard.press(f"ControlOrMeta+{keys}")
        tab.saved()
        assert text() == wanted
    expect(tab.field("Max steps")).to_have_value("12")


def test_an_outside_edit_appears_and_two_tabs_keep_each_others_changes(studio, write):
    first, second = studio(SIMPLE), studio()
    for tab in (first, second):
        tab.select("writer")
    write(SIMPLE.replace("Be brief.", "Be kind."))
    for tab in (first, second):
        expect(tab.node("writer")).to_contain_text("Be kind.")

    first.type_into("Name", "Poet")
    second.type_into("Max steps", "9")
    expect(second.heading("writer")).to_have_text("Poet")
    expect(first.field("Max steps")).to_have_value("9")
    writer = data()["nodes"]["writer"]
    assert (writer["prompt"], writer["name"], writer["max_steps"]) == ("Be kind.", "Poet", 9)

    first.button("Undo").click()
    expect(second.heading("writer")).to_have_text("Writer")
    assert text() == SIMPLE.replace("Be brief.", "Be kind.").replace("steps: 4", "steps: 9")


def test_a_change_on_disk_during_an_edit_is_not_overwritten_unasked(studio, write):
    tab = studio(SIMPLE)
    theirs = SIMPLE.replace("Be brief.", "Theirs.")

    def change_first(route):
        write(theirs)
        route.continue_()

    tab.page.route("**/api/flow/edit", change_first, times=1)
    tab.select("writer")
    tab.field("System prompt").fill("Mine.")
    expect(tab.page.locator(".saved")).to_have_text("Not saved")
    assert text() == theirs
    tab.select("ask")
    tab.select("writer")
    expect(tab.field("System prompt")).to_have_text("Mine.")
    tab.button("Keep mine").click()
    tab.saved()
    assert text() == SIMPLE.replace("Be brief.", "Mine.")


def test_a_file_that_does_not_parse_is_left_alone_until_it_is_mended(studio, write):
    tab = studio(SIMPLE)
    tab.select("writer")
    broken = SIMPLE.replace("[calculator]", "[calculator")
    write(broken)
    expect(tab.page.get_by_role("alert")).to_contain_text("flow.yaml cannot be read")
    expect(tab.drawer.locator(".faulty")).to_be_visible()
    tab.page.keyboard.press("Delete")
    tab.saved()
    assert text() == broken

    tab.drawer.locator(".faulty").click()
    tab.page.keyboard.press("End")
    tab.page.keyboard.type("]")
    expect(tab.page.get_by_text("flow.yaml cannot be read")).to_have_count(0)
    assert text() == SIMPLE

    Path("flow.yaml").unlink()
    expect(tab.page.get_by_text("flow.yaml is not there")).to_be_visible()


def test_an_unknown_node_is_shown_and_survives_a_save(studio):
    flow = SIMPLE.replace("wires:", "  odd: {type: hologram, depth: 3}\nwires:\n  - ask -> odd")
    tab = studio(flow)
    tab.shows("odd", "refused")
    expect(tab.wires).to_have_count(3)
    tab.select("odd")
    expect(tab.inspector).to_contain_text("depth3")
    tab.select("writer")
    tab.type_into("Max steps", "5")
    tab.saved()
    assert text() == flow.replace("max_steps: 4", "max_steps: 5")


def test_changes_wait_out_a_lost_connection_and_a_restart(studio, server, serve):
    tab = studio(SIMPLE)
    tab.select("writer")
    server.close()
    expect(tab.page.get_by_role("alert")).to_contain_text("The connection is lost.")
    tab.type_into("Name", "Poet")
    tab.field("Can stop feedback").click()
    assert text() == SIMPLE

    address = serve(server.port).address
    expect(tab.page.get_by_role("alert")).to_contain_text("token")
    tab.page.goto(address)
    tab.saved()
    writer = data()["nodes"]["writer"]
    assert (writer["name"], writer["can_stop_feedback"]) == ("Poet", True)
    assert "token" not in tab.page.url


def test_a_flow_is_made_from_an_example_renamed_and_deleted(studio):
    tab = studio()
    tab.page.get_by_text("Triage").click()
    expect(tab.port("route", name="billing")).to_be_visible()
    tab.button("More for triage.yaml").click()
    tab.page.get_by_role("menuitem", name="Rename").click()
    tab.page.get_by_label("File name").fill("desk")
    tab.page.keyboard.press("Enter")
    tab.button("More for desk.yaml").click()
    assert data("desk.yaml")["name"] == "Triage"
    tab.page.get_by_role("menuitem", name="Delete").click()
    tab.button("Delete").click()
    expect(tab.page.get_by_text("Blank flow")).to_be_visible()
    assert not list(Path().glob("*.yaml"))


def test_changes_that_wait_behind_a_new_name_stay_with_their_node(studio):
    tab = studio(SIMPLE.replace("writer", "agent"))
    held = []
    tab.page.route("**/api/flow/edit", lambda route: held.append(route), times=1)
    tab.select("agent")
    tab.type_into("Name", "Poet")
    tab.field("Can stop feedback").click()
    tab.button("Remove Calculator").last.click()
    tab.type_into("Max steps", "9")
    held[0].continue_()
    expect(tab.node("poet")).to_be_visible()
    tab.page.keyboard.type("9")
    tab.page.keyboard.press("Tab")
    tab.saved()
    assert data()["nodes"]["poet"] == {
        "type": "agent",
        "name": "Poet",
        "prompt": "Be brief.",
        "max_steps": 99,
        "can_stop_feedback": True,
    }
