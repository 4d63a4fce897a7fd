from pathlib import Path

from playwright.sync_api import expect

THREE = """
    plait: 1
    nodes:
      ask: {type: input, message: Hello}
      first: {type: agent, prompt: One.}
      second: {type: agent, prompt: Two.}
      answer: {type: text_output}
    wires: [ask -> first -> second -> answer]
"""


def test_run_from_here_pays_only_for_what_follows_and_what_has_changed(studio, model):
    model.script("Draft", "Final", "Refined", "Redrafted", "Anew")
    tab = studio(THREE)
    answer = tab.node("answer").locator(".output")
    tab.heading("second").click(button="right")
    expect(tab.button("Run from here")).to_be_disabled()
    tab.page.keyboard.press("Escape")
    tab.run()
    expect(answer).to_have_text("Final")

    tab.heading("second").click(button="right")
    expect(tab.button("Run from here")).to_have_count(2)
    tab.page.get_by_role("dialog").get_by_text("Run from here").click()
    expect(answer).to_have_text("Refined")
    assert [seen.user for seen in model.requests] == ["Hello", "Draft", "Draft"]
    expect(tab.node("second")).to_contain_text("$")
    expect(tab.node("first")).not_to_contain_text("$")

    tab.select("first")
    tab.type_into("Max steps", "3")
    tab.select("second")
    tab.field("Run from here").click()
    expect(tab.page.get_by_role("alert")).to_have_text("First has changed too, so it runs again.")
    expect(answer).to_have_text("Anew")


def test_a_run_is_kept_as_a_test_inside_the_folder(studio, model, cli):
    model.script("Draft", "Final")
    tab = studio(THREE)
    tab.run()
    tab.open_tab("Runs")
    dialog = tab.page.get_by_role("dialog")
    tab.button("Keep as test").click()
    for name, cause in {"../out.yaml": "inside the studio's", "flow.yaml": "not a test"}.items():
        dialog.get_by_label("File name").fill(name)
        tab.button("Keep").click()
        expect(dialog).to_contain_text(cause)
    assert not Path("../out.yaml").exists()
    dialog.get_by_label("File name").fill("flow.test.yaml")
    tab.button("Keep").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("Kept as flow.test.yaml")

    Path("flow.test.yaml").write_text(Path("flow.test.yaml").read_text().replace("Hello", "Bye"))
    tab.button("Keep as test").click()
    tab.button("Keep").click()
    tab.button("Replace").click()
    expect(dialog).to_have_count(0)
    assert "Hello" in Path("flow.test.yaml").read_text()
    assert cli("test", "flow.test.yaml").returncode == 0
