import pytest
from playwright.sync_api import expect

from plait.server.front_end import FRONT_END
from tests.kit.scripted import call, fail, say
from tests.studio.conftest import browser

__all__ = ["browser"]


def test_a_visitor_chats_by_a_link(browser, server, model, tmp_path):
    if not (FRONT_END / "chat.html").is_file():
        pytest.skip("needs the chat page: npm --prefix studio run build")
    made = server.post("/api/links", flow="helper")
    page = browser.new_context(timezone_id="Asia/Tokyo").new_page()
    fetched, errors = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(server.url + made["path"])
    expect(page).to_have_title("Helper")

    def send(text, *turns):
        model.script(*turns)
        page.get_by_role("textbox").fill(text)
        page.get_by_role("button", name="Send").click()

    (tmp_path / "note.txt").write_text("From the café")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Attach files").click()
    chooser.value.set_files(tmp_path / "note.txt")
    answer = say("It is **42**. <img src=x>", reasoning="A private thought")
    send("What is six sevens?", call("calculator", expression="6*7"), answer)
    expect(page.locator(".reply strong")).to_have_text("42")
    expect(page.locator(".reply")).to_have_text("It is 42. <img src=x>")
    assert "Tokyo" in model.requests[0].system and "From the café" in str(model.requests[0].user)

    send("Go on", say("Once upon a time", hang=True))
    expect(page.locator(".reply").last).to_have_text("Once upon a time")
    assert "What is six sevens?" in str(model.requests[-1].messages)
    page.reload()
    expect(page.locator(".reply")).to_have_text(["It is 42. <img src=x>", "Once upon a time"])
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()

    page.get_by_role("button", name="New chat").click()
    send("Again", fail(400, "A private cause"))
    expect(page.locator(".reply")).to_contain_text("Something went wrong.")
    assert len(model.requests[-1].messages) == 2 and "private" not in page.content()

    server.post(f"/api/links/{made['link']['id']}/revoke")
    send("Still there?")
    expect(page.get_by_role("alert")).to_contain_text("was revoked")
    expect(page.get_by_role("textbox")).to_have_value("Still there?")
    scripts = {url.removeprefix(f"{server.url}/") for url in fetched if url.endswith(".js")}
    assert scripts and not any("react-flow" in (FRONT_END / s).read_text() for s in scripts)
    assert made["path"].partition("#")[2] not in str(server.logged()) and not errors
