"""The parts of a project that no tool may read, and those that none may change."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import plait
from plait.support.errors import PlaitError
from plait.tools.project import git
from plait.tools.project.paths import Project, folded, within
from plait.tools.project.survey import survey

_FLOW = "a file of the running flow"
_GIT = "part of git's hooks or configuration"
_PLAIT = "part of the running Plait"


class Protection:
    """As the project stands now. Making one reads the disk."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._survey = survey(project)
        self._links: dict[Path, Path] = {}
        self._fixed = {
            real: reason
            for path, reason in self._named()
            if (real := self._follow(path)).is_relative_to(project.root) and real != project.root
        }
        self._missing = {path for path in self._fixed if not os.path.lexists(path)}
        self.read_only = sorted(self._fixed.keys() - self._missing)
        secrets = {Path(os.path.realpath(path)) for path in self._survey.secrets}
        self.hidden = sorted({*filter(os.path.isfile, secrets), *self._survey.sealed})

    @property
    def fixed(self) -> list[Path]:
        """What may not be changed or created."""
        return [*self._fixed, *self._links]

    def check_write(self, path: Path) -> None:
        name = self.project.name_of(path)
        reason = next((why for fixed, why in self._fixed.items() if within(path, fixed)), None)
        if reason is None and (".git" in folded(name).split("/") or path.name == "HEAD"):
            reason = "part of a git folder"
        if reason:
            raise PlaitError(f"'{name}' is {reason}, which no tool may change.")

    def restore(self) -> list[str]:
        """Undo what a sandbox cannot prevent: new files and replaced links. Returns their names."""
        now = survey(self.project)
        opened = set(self._survey.sealed)
        while sealed := set(now.sealed) - opened:
            for folder in sealed:
                _unlock(folder)
            opened |= sealed
            now = survey(self.project)
        undone = [link for link, target in self._links.items() if _target(link) != target]
        for link in undone:
            if link.parent.resolve() == link.parent and link.parent.is_dir():
                _set_aside(link)
                link.symlink_to(self._links[link])
        made = {self._first_link(path) for path in self._missing}
        made |= set(now.heads) - set(self._survey.heads)
        for dot_git in set(now.dot_gits) - set(self._survey.dot_gits):
            made.update(git.own_controls(dot_git))
        undone += [path for path in sorted(made) if _set_aside(path)]
        return [self.project.name_of(path) for path in undone]

    def _named(self) -> Iterator[tuple[Path, str]]:
        project = self.project
        yield from ((path, _FLOW) for path in project.flow_files)
        yield from ((path, _PLAIT) for path in (Path(sys.prefix), Path(plait.__file__).parent))
        repositories = {(path, path.parent) for path in self._survey.dot_gits}
        repositories |= {(head.parent, head.parent) for head in self._survey.heads}
        if worktree := git.enclosing_worktree(project.root):
            repositories.add((worktree / ".git", worktree))
        for repository, worktree in repositories:
            with suppress(PermissionError):  # It is sealed, and so hidden.
                yield from ((path, _GIT) for path in git.controls(repository, worktree))

    def _follow(self, path: Path) -> Path:
        """Where `path` really leads. The project's links on the way are noted."""
        for step in (path, *path.parents):
            if target := _target(step):
                link = Path(os.path.realpath(step.parent)) / step.name
                if link.is_relative_to(self.project.root) and link not in self._links:
                    self._links[link] = target
                    self._follow(link.parent / target)
        return Path(os.path.realpath(path))

    def _first_link(self, path: Path) -> Path:
        """A link that now stands in for one of the folders above `path`; else `path`."""
        above = (each for each in reversed(path.parents) if each.is_relative_to(self.project.root))
        return next(filter(_target, above), path)


def _target(path: Path) -> Path | None:
    try:
        return path.readlink()
    except OSError:
        return None


def _set_aside(path: Path) -> bool:
    """Renamed and not deleted, since the user may have made it while the command ran."""
    if not os.path.lexists(path):
        return False
    names = (path.with_name(f"{path.name}.blocked{number or ''}") for number in count())
    _unlock(path.parent)
    try:
        path.rename(next(name for name in names if not os.path.lexists(name)))
    except OSError:  # It is another user's, or has just gone. The rest must still be set aside.
        return False
    return True


def _unlock(folder: Path) -> None:
    with suppress(OSError):
        folder.chmod(stat.S_IMODE(folder.stat().st_mode) | stat.S_IRWXU)
