"""Finds a project's key files and git folders. Only folders that changed are listed again."""

import os
import threading
import time
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from plait.tools.project.paths import Project, folded, is_secret

# A folder that changed this recently could change again and keep its time stamp.
_SETTLED_NS = 2_000_000_000


@dataclass
class Survey:
    secrets: list[Path] = field(default_factory=list)
    dot_gits: list[Path] = field(default_factory=list)
    """Each `.git`: a folder, or a file or link that points to one."""
    heads: list[Path] = field(default_factory=list)
    """Each `HEAD` outside those. It may make git take its folder for a bare repository."""
    sealed: list[Path] = field(default_factory=list)
    """Folders that cannot be listed, and so might hold anything."""


class _Listing(NamedTuple):
    stamp: tuple[int, int] | None
    folders: list[str]
    notable: list[str]


@dataclass
class _Memory:
    listings: dict[str, _Listing] = field(default_factory=dict)
    head_start: threading.Thread | None = None


@lru_cache(maxsize=8)
def _memory(root: Path) -> _Memory:
    return _Memory()


def survey_ahead(project: Project) -> None:
    """Begin a project's first survey, the slow one, while there is a model to wait for."""
    memory = _memory(project.root)
    if memory.head_start is None:
        thread = threading.Thread(target=_walk, args=(project, memory), daemon=True)
        thread.start()
        memory.head_start = thread


def survey(project: Project) -> Survey:
    memory = _memory(project.root)
    if memory.head_start:
        memory.head_start.join()
    return _walk(project, memory)


def _walk(project: Project, memory: _Memory) -> Survey:
    found, settled = Survey(), time.time_ns() - _SETTLED_NS
    earlier, listings = memory.listings, {}
    pending, skipped = [str(project.root)], str(project.plait_home)
    while pending:
        if (folder := pending.pop()) == skipped:
            continue
        try:
            status = os.lstat(folder)
            stamp = (status.st_ino, status.st_ctime_ns)
            listing = earlier.get(folder)
            if listing is None or listing.stamp != stamp:
                listing = _list(folder, stamp if status.st_ctime_ns < settled else None)
        except PermissionError:
            found.sealed.append(Path(folder))
            continue
        except OSError:
            continue
        listings[folder] = listing
        pending += listing.folders
        for path in listing.notable:
            _note(found, Path(path))
    memory.listings = listings
    return found


def _list(folder: str, stamp: tuple[int, int] | None) -> _Listing:
    os.lstat(f"{folder}/.")  # It may be readable, and yet not enterable.
    listing, head = _Listing(stamp, [], []), folded("HEAD")
    with os.scandir(folder) as entries:
        for entry in entries:
            name = folded(entry.name)
            if name == ".git":
                listing.notable.append(entry.path)
            elif entry.is_dir(follow_symlinks=False):
                listing.folders.append(entry.path)
            elif name == head or ("env" in name.lower() and is_secret(name)):
                listing.notable.append(entry.path)
    return listing


def _note(found: Survey, path: Path) -> None:
    if is_secret(path.name):
        found.secrets.append(path)
    elif folded(path.name) != ".git":
        found.heads.append(path)
    elif os.path.isdir(path) and not os.access(path, os.R_OK | os.X_OK):  # noqa: PTH112
        found.sealed.append(path)
    else:
        found.dot_gits.append(path)
