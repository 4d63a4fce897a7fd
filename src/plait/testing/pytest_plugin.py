"""Lets pytest collect kept tests. The rest of Plait is imported only once one of them runs."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest

from plait.testing.finding import is_kept_test


class _Hooks:
    @pytest.hookspec
    def pytest_plait_tools(self, path: Path) -> Iterable[Callable[..., Any]] | None:
        """The Python functions that the flow of the test at `path` names. They are never called."""


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(_Hooks)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return KeptFile.from_parent(parent, path=file_path) if is_kept_test(file_path) else None


class KeptFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield KeptItem.from_parent(self, name="kept")


class KeptItem(pytest.Item):
    def runtest(self) -> None:
        from plait.testing.offline import Flows, play

        supplied = self.ihook.pytest_plait_tools(path=self.path)
        verdict = play(self.path, Flows(tool for tools in supplied for tool in tools))
        if verdict.faults:
            pytest.fail("\n".join(verdict.faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
