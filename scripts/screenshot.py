"""Runs a flow in the studio, on a real model, and saves the README's pictures of it.

.venv/bin/python -m scripts.screenshot [--model NAME]
"""

import argparse
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.studio.driver import QUIET, Server, Studio

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
NEIGHBOURS = ["research.yaml", "triage.yaml", "writer-critic.yaml"]
PATIENCE_MS = 20 * 60_000  # The first run of `local` downloads it.

FLOW = """\
plait: 1
name: Estimate
nodes:
  ask: {type: input, name: Message, message: What is 408 times 1.35?}
  steps: {type: pipeline, name: Work it out, nodes: [solver, translator]}
  solver:
    type: agent
    prompt: >-
      Never do arithmetic yourself, however easy.
      Always use the calculator first, then answer briefly.
    model: MODEL
    tools: [calculator]
    max_steps: 4
    max_tokens: 200
    temperature: 0
  translator:
    type: agent
    prompt: Translate the sentence into French. Give only the translation.
    model: MODEL
    max_tokens: 200
    temperature: 0
  answer: {type: text_output}
  chat: {type: chat}
  events: {type: events}
wires:
  - ask -> steps -> answer
  - steps -> events
  - steps -> chat
layout:
  ask: [0, 0]
  steps: [256, 0]
  answer: [784, 0, 240, 216]
  events: [0, 288, 528, 256]
  chat: [584, 288, 440, 256]
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="null", help="default: your default model")
    model = parser.parse_args().model
    chromium = shutil.which("chromium") or parser.error("chromium is not on PATH")
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch, "flows")
        folder.mkdir()
        (folder / "estimate.yaml").write_text(FLOW.replace("MODEL", model))
        for name in NEIGHBOURS:
            shutil.copy(ROOT / "examples" / name, folder)
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1600, "height": 960}, device_scale_factor=2)
        with closing(Server(folder)) as server:
            page.goto(f"{server.address}&flow=estimate.yaml")
            photograph(Studio(page))


def photograph(tab: Studio) -> None:
    tab.select("solver")
    tab.run()
    tab.button("Stop").wait_for()
    tab.button("Run").wait_for(timeout=PATIENCE_MS)
    if not (outcome := tab.status.inner_text()).startswith("Done"):
        raise SystemExit(f"The run did not finish: {outcome}")
    tab.open_tab("Runs")
    tab.page.mouse.move(*tab.empty_point(0.02, 0.02))
    for scheme in ("light", "dark"):
        tab.page.emulate_media(color_scheme=scheme)
        tab.page.screenshot(path=IMAGES / f"studio-{scheme}.png", animations="disabled")


if __name__ == "__main__":
    main()
