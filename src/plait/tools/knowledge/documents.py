"""Lists the documents in a project's folder. It runs before every search, so it opens none."""

import os
import stat
from collections import deque
from pathlib import Path
from typing import Literal

from msgspec import Struct

from plait.support.errors import PlaitError, shorten
from plait.tools.project.paths import Project

Kind = Literal["markdown", "text", "html", "word", "pdf"]

KINDS: dict[str, Kind] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".docx": "word",
    ".pdf": "pdf",
}
MAX_TEXT = 10_000_000
MAX_BYTES: dict[Kind, int] = {
    **dict.fromkeys(("markdown", "text", "html"), MAX_TEXT),
    **dict.fromkeys(("word", "pdf"), 100_000_000),
}
MAX_DOCUMENTS = 20_000
MAX_ENTRIES = 200_000

_OTHER_DOCUMENTS = {
    *(".doc", ".epub", ".odt", ".pages", ".ppt", ".pptx", ".rtf"),
    *(".csv", ".ods", ".xls", ".xlsx"),
}
_HIDDEN = (".", "~$")  # Word keeps a `~$` file beside a document that is open.
_LIBRARIES = {"node_modules", "site-packages"}


class Document(Struct):
    path: str
    """With no links in it."""
    suffix: str
    stamp: str
    """It differs whenever the content does."""


class Listing(Struct):
    """By name in the project."""

    documents: dict[str, Document] = {}
    skipped: dict[str, str] = {}

    def stamps(self) -> dict[str, str]:
        return {name: document.stamp for name, document in self.documents.items()}


def find_folder(project: Project, name: str) -> Path:
    folder = project.resolve(name)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path's raises for a name that is too long.)
        raise PlaitError(f"The project has no folder '{shorten(name, 200)}'. Create it first.")
    return folder


def list_documents(project: Project, folder: Path) -> Listing:
    return _Walk(project).through(folder)


class _Walk:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._listing = Listing()
        self._seen: set[str] = set()
        self._entries = 0
        self._waiting: deque[tuple[str, str]] = deque()
        """The name and path of each folder, and then of each link: so real names win."""

    def through(self, folder: Path) -> Listing:
        self._waiting.append((self._project.name_of(folder), str(folder)))
        while self._waiting:
            name, path = self._waiting.popleft()
            try:
                self._visit(name, self._project.resolve(path))
            except PlaitError:
                self._skip(name, "It leads outside the project, or to something private.")
            except OSError as error:
                self._skip(name, f"It cannot be read ({error.strerror}).")
            if len(self._listing.documents) > MAX_DOCUMENTS or self._entries > MAX_ENTRIES:
                raise PlaitError(
                    f"The folder holds over {MAX_DOCUMENTS:,} documents or {MAX_ENTRIES:,} files. "
                    "Set `folder` to a smaller one."
                )
        return self._listing

    def _visit(self, name: str, path: Path) -> None:
        if str(path) in self._seen:
            return
        if not path.is_dir():
            self._add(name, str(path))
            return
        self._seen.add(str(path))
        prefix = "" if name == "." else f"{name}/"
        with os.scandir(path) as entries:
            for entry in entries:
                self._entries += 1
                if entry.name.startswith(_HIDDEN) or entry.name in _LIBRARIES:
                    continue
                if entry.is_symlink():
                    self._waiting.append((prefix + entry.name, entry.path))
                elif entry.is_dir():
                    self._waiting.appendleft((prefix + entry.name, entry.path))
                else:
                    self._add(prefix + entry.name, entry.path)

    def _add(self, name: str, path: str) -> None:
        suffix = name[name.rfind(".") :].lower()
        if suffix in _OTHER_DOCUMENTS:
            self._skip(name, "This format is not read. Save it as .txt, .docx or PDF.")
        if suffix not in KINDS or path in self._seen:
            return
        self._seen.add(path)
        try:
            status = os.lstat(path)
        except OSError as error:
            self._skip(name, f"It cannot be read ({error.strerror}).")
            return
        if not stat.S_ISREG(status.st_mode):
            self._skip(name, "It is not an ordinary file.")
        elif status.st_size > (most := MAX_BYTES[KINDS[suffix]]):
            self._skip(name, f"It is over {most // 1_000_000} MB. Split it up.")
        else:
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            self._listing.documents[_storable(name)] = Document(path, suffix, stamp)

    def _skip(self, name: str, cause: str) -> None:
        self._listing.skipped[_storable(name)] = cause


def _storable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()
