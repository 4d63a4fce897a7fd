"""Skips, by name, for what a machine may lack. CI installs everything and allows no skip."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def program(name):
    """The path of a system program."""
    return shutil.which(name) or pytest.skip(f"needs the program {name}")


def front_end():
    if not (ROOT / "src/plait/server/static/index.html").exists():
        pytest.skip("needs the studio's front end: npm --prefix studio run build")


def shared(folder):
    """A folder of outside test data, kept beside the checkout."""
    path = ROOT.parent / "shared" / folder
    return path if path.is_dir() else pytest.skip(f"needs ../shared/{folder}")
