"""Plait works outside its checkout, installed as users would install it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.kit.needs import ROOT, program
from tests.kit.scripted import call

UV = Path(sys.executable).with_name("uv")
pytestmark = pytest.mark.timeout(400)


def shell(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    """A repository of the checkout's files as they are now."""
    git, folder = program("git"), tmp_path / "clone"
    listed = shell(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    who = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (("init",), ("add", "."), (*who, "commit", "-m", "Test")):
        shell(git, *step, cwd=folder)
    return folder


def install_and_run(source, model, **options):
    shell(UV, "venv", "--python", sys.executable, "env")
    pins = ("--constraint", ROOT / "requirements/dev.txt")
    shell(UV, "pip", "install", "--python", "env", *pins, source, **options)
    model.script(call("calculator", expression="6*7"))
    model.respond = lambda request: request.results[0]
    shell("env/bin/plait", "new", "calculator")
    assert shell("env/bin/plait", "run", "calculator.yaml", "6 times 7?") == "42\n"


def test_a_wheel_holds_the_studio_and_runs(clone, model):
    program("npm")
    shell(UV, "build", "--wheel", "--out-dir", "dist", clone)
    [wheel] = Path("dist").glob("*.whl")
    assert "plait/server/static/index.html" in zipfile.ZipFile(wheel).namelist()
    install_and_run(wheel, model)
    refused = subprocess.run(
        ["env/bin/plait", "run", "calculator.yaml", "--model", "local"], capture_output=True
    )
    assert refused.returncode == 2 and b"[local]" in refused.stderr


def test_a_git_url_installs_without_npm_and_says_what_the_studio_lacks(clone, model, tmp_path):
    without_npm = tmp_path / "bin"
    without_npm.mkdir()
    for name in ("git", "sed", "basename", "uname"):
        (without_npm / name).symlink_to(program(name))
    install_and_run(f"git+{clone.as_uri()}", model, env=os.environ | {"PATH": str(without_npm)})
    studio = subprocess.run(
        ["env/bin/plait", "studio", "--no-open"], capture_output=True, timeout=30
    )
    assert studio.returncode != 0 and b"Install Node.js" in studio.stderr
