"""Works the studio as a person does: with a mouse and a keyboard, in a real browser."""

import subprocess

from playwright.sync_api import expect

from tests.kit.command import PLAIT

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

_BORDERS = {
    "running": "accent",
    "done": "green",
    "failed": "red",
    "refused": "red",
    "limit": "amber",
    "waiting": "amber",
    "stopped": "text-faint",
}
_COLOUR_OF = """name => {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `var(--${name})`;
    const colour = getComputedStyle(probe).color;
    probe.remove();
    return colour;
}"""


class Server:
    """`plait studio` on a folder."""

    def __init__(self, folder=".", port=0, environment=None):
        command = [PLAIT, "studio", str(folder), "--port", str(port), "--no-open"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        self.port = int(self.address.split(":")[2].split("/")[0])

    def close(self):
        if self.process.returncode is None:
            self.process.terminate()
            _, errors = self.process.communicate()
            assert "Traceback" not in errors, errors


class Studio:
    """One tab."""

    def __init__(self, page):
        self.page = page
        self.inspector = page.get_by_role("complementary", name="Inspector")
        self.palette = page.get_by_role("region", name="Palette")
        self.drawer = page.get_by_role("region", name="Drawer")
        self.chat = self.drawer.get_by_role("log")
        self.status = page.locator(".strip").get_by_role("status")
        self.nodes = page.locator(".react-flow__node")
        self.wires = page.locator(".react-flow__edge")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def node(self, node_id):
        return self.page.locator(f'.react-flow__node[data-id="{node_id}"] > .node')

    def pill(self, node_id):
        return self.node(node_id).locator(".pill")

    def port(self, node_id, side="source", name="text"):
        return self.node(node_id).locator(f'.{side}[data-handleid="{name}"]')

    def heading(self, node_id):
        return self.node(node_id).locator("> header > strong")

    def select(self, node_id):
        self.heading(node_id).click()

    def field(self, label):
        return self.inspector.get_by_label(label, exact=True)

    def type_into(self, label, text):
        self.field(label).click()
        self.page.keyboard.press("ControlOrMeta+A")
        self.page.keyboard.type(text)

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def point(self, target, across=0.5, down=0.5):
        """A point of an element, once that has come to rest."""
        target.element_handle().wait_for_element_state("stable")
        box = target.bounding_box()
        return box["x"] + box["width"] * across, box["y"] + box["height"] * down

    def empty_point(self, across=0.5, down=0.85):
        return self.point(self.page.locator(".canvas"), across, down)

    def drag(self, source, target, *, release=True):
        """Each end is an element or a point."""
        mouse = self.page.mouse
        (x, y), end = (at if isinstance(at, tuple) else self.point(at) for at in (source, target))
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + 4, y + 4)
        mouse.move(*end, steps=3)
        if release:
            mouse.up()

    def saved(self):
        expect(self.page.locator(".saved")).to_have_text("Saved")

    def run(self):
        self.button("Run").click()

    def say(self, message):
        self.drawer.get_by_placeholder("Message the flow").fill(message)
        self.button("Send").click()
        expect(self.chat.locator(".bubble").last).to_have_text(message)

    def shows(self, node_id, status, pill=None):
        """Wait for the node's border to take the colour of `status`, and for its pill."""
        expect(self.node(node_id)).to_have_attribute("data-status", status)
        colour = self.page.evaluate(_COLOUR_OF, _BORDERS[status])
        expect(self.node(node_id)).to_have_css("outline-color", colour)
        if pill:
            expect(self.pill(node_id)).to_have_text(pill)
