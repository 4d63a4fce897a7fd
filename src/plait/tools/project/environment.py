"""The variables that a command is given. A key can go by any name, so few are passed on."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from plait.tools.project.git import enclosing_worktree
from plait.tools.project.sandbox import system_program

_INHERITED = ("LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME")
_INHERITED_ON_HOST = ("HOME", "TMPDIR", "XDG_RUNTIME_DIR", "SSH_AUTH_SOCK")
_UNATTENDED = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "PYTHONUNBUFFERED": "1"}


def on_host() -> dict[str, str]:
    """No folder of the project is added: an approved command must not turn out to be its own."""
    return _common() | _inherited(_INHERITED_ON_HOST)


def in_sandbox(root: Path, scratch: str) -> dict[str, str]:
    own = {"HOME": scratch, "TMPDIR": scratch}
    identity = _git_identity(root) if enclosing_worktree(root) == root else {}
    return _common(root / ".venv" / "bin") | own | identity


def _common(*first: Path) -> dict[str, str]:
    path = os.pathsep.join(map(str, (*first, *os.get_exec_path(), Path(sys.executable).parent)))
    return {"LANG": "C.UTF-8", **_inherited(_INHERITED), **_UNATTENDED, "PATH": path}


def _inherited(names: tuple[str, ...]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def _git_identity(root: Path) -> dict[str, str]:
    """The user's name and address are in their home. Git makes no commit without them."""
    listing = b""
    if git := system_program("git"):
        command = [git, "config", "--null", "--get-regexp", r"^user\.(name|email)$"]
        with suppress(OSError, subprocess.SubprocessError):
            listing = subprocess.run(command, cwd=root, capture_output=True, timeout=1).stdout
    settings = [each.partition("\n") for each in os.fsdecode(listing).split("\0") if each]
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, _, value) in enumerate(settings):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables
