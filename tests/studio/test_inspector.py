from playwright.sync_api import expect

from tests.studio.flows import SIMPLE, data


def writer():
    return data()["nodes"]["writer"]


def test_the_prompt_editor_writes_previews_and_fills_the_screen(studio):
    tab = studio(SIMPLE)
    tab.select("writer")
    tab.field("System prompt").fill("# Role")
    tab.page.keyboard.type("\nBe **exact** with {braces}.")
    tab.open_tab("Preview")
    expect(tab.inspector.locator(".markdown h1")).to_have_text("Role")
    tab.button("Syntax").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("**Bold**")
    tab.page.keyboard.press("Escape")

    tab.button("Full screen").click()
    editor = tab.page.get_by_role("dialog").get_by_role("textbox")
    expect(editor).to_be_focused()
    tab.page.keyboard.press("ControlOrMeta+End")
    tab.page.keyboard.type(" Always.")
    tab.page.keyboard.press("Escape")
    expect(tab.inspector.locator(".markdown")).to_contain_text("Always.")
    tab.saved()
    assert writer()["prompt"] == "# Role\nBe **exact** with {braces}. Always."


def test_the_model_picker_searches_filters_stars_and_hides_temperature(studio, model, home):
    with (home / "models.yaml").open("a") as settings:
        settings.write(
            f"  thinker: {{base_url: {model.url}, model_id: m, context: 32000, "
            "accepts_temperature: false}\n"
        )
    tab = studio(SIMPLE)
    tab.select("writer")
    expect(tab.field("Temperature")).to_be_visible()
    expect(tab.field("Model")).to_have_text("scriptedDefault")
    tab.field("Model").click()
    options = tab.page.get_by_role("listbox").get_by_role("option")
    expect(options.filter(has_text="scriptedCustom")).to_contain_text("$1 in, $2 out")
    tab.button("Local").click()
    expect(options).to_contain_text(["local"])
    expect(options.filter(has_text="Custom")).to_have_count(0)
    tab.button("Custom").click()
    tab.button("Star thinker").click()
    expect(options).to_contain_text(["thinkerCustom32K context", "scripted"])
    tab.page.get_by_placeholder("Search models…").fill("THINK")
    expect(options).to_have_count(1)
    tab.page.keyboard.press("Enter")
    expect(tab.field("Temperature")).to_have_count(0)
    assert writer()["model"] == "thinker"

    tab.field("Model").click()
    options.filter(has_text="Follow the default").click()
    expect(tab.field("Temperature")).to_be_visible()
    assert "model" not in writer()


def test_each_kind_of_setting_is_edited_and_a_bad_one_is_explained(studio):
    route = "  route: {type: router, routes: {good: {contains: fine}}}"
    tab = studio(SIMPLE.replace("wires:", f"{route}\nwires:\n  - route.good -> answer"))
    tab.select("writer")
    tab.type_into("Temperature", "0.")
    tab.saved()
    tab.page.keyboard.type("5")
    tab.button("Add character").click()
    tab.inspector.get_by_label("Identity").fill("A clerk")
    expect(tab.field("Delta type")).to_be_hidden()
    tab.inspector.get_by_text("Advanced").click()
    tab.field("Delta type").select_option("reasoning")
    tab.open_tab("JSON")
    tab.type_into("Output schema", '{"type": ')
    expect(tab.inspector).to_contain_text("This is not JSON yet")
    tab.page.keyboard.type('"object"}')
    tab.saved()
    wanted = {
        "temperature": 0.5,
        "character": {"identity": "A clerk"},
        "delta_type": "reasoning",
        "output_schema": {"type": "object"},
    }
    assert writer().items() >= wanted.items()

    tab.type_into("Max steps", "0")
    tab.shows("writer", "refused")
    expect(tab.node("writer")).to_contain_text("max_steps")

    tab.select("route")
    tab.type_into("Name of route 1", "great")
    expect(tab.port("route", name="great")).to_be_visible()
    assert "route.great -> answer" in data()["wires"]
