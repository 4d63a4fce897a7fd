"""The runs that servers have accepted: whose each is, and the key that makes it happen once."""

from typing import Any

from msgspec import Struct

from plait.store.database import Database
from plait.store.drivers import is_alive, this_driver

# The order of the tables is the plan: few runs are unfinished, however many an account has had.
_FROM_RUNS = "FROM runs CROSS JOIN served_runs WHERE run = id"
_FROM_SERVED = "FROM served_runs CROSS JOIN runs WHERE run = id"
_COLUMNS = "run, owner, flow, session, accepted, status, suspended, request"


class ServedRun(Struct):
    run: str
    owner: str
    flow: str
    session: str | None
    accepted: float
    status: str = "running"
    """It is `running` from acceptance to its outcome, even while no process drives it."""
    suspended: bool = False
    request: str | None = None


def accept(db: Database, run: ServedRun, account: str, key: str | None) -> bool:
    """False if the owner has used this idempotency key for another run that is still kept."""
    return bool(
        db.execute(
            "INSERT INTO served_runs "
            "(run, owner, account, flow, session, accepted, idempotency_key, request) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING run",
            (run.run, run.owner, account, run.flow, run.session, run.accepted, key, run.request),
        )
    )


def find(db: Database, run_id: str) -> ServedRun | None:
    return next(iter(_select(db, f"{_FROM_SERVED} AND run = ?", run_id)), None)


def find_by_key(db: Database, owner: str, key: str) -> ServedRun | None:
    source = f"{_FROM_SERVED} AND owner = ? AND idempotency_key = ?"
    return next(iter(_select(db, source, owner, key)), None)


def newest(
    db: Database, owner: str, before: float, limit: int, flow: str | None, session: str | None
) -> list[ServedRun]:
    given = {"owner": owner, "flow": flow, "session": session}
    wanted = {column: value for column, value in given.items() if value is not None}
    where = "".join(f" AND {column} = ?" for column in wanted)
    source = f"{_FROM_SERVED}{where} AND accepted < ? ORDER BY accepted DESC LIMIT ?"
    return _select(db, source, *wanted.values(), before, limit)


def count_under_way(db: Database, account: str) -> int:
    sql = f"SELECT COUNT(*) {_FROM_RUNS} AND status = 'running' AND account = ?"
    [(count,)] = db.execute(sql, (account,))
    return int(count)


def unfinished(db: Database, since: float) -> list[ServedRun]:
    """Those that are running or waiting, and were accepted after that time. Oldest first."""
    where = "(status = 'running' OR status = 'waiting') AND accepted > ?"
    return _select(db, f"{_FROM_RUNS} AND {where} ORDER BY accepted", since)


def abandoned(db: Database, run_id: str | None = None) -> list[str]:
    """The runs, or the one run, whose server died or shut down before the end."""
    one, values = (" AND id = ?", (run_id,)) if run_id else ("", ())
    others = f"SELECT run, driver {_FROM_RUNS} AND status = 'running' AND driver <> ?{one}"
    rows = db.execute(others, (this_driver(db), *values))
    dead = {driver for driver in {driver for _, driver in rows} if not is_alive(db, driver)}
    stopped = f"SELECT run {_FROM_SERVED} AND suspended AND status = 'stopped'{one}"
    suspended = [run for (run,) in db.execute(stopped, values)]
    return [run for run, driver in rows if driver in dead] + suspended


def set_suspended(db: Database, run_id: str, suspended: bool) -> None:
    db.execute("UPDATE served_runs SET suspended = ? WHERE run = ?", (suspended, run_id))


def count_crash(db: Database, run_id: str) -> int:
    """How many of this run's servers have died, this one included."""
    sql = "UPDATE served_runs SET crashes = crashes + 1 WHERE run = ? RETURNING crashes"
    [(crashes,)] = db.execute(sql, (run_id,))
    return int(crashes)


def _select(db: Database, source: str, *values: Any) -> list[ServedRun]:
    runs = [ServedRun(*row) for row in db.execute(f"SELECT {_COLUMNS} {source}", values)]
    for run in runs:
        if run.suspended and run.status == "stopped":
            run.status = "running"
    return runs
