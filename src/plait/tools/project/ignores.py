"""What git ignores."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from plait.tools.project.git import enclosing_worktree
from plait.tools.project.paths import Project


@dataclass(frozen=True)
class _Rules:
    spec: GitIgnoreSpec
    folder: str
    """Where they apply, as a prefix of the project's paths."""
    lead: str
    """For rules from above the project, the way down to it."""


@dataclass(frozen=True)
class Ignores:
    nearest_first: tuple[_Rules, ...] = ()

    @classmethod
    def above(cls, project: Project, folder: Path) -> "Ignores":
        """The rules that reach `folder` from above. There are none if it is itself ignored."""
        root, ignores = project.root, cls()
        top = enclosing_worktree(root) or root
        sources = [(top, top / ".git" / "info" / "exclude")]
        sources += [
            (up, up / ".gitignore") for up in reversed(folder.parents) if up.is_relative_to(top)
        ]
        for base, file in sources:
            with suppress(OSError):
                if file.is_file() and not file.is_symlink():
                    inside = base.is_relative_to(root)
                    way = _prefix(base.relative_to(root) if inside else root.relative_to(base))
                    place, lead = (way, "") if inside else ("", way)
                    ignores = ignores.and_those_of(place, file.read_bytes(), lead)
        return cls() if ignores.match(_prefix(folder.relative_to(root))) else ignores

    def and_those_of(self, folder: str, content: bytes, lead: str = "") -> "Ignores":
        lines = content.decode("utf-8-sig", "replace").splitlines()
        spec = GitIgnoreSpec.from_lines(filter(_is_valid, lines), backend="re2")
        return Ignores((_Rules(spec, folder, lead), *self.nearest_first))

    def match(self, path: str) -> bool:
        """`path` is relative to the project. A folder's ends with a slash."""
        for rules in self.nearest_first:
            if name := rules.lead + path.removeprefix(rules.folder):
                verdict = rules.spec.check_file(name.encode(errors="replace").decode()).include
                if verdict is not None:
                    return verdict
        return False


def _prefix(relative: Path) -> str:
    return "".join(f"{part}/" for part in relative.parts)


def _is_valid(line: str) -> bool:
    """Git passes over a line that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line], backend="simple")
    except Exception:
        return False
    return True
