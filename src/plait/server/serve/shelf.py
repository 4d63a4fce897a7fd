"""The flows that are being served: of each file, the last version that passed its checks."""

from dataclasses import dataclass
from pathlib import Path

from plait.api.options import RunOptions
from plait.flow.bundle import SUFFIXES, Bundle, load_file
from plait.nodes.start import Input, start_of
from plait.server.serve.deploy import examine_for_serving
from plait.server.serve.logs import log
from plait.server.sniffing import looks_like_a_flow
from plait.support.errors import Problem, Refused
from plait.support.files import file_version
from plait.support.home import home

# Editors delete a file and write it again.
_LOOKS_BEFORE_GONE = 2


@dataclass(frozen=True)
class ServedFlow:
    name: str
    """Its file's stem."""
    bundle: Bundle
    loaded: float
    """When its file was last changed."""

    @property
    def title(self) -> str:
        return self.bundle.graph.name

    @property
    def description(self) -> str:
        return self.bundle.graph.description

    @property
    def start(self) -> Input:
        return start_of(self.bundle.graph)


class Shelf:
    def __init__(self, folder: Path, grants: RunOptions) -> None:
        self.flows: dict[str, ServedFlow] = {}
        """Replaced, never changed, so that `refresh` may run in another thread."""
        self.problems: dict[str, list[Problem]] = {}
        """Why the file of each of these names is not what is being served."""
        self._folder = folder
        self._grants = grants
        self._seen: dict[str, dict[Path, object]] = {}
        self._absences: dict[str, int] = {}

    def refresh(self) -> None:
        files: dict[str, list[Path]] = {}
        for path in self._listing():
            is_named = path.name.isprintable() and not path.name.startswith(".")
            if is_named and path.suffix.lower() in SUFFIXES and path.is_file():
                files.setdefault(path.stem, []).append(path)
        self._absences = {n: self._absences.get(n, 0) + 1 for n in self._seen if n not in files}
        for name, looks in self._absences.items():
            if looks >= _LOOKS_BEFORE_GONE:
                self._remove(name)
        for name, paths in files.items():
            seen = self._seen.get(name, {})
            if seen != _versions([*paths, *seen]):
                self._load(name, paths)

    def _listing(self) -> list[Path]:
        try:
            return sorted(self._folder.iterdir())
        except OSError as error:
            cause = f"The folder {self._folder} cannot be read: {error.strerror}."
            raise Refused(Problem(cause, "Flows that were loaded are still served.")) from None

    def _remove(self, name: str) -> None:
        del self._seen[name]
        self.problems.pop(name, None)
        if name in self.flows:
            self.flows = {other: flow for other, flow in self.flows.items() if other != name}
            log("flow_removed", flow=name)

    def _load(self, name: str, paths: list[Path]) -> None:
        before = self._seen.get(name, {})
        seen = self._seen[name] = _versions([*paths, *before])
        try:
            flows = [path for path in paths if looks_like_a_flow(path)]
            if not flows and name not in self.flows:
                self.problems.pop(name, None)
                log("file_ignored", file=str(paths[0]), reason="It has no line 'plait: 1'.")
                return
            if len(flows) > 1:
                cause = f"{' and '.join(path.name for path in flows)} have the same name."
                raise Refused(Problem(cause, "Rename one.", file=str(flows[0])))
            path = (flows or paths)[0]
            bundle = load_file(path)
            seen |= _versions(list(map(Path, bundle.sources.subflows))) | seen
            if errors := examine_for_serving(bundle, self._grants).errors:
                raise Refused(*errors)
            self.flows = self.flows | {name: ServedFlow(name, bundle, path.stat().st_mtime)}
        except (Refused, OSError) as error:
            # The cure may be in another flow, or in a setting.
            around = [*self._listing(), *home().glob("*.yaml"), *home().glob("*.json")]
            seen |= _versions([self._folder, home(), *around]) | seen
            self._blame(
                name, error.problems if isinstance(error, Refused) else [Problem(str(error))]
            )
            return
        used = {*paths, *map(Path, bundle.sources.subflows)}
        self._seen[name] = {path: version for path, version in seen.items() if path in used}
        self.problems.pop(name, None)
        log("flow_loaded", flow=name, version=bundle.digest[:12])

    def _blame(self, name: str, problems: list[Problem]) -> None:
        if problems != self.problems.get(name):
            self.problems[name] = problems
            serving = "its last good version" if name in self.flows else "nothing"
            log("flow_refused", "error", flow=name, serving=serving, error=str(Refused(*problems)))


def _versions(paths: list[Path]) -> dict[Path, object]:
    return {path: file_version(path) for path in paths}
