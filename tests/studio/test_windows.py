import pytest
from playwright.sync_api import expect

from tests.kit.embedding import stand_in_hub
from tests.kit.scripted import call, say, together
from tests.studio.flows import SIMPLE

FAMILIES = [
    "Stream Deltas",
    "LLM Legs",
    "Tool Calls",
    "Agent Lifecycle",
    "Pipeline Steps",
    "Memory Updates",
]


@pytest.fixture
def embeddings(monkeypatch, tmp_path):
    """For the memory tool. Ask for it before `studio`, whose server must inherit it."""
    with stand_in_hub(monkeypatch, tmp_path / "models"):
        yield


def test_the_six_toggles_each_hide_their_rows_and_150_are_kept(embeddings, studio, model):
    tab = studio("""
        plait: 1
        nodes:
          ask: {type: input, message: Hello}
          steps: {type: pipeline, nodes: [writer]}
          writer: {type: agent, tools: [calculator, memory]}
          log: {type: events}
        wires: [ask -> steps -> log]
    """)
    model.script(call("memory_save", text="They say hello."), say("One two three"))
    tab.run()
    tab.shows("steps", "done")
    log = tab.node("log")
    rows = log.locator("li")
    expect(rows.filter(has_text="Writerstarted")).to_contain_text("in-process")
    deltas = log.locator('li[data-family="Stream Deltas"]')
    expect(deltas).to_contain_text(["One two three"])
    rows.filter(has_text="leg 2 ended").get_by_role("button").click()
    expect(log.locator(".values")).to_contain_text("input_tokens")

    tab.button("Filter events").click()
    expect(tab.page.get_by_role("dialog").get_by_role("switch", checked=True)).to_have_count(6)
    for family in FAMILIES:
        own, before = log.locator(f'li[data-family="{family}"]').count(), rows.count()
        assert own, family
        tab.page.get_by_role("switch", name=family).click()
        expect(rows).to_have_count(before - own)
    expect(rows).to_have_count(0)
    for family in FAMILIES:
        tab.page.get_by_role("switch", name=family).click()

    model.script(together(*(call("calculator", expression=f"{n}+1") for n in range(80))), "Many.")
    tab.run()
    expect(deltas).to_contain_text(["Many."])
    expect(rows.last).to_contain_text("Stepsdone")
    expect(rows).to_have_count(150)
    expect(rows.last).to_be_in_viewport()


def test_html_and_script_from_a_model_stay_text(studio, model):
    markup = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
    reply = f"{markup}\n\n![chart]({model.url}/chart.png) [link](javascript:document.title='ran')"
    model.script(call("calculator", expression=markup), reply)
    tab = studio(SIMPLE.replace("wires:", "  log: {type: events}\n  talk: {type: chat}\nwires:"))
    requests = []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.run()
    tab.shows("writer", "done")
    talk = tab.node("talk")
    expect(talk.get_by_text("Image: chart")).to_be_visible()
    expect(talk.locator(".markdown")).to_contain_text(markup)
    expect(talk.locator(".tool-card")).to_contain_text(markup)
    assert talk.get_by_text("link").get_attribute("href") is None
    expect(tab.page.locator(".canvas").locator("script, img")).to_have_count(0)
    assert tab.page.title() == "flow · Plait"
    assert all(url.startswith(tab.page.url.partition("#")[0]) for url in requests)

    tab.node("answer").get_by_label("Copy").click()
    expect(tab.button("Copied")).to_be_visible()
    assert tab.page.evaluate("navigator.clipboard.readText()") == reply
