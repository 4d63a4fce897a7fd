"""Deletes the indexes that no search can use any more."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from plait.tools.knowledge.index import LABEL, LOCK, indexes_folder


def sweep_indexes(before: float, *, dry: bool = False) -> list[int]:
    """Those whose folder is gone, or is unknown and not indexed since `before`.

    Returns the size of each in bytes. One that is being changed stays.
    """
    sizes = []
    for index in sorted(indexes_folder().glob("*.db")):
        with suppress(Timeout, FileNotFoundError):
            if _is_stale(index, before):
                with FileLock(index.with_suffix(LOCK), blocking=False):
                    files = list(index.parent.glob(f"{index.stem}.*"))
                    sizes.append(sum(file.stat().st_size for file in files))
                    for file in () if dry else files:
                        file.unlink(missing_ok=True)
    return sizes


def _is_stale(index: Path, before: float) -> bool:
    label = index.with_suffix(LABEL)
    if not label.exists():
        return index.stat().st_mtime < before
    return not os.path.isdir(label.read_bytes())  # noqa: PTH112 (Path's raises if it is barred.)
