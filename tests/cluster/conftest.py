import json
from contextlib import closing

import pytest

from scripts.cluster import Missing, Temporal
from tests.kit.on_postgres import on_postgres, postgres
from tests.kit.waiting import eventually
from tests.serve.conftest import serve

__all__ = ["on_postgres", "postgres", "serve"]


@pytest.fixture(scope="session")
def temporal():
    pytest.importorskip("temporalio", reason="needs the cluster extra")
    try:
        server = Temporal()
    except Missing as missing:
        pytest.skip(str(missing))
    with closing(server):
        yield server


@pytest.fixture(autouse=True)
def through_temporal(on_postgres, temporal, monkeypatch):
    monkeypatch.setenv("PLAIT_TEMPORAL", temporal.address)


class Worker:
    def __init__(self, process, log_path):
        self.process, self._log_path = process, log_path

    def logged(self, event=None):
        lines = map(json.loads, self._log_path.read_text().split("\n")[:-1])
        return [line for line in lines if event in (None, line["event"])]

    def ready(self):
        eventually(lambda: self.logged("working"), 60)
        return self


@pytest.fixture
def worker(cli, tmp_path):
    """Starts `plait worker`, and does not wait for it."""
    workers = []

    def start(*options):
        log_path = tmp_path / f"worker-{len(workers)}.log"
        with log_path.open("w") as log:
            workers.append(Worker(cli.start("worker", *options, stderr=log), log_path))
        return workers[-1]

    yield start
    for each in workers:
        assert "Traceback" not in str(each.logged())
