"""The files that tell git which programs to run. It runs them later, outside any sandbox."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# `commondir` moves the configuration; `modules` and `worktrees` hold more of it.
_CONTROLS = ("hooks", "config", "config.worktree", "commondir", "modules", "worktrees")
_PATH_SETTING = re.compile(r'(?im)(?:^|\])[ \t]*(hookspath|path)[ \t]*=[ \t]*("[^"\n]*"|[^#;\n]*)')
_MOST_BYTES = 1_000_000
_MOST_CONFIGS = 20


def own_controls(dot_git: Path) -> list[Path]:
    """The parts of a `.git` that configure git, whether they exist or not."""
    is_folder = dot_git.is_dir() and not dot_git.is_symlink()
    return [dot_git / name for name in _CONTROLS] if is_folder else [dot_git]


def reserve_controls(dot_git: Path) -> None:
    """A sandbox can lock only what exists, so make the parts that git ignores when empty."""
    with suppress(OSError):
        if dot_git.is_symlink() or (dot_git / "HEAD").stat().st_uid != os.getuid():
            return
        for name in ("hooks", "modules", "worktrees"):
            with suppress(FileExistsError):
                (dot_git / name).mkdir()
        (dot_git / "config.worktree").touch(exist_ok=False)


def controls(repository: Path, worktree: Path) -> Iterator[Path]:
    """The hooks and configuration of a git folder, wherever it says that they are."""
    if repository.is_file():
        yield repository
        repository = worktree / _text(repository).removeprefix("gitdir:").strip()
    yield from (repository / name for name in _CONTROLS)
    common = repository / _text(repository / "commondir").strip()
    hooks, configs = [common / "hooks"], [common / "config", repository / "config.worktree"]
    for config in configs:  # It grows as includes are found.
        for key, value in _PATH_SETTING.findall(_text(config)):
            path = Path(os.path.expanduser(value.strip().strip('"')))  # noqa: PTH111
            if key.lower() == "hookspath" and path.parts:
                # Husky's hooks are stubs in `_` that run the scripts beside that folder.
                hooks.append(worktree / (path.parent if path.name == "_" else path))
            elif path.parts and len(configs) < _MOST_CONFIGS:
                configs.append(config.parent / path)
    yield from (*configs, *hooks)
    for folder in hooks:
        with suppress(OSError):
            yield from (hook for hook in folder.iterdir() if hook.is_symlink())


def enclosing_worktree(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if _has_dot_git(each)), None)


def _has_dot_git(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def _text(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return os.fsdecode(file.read(_MOST_BYTES).replace(b"\0", b""))
    return ""
