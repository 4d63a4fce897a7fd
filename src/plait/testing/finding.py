"""Tells test files from others. Every pytest run imports this, so it imports nothing of weight."""

import re
from pathlib import Path

_MARK = re.compile(rb"^(\xef\xbb\xbf)?plait_test *:", re.MULTILINE)
_CASES = re.compile(rb"^cases *:", re.MULTILINE)
_HEAD_BYTES = 16_384
_LIBRARIES = ("node_modules", "site-packages")


def is_kept_test(path: Path) -> bool:
    """One that is named like a test counts however damaged it is, so it is never passed over."""
    head = _head(path)
    named = path.name.lower().endswith((".test.yaml", ".test.yml"))
    return bool(named or _MARK.search(head)) and not _CASES.search(head)


def is_case_file(path: Path) -> bool:
    head = _head(path)
    named = path.name.lower().endswith((".cases.yaml", ".cases.yml", ".cases.csv", ".cases.jsonl"))
    return named or bool(_MARK.search(head) and _CASES.search(head))


def files_under(folder: Path) -> list[Path]:
    found = []
    for path in sorted(folder.iterdir()):
        if path.is_file():
            found.append(path)
        elif path.is_dir() and not path.is_symlink() and not _is_foreign(path):
            found += files_under(path)
    return found


def _is_foreign(folder: Path) -> bool:
    """Installed packages, Plait among them, bring tests of their own."""
    name = folder.name
    return name.startswith(".") or name.endswith(".files") or name in _LIBRARIES


def _head(path: Path) -> bytes:
    if path.suffix.lower() not in (".yaml", ".yml"):
        return b""
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError:
        return b""
