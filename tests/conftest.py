import os
import signal
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

from tests.kit.command import Command
from tests.kit.scripted import ScriptedModel

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A suite that is started in the background inherits an ignored Ctrl-C, and would pass that on.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("PLAIT_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A fresh `$PLAIT_HOME` and working folder, and none of the developer's keys."""
    folder = tmp_path / "home"
    folder.mkdir()
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    for name in os.environ:
        if name.upper().endswith(("_API_KEY", "_BASE_URL", "_PROXY")) or name == "OLLAMA_HOST":
            monkeypatch.delenv(name)
        if name.startswith(("PLAIT_DATABASE_URL", "PLAIT_TEMPORAL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PLAIT_HOME", str(folder))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return folder


@pytest.fixture
def model(home):
    """A scripted model, set up as the default. It costs $1 in and $2 out a million tokens."""
    server = ScriptedModel()
    (home / "models.yaml").write_text(
        "default: scripted\n"
        "models:\n"
        "  scripted:\n"
        "    api: openai-chat\n"
        f"    base_url: {server.url}\n"
        "    model_id: scripted\n"
        "    price: {input: 1, output: 2}\n"
    )
    yield server
    server.close()


@pytest.fixture
def cli():
    command = Command()
    yield command
    command.close()


@pytest.fixture
def write():
    """Writes dedented text to a file in the working folder and returns its path."""

    def write(text, name="flow.yaml"):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    return write
