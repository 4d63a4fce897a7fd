import pytest
from playwright.sync_api import expect, sync_playwright

from tests.kit.needs import front_end, program
from tests.studio.driver import QUIET, Server, Studio

PATIENCE_MS = 20_000


# Playwright's event loop must be gone before any async test runs, so no wider scope will do.
@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    front_end()
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def serve(browser, model):
    """Starts a studio on the working folder."""
    servers = []

    def serve(port=0):
        servers.append(Server(port=port))
        return servers[-1]

    yield serve
    for server in servers:
        server.close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def studio(browser, server, write):
    """Opens a tab, after writing `flow.yaml` if given its text. A script's error fails the test."""
    context = browser.new_context(
        viewport={"width": 1440, "height": 900},
        reduced_motion="reduce",
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(PATIENCE_MS)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))

    def open_tab(flow=None):
        if flow:
            write(flow)
        page = context.new_page()
        page.goto(server.address)
        return Studio(page)

    yield open_tab
    context.close()
    assert not errors
