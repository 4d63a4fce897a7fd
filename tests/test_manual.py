"""The manual's examples work, its links lead somewhere, and its reference page is current."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import plait
from tests.kit.needs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITHOUT_PLUG_INS = [page for page in PAGES if page.name != "plugins.md"]


def blocks(language, start, pages):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in pages
        for number, block in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
        )
        if block.startswith(start)
    ]


@pytest.mark.parametrize("block", blocks("yaml", "plait: 1", WITHOUT_PLUG_INS))
def test_each_whole_flow_loads(block, write):
    for other in re.findall(r"(?:to|path): (\w+\.yaml)", block):
        write("plait: 1\nnodes: {ask: {type: input}}", other)
    assert plait.load(write(block)).to_yaml() == block


@pytest.mark.parametrize(
    "block", blocks("python", "import plait", [PAGES[0], ROOT / "docs/python.md"])
)
def test_each_program_runs(block, model):
    model.respond = lambda request: "Scripted answer."
    done = subprocess.run([sys.executable, "-c", block], capture_output=True, text=True)
    assert (done.stderr, "Scripted answer." in done.stdout) == ("", True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / Path(target)).exists()] == []


def test_the_node_reference_is_current():
    made = subprocess.check_output([sys.executable, ROOT / "scripts/reference.py"], text=True)
    assert made == (ROOT / "docs/nodes.md").read_text(), "run `make docs`"
