"""A flow's latest runs, as the studio lists them."""

from functools import lru_cache
from pathlib import Path

from msgspec import Struct, json
from msgspec.structs import asdict

from plait.engine.options import SparkOrder
from plait.store import runs
from plait.store.database import Database, database
from plait.store.runs import RunSummary

_RUNS_LISTED = 100


class RunRow(RunSummary, kw_only=True):
    sparked_by: str | None
    """For a spark, the agent that started it."""


class _Origin(Struct):
    """The part of a run's options that matters here. The rest may hold large attachments."""

    spark: SparkOrder | None = None


def latest_runs(flow: Path) -> list[RunRow]:
    db = database()
    summaries = runs.list_runs(db, _RUNS_LISTED, str(flow))
    return [RunRow(**asdict(each), sparked_by=_sparked_by(db, each.run)) for each in summaries]


@lru_cache(maxsize=20 * _RUNS_LISTED)
def _sparked_by(db: Database, run: str) -> str | None:
    try:
        _, options = runs.beginnings(db, run)
    except ValueError:  # It has just been pruned.
        return None
    spark = json.decode(options, type=_Origin).spark
    return spark.agent if spark else None
