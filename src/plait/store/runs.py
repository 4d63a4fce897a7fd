"""The list of runs, and who drives each."""

from typing import Any

from msgspec import Struct

from plait.store.database import Database, Statement
from plait.store.drivers import is_alive, who_is
from plait.store.pages import fence
from plait.store.stops import withdraw_stop
from plait.support.errors import Problem, Refused, shorten

_COLUMNS = (
    "id, status, reason, name, path, message, started, ended, input_tokens, output_tokens, "
    "cost_usd, driver"
)


class RunSummary(Struct):
    run: str
    status: str
    """An outcome, or `running`, or `interrupted` when its process died."""
    reason: str | None
    name: str
    path: str | None
    message: str
    """Its beginning."""
    started: float
    ended: float | None
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


def opening(
    driver: str, run: RunSummary, digest: str, sources: bytes, options: bytes
) -> list[Statement]:
    values = (run.run, run.path, run.name, digest, run.message, run.started, driver)
    return [
        ("INSERT INTO flows VALUES (?, ?) ON CONFLICT DO NOTHING", (digest, sources)),
        (
            "INSERT INTO runs (id, path, name, digest, message, started, driver, options, status) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'running')",
            (*values, options),
        ),
    ]


def closing(run: RunSummary) -> Statement:
    usage = (run.input_tokens, run.output_tokens, run.cost_usd)
    return (
        "UPDATE runs SET status = ?, reason = ?, ended = ?, input_tokens = ?, output_tokens = ?, "
        "cost_usd = ?, driver = NULL WHERE id = ?",
        (run.status, run.reason, run.ended, *usage, run.run),
    )


def claim(db: Database, run_id: str, lease: str, options: bytes) -> bool:
    """Become the one process that drives this run. Returns whether the last one died at it."""
    with db.transaction(durable=True):
        find_run(db, run_id)  # It may just have been pruned.
        [(driver,)] = db.execute("SELECT driver FROM runs WHERE id = ?", (run_id,))
        if driver and is_alive(db, driver):
            cause = f"Run {run_id} is being driven by {who_is(driver)}."
            raise Refused(Problem(cause, "Wait for it to end, or stop it first."))
        if driver and db.shared:  # It may only have lost its connection.
            fence(db, run_id)
        withdraw_stop(db, run_id)
        db.execute(
            "UPDATE runs SET driver = ?, status = 'running', ended = NULL, options = ? "
            "WHERE id = ?",
            (lease, options, run_id),
        )
    return driver is not None


def list_runs(db: Database, limit: int, path: str | None = None) -> list[RunSummary]:
    """The newest runs first, of one flow if `path` is given."""
    where, values = ("WHERE path = ?", (path, limit)) if path else ("", (limit,))
    rows = db.execute(f"SELECT {_COLUMNS} FROM runs {where} ORDER BY started DESC LIMIT ?", values)
    return [_summary(db, row) for row in rows]


def is_running(db: Database, path: str) -> bool:
    """Whether a live process drives any run of this flow."""
    sql = "SELECT DISTINCT driver FROM runs WHERE path = ? AND driver IS NOT NULL"
    return any(is_alive(db, driver) for (driver,) in db.execute(sql, (path,)))


def flows_run(db: Database) -> list[str]:
    return [path for (path,) in db.execute("SELECT DISTINCT path FROM runs") if path]


def move_runs(db: Database, old: str, new: str) -> None:
    db.execute("UPDATE runs SET path = ? WHERE path = ?", (new, old))


def find_run(db: Database, prefix: str) -> RunSummary:
    """The one run whose id starts with `prefix`."""
    start = prefix.strip().lower()
    sql = f"SELECT {_COLUMNS} FROM runs WHERE id >= ? AND id < ? LIMIT 2"
    rows = db.execute(sql, (start, f"{start}g")) if start.isalnum() else []
    if len(rows) == 1:
        return _summary(db, rows[0])
    cause = "More than one run starts with" if rows else "There is no run"
    raise Refused(Problem(f"{cause} '{shorten(prefix)}'.", "`plait runs` lists their ids."))


def beginnings(db: Database, run_id: str) -> tuple[bytes, bytes]:
    """The flow's sources and the options that a run was given."""
    sql = "SELECT sources, options FROM runs JOIN flows USING (digest) WHERE id = ?"
    [(sources, options)] = db.execute(sql, (run_id,))
    return sources, options


def _summary(db: Database, row: tuple[Any, ...]) -> RunSummary:
    summary, driver = RunSummary(*row[:-1]), row[-1]
    if driver and not is_alive(db, driver):
        summary.status = "interrupted"
    return summary
