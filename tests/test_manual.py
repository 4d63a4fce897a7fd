"""The manual's examples work, its links lead somewhere, and its reference page is current."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import click
import pytest

import plait
from plait.cli.group import plait as command
from tests.kit import manual
from tests.kit.command import PLAIT
from tests.kit.manual import PAGES
from tests.kit.needs import ROOT, program
from tests.kit.scripted import call

WITHOUT_PLUG_INS = [page for page in PAGES if page.name != "plugins.md"]
# The pages that are followed from top to bottom, each with the lines that its model cannot serve.
FOLLOWED = {
    "README.md": None,
    "docs/characters.md": None,
    "docs/deployment.md": None,
    "docs/flows.md": None,
    "docs/knowledge.md": None,
    "docs/running.md": None,
    "docs/testing.md": None,
    "docs/tools.md": "plait (approve|deny)",
    "docs/tutorial.md": None,
}
ANY_FLOW = "plait: 1\nnodes: {ask: {type: input, message: Hi}, a: {type: agent}}\nwires: [ask -> a]"


def blocks(language, start, pages):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in pages
        for number, block in enumerate(manual.blocks(page, language))
        if block.startswith(start)
    ]


@pytest.mark.parametrize("page", FOLLOWED)
def test_a_reader_can_follow_the_page(page, model, write, tmp_path):
    if page == "docs/knowledge.md":
        pytest.importorskip("onnxruntime")
    approve = call("stop_feedback", reason="Right.")
    model.respond = lambda request: approve if "stop_feedback" in request.tools else "An answer."
    write(ANY_FLOW)
    write("What is 6 times 7?", "question.txt")
    shutil.copytree(ROOT / "examples", "examples")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        script = manual.as_script(ROOT / page, spare.getsockname()[1], FOLLOWED[page])
    assert "plait " in script
    for needed in re.findall(r"\b(curl|openssl) ", script):
        program(needed)
    path = os.pathsep.join([str(Path(PLAIT).parent), *os.get_exec_path()])
    done = subprocess.run(
        [program("bash"), "-c", script],
        env=os.environ | {"HOME": str(tmp_path), "PATH": path},
        input="",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_parser_accepts_every_command(page, monkeypatch):
    monkeypatch.setattr(click.Command, "invoke", lambda *_: None)
    monkeypatch.setattr(click.Path, "convert", lambda _, value, *__: value)

    def fault(arguments, forgiven=()):
        try:
            command.main(arguments, "plait", standalone_mode=False)
        except click.UsageError as error:
            return None if isinstance(error, forgiven) else (arguments, error.format_message())

    # A sentence may name a command or an option without its arguments.
    cut_short = (click.MissingParameter, click.BadOptionUsage, click.exceptions.NoArgsIsHelpError)
    faults = [fault(each) for each in manual.typed_commands(page)]
    faults += [fault(each, cut_short) for each in manual.mentioned_commands(page)]
    assert list(filter(None, faults)) == []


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
