"""The flows in the studio's folder. No name leads out of it."""

import os
import re
import shutil
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec import Struct

from plait.api.moving import move_flow
from plait.flow.bundle import SUFFIXES
from plait.flow.examples import copy_example, examples
from plait.flow.file import FORMAT
from plait.server.endpoints import Missing
from plait.server.sniffing import looks_like_a_flow
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.files import file_version
from plait.support.home import home, make_home
from plait.support.yaml import parse, read_text
from plait.support.yaml.edit import rewrite, save_text, set_value

# The folder may be a large project, or someone's whole home.
_MOST_ENTRIES_SEARCHED = 5_000
_NOT_SEARCHED = {"node_modules", "__pycache__", "site-packages", "venv"}

_Titles = dict[Path, tuple[object, str | None]]
"""Each file's version when it was last read, and its title if it is a flow."""


class FlowEntry(Struct):
    flow: str
    """Its path inside the folder."""
    name: str


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._titles: _Titles = {}

    def path(self, flow: str) -> Path:
        """Where a flow of this name is or would be, with links followed."""
        with suppress(OSError, ValueError, RuntimeError):
            path = (self.root / flow).resolve()
            inside = self.name_of(path).encode().split(b"/")
            is_hidden = any(part.startswith(b".") for part in inside)
            if path.suffix.lower() in SUFFIXES and not (is_hidden or self._is_plaits_own(path)):
                return path
        remedy = "Name a .yaml or .json file inside the studio's folder."
        raise Refused(Problem(f"'{shorten(flow)}' cannot be a flow here.", remedy))

    def existing(self, flow: str) -> Path:
        if not os.path.isfile(path := self.path(flow)):  # noqa: PTH113
            raise Missing(Problem(f"There is no flow '{shorten(flow)}'.", "It may have moved."))
        return path

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def flows(self) -> list[FlowEntry]:
        found = {}
        titles: _Titles = {}
        for file in self._files():
            with suppress(Refused, OSError):
                version, (read_at, title) = file_version(file), self._titles.get(file, (None, None))
                title = title if read_at == version else _title(file)
                titles[file] = version, title
                if title:
                    found[self.name_of(self.path(str(file)))] = title
        self._titles = titles
        return [FlowEntry(*pair) for pair in sorted(found.items())]

    def note_title(self, path: Path, version: object, title: str) -> None:
        """Saves reading a file again that has just been read."""
        self._titles[path] = version, title

    def free_path(self, title: str) -> Path:
        stem = re.sub(r"[\W_]+", "-", title.lower()).strip("-")[:60] or "flow"
        names = (f"{stem}.yaml" if n == 1 else f"{stem}-{n}.yaml" for n in count(1))
        return next(self.root / each for each in names if not os.path.lexists(self.root / each))

    def create(self, name: str | None, template: str | None) -> Path:
        path = self.free_path(name or template or "")
        if template is None:
            top = {"plait": FORMAT, "name": name or "Untitled"}
            save_text(
                path, rewrite("", top | {"nodes": {"message": {"type": "input"}}, "wires": []})
            )
        elif example := examples().get(template):
            copy_example(example, path)
            if name:
                save_text(path, set_value(read_text(path), ("name",), name))
        else:
            cause = f"There is no example '{shorten(template)}'."
            raise Missing(Problem(cause, suggest(template, examples())))
        return path

    def move(self, flow: str, to: str) -> Path:
        path = self.existing(flow)
        return move_flow(path, self.path(to if to.lower().endswith(SUFFIXES) else to + path.suffix))

    def discard(self, path: Path) -> Path:
        """Move the file to the trash folder, and say where."""
        trash = make_home() / "trash" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        trash.mkdir(parents=True)
        return Path(shutil.move(path, trash))

    def _is_plaits_own(self, path: Path) -> bool:
        """Its settings hold keys, and its trash holds flows that were deleted."""
        own = home().resolve()
        return own in path.parents and own not in self.root.parents

    def _files(self) -> Iterator[Path]:
        """Those nearest the top first."""
        pending, seen = deque([str(self.root)]), 0
        while pending and seen < _MOST_ENTRIES_SEARCHED:
            with suppress(OSError), os.scandir(pending.popleft()) as entries:
                for entry in entries:
                    seen += 1
                    if entry.name.startswith(".") or entry.name in _NOT_SEARCHED:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif entry.name.lower().endswith(SUFFIXES) and entry.is_file():
                        yield Path(entry.path)


def _title(path: Path) -> str | None:
    """None if the file is not a flow. One that does not parse still is."""
    if not looks_like_a_flow(path):
        return None
    with suppress(Refused):
        data = parse(read_text(path)).data
        if not (isinstance(data, dict) and "plait" in data):
            return None
        return str(data.get("name") or path.stem)
    return path.stem
