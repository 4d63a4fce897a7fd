"""The flows that are being served: of each file, the last version that passed its checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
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

    @cached_property
    def start(self) -> Input:
        return start_of(self.bundle.graph)


class _Look:
    """The folder at one moment. Each file's version is taken only once."""

    def __init__(self, folder: Path) -> None:
        self.version = cache(file_version)
        self.files: dict[str, list[Path]] = {}
        """Those that may be flows, by stem."""
        try:
            paths = sorted(folder.iterdir(), key=str)
        except OSError as error:
            cause = f"The folder {folder} cannot be read: {error.strerror}."
            raise Refused(Problem(cause, "Flows that were loaded are still served.")) from None
        around = [home(), *home().glob("*.yaml"), *home().glob("*.json")]
        for path in paths:
            if path.name.startswith(".") or not path.name.isprintable():
                continue
            if path.suffix.lower() in SUFFIXES and path.is_file():
                self.files.setdefault(path.stem, []).append(path)
                around.append(path)
            elif path.is_dir():
                around.append(path)
        self.surroundings = list(map(self.version, around))
        """Changes with any flow, subfolder or setting."""

    def versions(self, paths: Iterable[Path]) -> dict[Path, object]:
        return {path: self.version(path) for path in paths}


class Shelf:
    def __init__(self, folder: Path, grants: RunOptions) -> None:
        self.folder = folder
        self.flows: dict[str, ServedFlow] = {}
        """Replaced, never changed, so that `refresh` may run in another thread."""
        self.problems: dict[str, list[Problem]] = {}
        """Why the file of each of these names is not what is being served."""
        self._grants = grants
        self._seen: dict[str, dict[Path, object]] = {}
        """The files that each name was last loaded from, with their versions."""
        self._surroundings: object = None
        self._absences: dict[str, int] = {}

    def refresh(self) -> None:
        look = _Look(self.folder)
        missing = self._seen.keys() - look.files.keys()
        self._absences = {name: self._absences.get(name, 0) + 1 for name in missing}
        for name, looks in self._absences.items():
            if looks >= _LOOKS_BEFORE_GONE:
                self._remove(name)
        # The cure for a refused flow may be in another flow, or in a setting.
        may_be_cured = set(self.problems) if look.surroundings != self._surroundings else ()
        self._surroundings = look.surroundings
        for name, paths in look.files.items():
            seen = self._seen.get(name, {})
            if name in may_be_cured or seen != look.versions([*paths, *seen]):
                self._load(name, look)

    def _remove(self, name: str) -> None:
        del self._seen[name]
        self.problems.pop(name, None)
        if name in self.flows:
            self.flows = {other: flow for other, flow in self.flows.items() if other != name}
            log("flow_removed", flow=name)

    def _load(self, name: str, look: _Look) -> None:
        paths = look.files[name]
        # A sub-flow that has gone is still watched, as it may come back.
        self._seen[name] = look.versions([*paths, *self._seen.get(name, ())])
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
            self._seen[name] |= look.versions(map(Path, bundle.sources.subflows))
            if errors := examine_for_serving(bundle, self._grants).errors:
                raise Refused(*errors)
            self.flows = self.flows | {name: ServedFlow(name, bundle, path.stat().st_mtime)}
        except Refused as refusal:
            self._blame(name, refusal.problems)
        except OSError as error:
            self._blame(name, [Problem(str(error))])
        else:
            self._seen[name] = look.versions([*paths, *map(Path, bundle.sources.subflows)])
            self.problems.pop(name, None)
            log("flow_loaded", flow=name, version=bundle.digest[:12])

    def _blame(self, name: str, problems: list[Problem]) -> None:
        if problems != self.problems.get(name):
            self.problems[name] = problems
            serving = "its last good version" if name in self.flows else "nothing"
            log("flow_refused", "error", flow=name, serving=serving, error=str(Refused(*problems)))
