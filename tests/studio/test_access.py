"""Getting into the studio, and choosing how its models are reached."""

import os
import sys

from playwright.sync_api import expect

from tests.models.wire import configure
from tests.serve.client import Server, new_key
from tests.studio.flows import SIMPLE


def test_the_browser_is_given_a_code_that_works_once_and_never_the_token(browser, cli, write):
    write(SIMPLE)
    opener = write(f"#!{sys.executable}\nimport sys\nprint(sys.argv[1])\n", "opener")
    opener.chmod(0o700)
    process = cli.start("studio", "--port", 0, env=os.environ | {"BROWSER": str(opener.resolve())})
    printed, opened = (process.stdout.readline().strip() for _ in range(2))
    assert printed.partition("#token=")[2] not in opened

    with browser.new_context() as first, browser.new_context() as second:
        page = first.new_page()
        page.goto(opened)
        expect(page).to_have_title("flow · Plait")
        assert "code" not in page.url
        page.reload()
        expect(page).to_have_title("flow · Plait")
        page = second.new_page()
        page.goto(opened)
        expect(page.get_by_role("alert")).to_contain_text("Open the address that plait studio")


def test_the_lane_is_switched_once_signed_in_and_events_say_which_ran(
    studio, model, cli, write, tmp_path, monkeypatch
):
    tab = studio(SIMPLE.replace("wires:", "  log: {type: events}\nwires:"))
    lane = tab.page.get_by_role("switch", name="Relay lane")
    lane.click()
    expect(tab.page.get_by_role("alert")).to_contain_text("plait login")
    expect(lane).not_to_be_checked()

    (lender := tmp_path / "lender").mkdir()
    configure(lender, model.url, name="scripted", price={"input": 1, "output": 2}, lend=True)
    write(SIMPLE, "../served/flow.yaml")
    with monkeypatch.context() as patch, (log := tmp_path / "log").open("w") as errors:
        patch.setenv("PLAIT_HOME", str(lender))
        key = new_key("bob", 1)
        relay = Server(cli.start("serve", "../served", "--port", 0, stderr=errors), log, key)
    assert cli("login", relay.url, stdin=key).returncode == 0

    model.respond = lambda seen: "Hello."
    for name in ("relay", "in-process"):
        lane.click()
        expect(lane).to_have_text(name.capitalize())
        tab.run()
        expect(tab.node("log").locator("li", has_text="Writerstarted")).to_contain_text(
            f"{name} · "
        )
        tab.shows("writer", "done")
