"""All that one `plait studio` holds."""

import threading
from pathlib import Path

from plait.server.runs.hub import RunHub
from plait.server.studio.documents import OpenFlow
from plait.server.studio.folder import Folder
from plait.server.studio.listing import RunRow, latest_runs

_MOST_OPEN_FLOWS = 16


class Studio:
    def __init__(self, root: Path) -> None:
        self.folder = Folder(root)
        self.runs = RunHub()
        self.closing = False
        self._open: dict[Path, OpenFlow] = {}
        self._lock = threading.RLock()

    def open(self, flow: str) -> OpenFlow:
        path = self.folder.existing(flow)
        with self._lock:
            opened = self._open.pop(path, None) or OpenFlow(self.folder, path, self._lock)
            self._open[path] = opened
            if len(self._open) > _MOST_OPEN_FLOWS:
                del self._open[next(iter(self._open))]
        return opened

    def create(self, name: str | None, template: str | None) -> OpenFlow:
        with self._lock:
            return self.open(str(self.folder.create(name, template)))

    def rename(self, flow: str, to: str | None) -> OpenFlow:
        with self._lock:
            to = to or self.folder.free_path(self.open(flow).view().name).name
            return self.open(str(self.folder.move(flow, to)))

    def close(self) -> None:
        self.closing = True
        self.runs.tell_watchers()

    def runs_of(self, flow: str) -> list[RunRow]:
        return latest_runs(self.folder.path(flow))
