import json
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.kit.scripted import fail
from tests.kit.site import Site

SECRET = "sk-only-for-this-test"


def test_a_model_is_added_with_a_key_that_never_comes_back_and_tested(studio, model, home):
    tab = studio()
    page, answers = tab.page, []
    page.on("response", lambda r: "/api/" in r.url and "/live" not in r.url and answers.append(r))
    tab.button("Settings").click()
    tab.button("Add model").click()
    fields = {"Name": "mine", "Base URL": model.url, "Model id": "m", "API key": SECRET}
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    tab.button("Save").click()
    expect(tab.button("Save")).to_have_count(0)
    line = page.get_by_role("listitem", name="mine")
    model.script(fail(400, "No such model."), "Ready.")
    for outcome in ("No such model.", "Ready."):
        line.get_by_role("button", name="Test").click()
        expect(line.locator(".notice")).to_contain_text(outcome)
    assert model.requests[-1].headers["Authorization"] == f"Bearer {SECRET}"

    page.get_by_label("Default model").click()
    page.get_by_role("option", name="mine").click()
    expect(page.get_by_label("Default model")).to_have_text("mine")

    tab.open_tab("Credentials")
    expect(page.get_by_role("listitem", name="model-mine")).to_be_visible()
    assert SECRET not in (home / "models.yaml").read_text() + page.content()
    assert not [answer.url for answer in answers if SECRET in answer.text()]


def test_an_mcp_server_is_added_tested_and_removed(studio, home, write):
    program = write(
        """
        from mcp.server.mcpserver import MCPServer

        server = MCPServer("shelf")

        @server.tool()
        def count_books() -> int:
            return 3

        server.run()
        """,
        "shelf.py",
    )
    tab = studio()
    page = tab.page
    tab.button("Settings").click()
    tab.open_tab("MCP servers")
    tab.button("Add server").click()
    page.get_by_label("Name").fill("shelf")
    page.get_by_label("Command").fill(sys.executable)
    page.get_by_label("Arguments").fill(str(program.resolve()))
    page.get_by_label("Environment").fill("SHELF=a=b:c")
    tab.button("Save").click()
    tab.button("Test").click()
    expect(page.locator(".notice")).to_have_text("It offers 1 tool: count_books")
    saved = json.loads((home / "mcp.json").read_text())
    assert saved["mcpServers"]["shelf"]["env"] == {"SHELF": "a=b:c"}
    tab.button("Remove shelf").click()
    tab.button("Remove").click()
    expect(page.get_by_text("No server is set up.")).to_be_visible()


@pytest.fixture
def provider(monkeypatch):
    """A stand-in for OpenAI. Ask for it before `studio`, whose server must inherit its address."""
    with closing(Site()) as site:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{site.url}/v1")
        yield site


def test_a_provider_is_connected_and_tested_and_its_models_are_offered(provider, studio):
    tab = studio()
    tab.button("Settings").click()
    tab.open_tab("Providers")
    line = tab.page.get_by_role("listitem", name="OpenAI")
    line.get_by_role("button", name="Connect").click()
    line.get_by_label("OpenAI API key").fill(SECRET)
    tab.button("Save").click()
    line.get_by_role("button", name="Test").click()
    expect(line.locator(".notice")).to_have_attribute("data-status", "failed")
    provider.page("/v1/models", json.dumps({"data": [{"id": "gpt-4o"}]}), "application/json")
    line.get_by_role("button", name="Test").click()
    expect(line.locator(".notice")).to_have_text("It offers 1 model.")
    assert provider.visits[-1].headers["Authorization"] == f"Bearer {SECRET}"

    tab.open_tab("Models")
    tab.page.get_by_label("Default model").click()
    tab.button("OpenAI").click()
    expect(tab.page.get_by_role("option")).to_contain_text(["openai/gpt-4o$2.5 in"])
