"""The one resolver of a project's paths. No name that a model gives leads out of it."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from plait.engine import Context
from plait.engine.permits import flow_texts
from plait.support.errors import PlaitError, shorten
from plait.support.home import home

is_secret = re.compile(
    r"(?is)(?!.*\.(?:example|sample|template|dist)\Z)(?:\.env(?:rc)?(?:[.~_-].*)?|.*\.env)\Z"
).match
"""Whether a file of this name usually holds keys."""


@dataclass(frozen=True)
class Project:
    """All paths here are real: absolute, with no links."""

    root: Path
    plait_home: Path
    flow_files: tuple[Path, ...] = ()
    """As the flow names them, so perhaps through links."""

    @classmethod
    def of(cls, ctx: Context) -> "Project":
        root = ctx.run.options.project_path
        if root is None:
            raise PlaitError("No project is open. Name a folder with --project DIR.")
        return cls(root, home().resolve(), tuple(map(Path, flow_texts(ctx.run.bundle.sources))))

    def resolve(self, name: str) -> Path:
        """The real path of a file or folder that tools may read. It may not exist."""
        shown = shorten(name, 200)
        if "\0" in name or len(name) > 4096:
            raise PlaitError(f"{shown!r} is not a path.")
        given = self.root / name.strip("\r\n")
        path = Path(os.path.realpath(given))
        if name.startswith("~/") or not path.is_relative_to(self.root):
            raise PlaitError(f"'{shown}' is outside the project. Give a path inside it.")
        if within(path, self.plait_home):
            raise PlaitError(f"'{shown}' is in Plait's own folder, which is out of reach.")
        if (is_secret(given.name) or is_secret(path.name)) and not path.is_dir():
            raise PlaitError(f"'{shown}' may hold keys, so it is out of reach.")
        return path

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    @contextmanager
    def open_folder(self, folder: Path, *, create: bool = False) -> Iterator[int]:
        """Follows no link, so a command that swaps one in after `resolve` gains nothing."""
        handle = os.open(self.root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for part in folder.relative_to(self.root).parts:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(part, dir_fd=handle)
                parent, handle = handle, open_subfolder(handle, part)
                os.close(parent)
            yield handle
        finally:
            os.close(handle)

    def read_bytes(self, path: Path, most: int) -> bytes:
        with self.open_folder(path if path == self.root else path.parent) as folder:
            handle = open_file(folder, "." if path == self.root else path.name)
        try:
            if stat.S_ISDIR(mode := os.fstat(handle).st_mode):
                raise PlaitError(f"'{self.name_of(path)}' is a folder. List it, or name a file.")
            if not stat.S_ISREG(mode):
                raise PlaitError(f"'{self.name_of(path)}' is not an ordinary file.")
            with os.fdopen(handle, "rb", closefd=False) as file:
                return file.read(most)
        finally:
            os.close(handle)

    def replace_bytes(self, path: Path, content: bytes) -> None:
        """A reader, or a crash, sees the old file or the new. Its mode and owner are kept."""
        draft = f".{os.urandom(8).hex()}.tmp"
        with self.open_folder(path.parent, create=True) as folder:
            handle = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder)
            try:
                with os.fdopen(handle, "wb") as file:
                    _take_over(handle, folder, path.name)
                    file.write(content)
                    file.flush()
                    os.fsync(handle)
                os.replace(draft, path.name, src_dir_fd=folder, dst_dir_fd=folder)
            except BaseException:
                os.unlink(draft, dir_fd=folder)
                raise


def open_subfolder(folder: int, name: str) -> int:
    return os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)


def open_file(folder: int, name: str) -> int:
    # Without O_NONBLOCK, opening a named pipe would wait for ever.
    return os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)


def folded(name: str) -> str:
    """A name as the system's usual disks compare it."""
    return name.casefold() if sys.platform == "darwin" else name


def within(path: Path, folder: Path) -> bool:
    return f"{folded(str(path))}/".startswith(f"{folded(str(folder)).rstrip('/')}/")


def _take_over(handle: int, folder: int, name: str) -> None:
    with suppress(FileNotFoundError):
        old = os.stat(name, dir_fd=folder, follow_symlinks=False)
        with suppress(PermissionError):
            os.fchown(handle, old.st_uid, old.st_gid)
        os.fchmod(handle, stat.S_IMODE(old.st_mode))
