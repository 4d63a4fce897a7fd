"""The runs that are handed to workers, and the answers that go with them."""

import os
import time

from msgspec import Struct

from plait.store.database import Database, Statement
from plait.store.drivers import WORKERS
from plait.store.pages import announcement, fence

CHANGED = "order"
"""The news that a run's worker should read its order and answers again."""

# Whoever places an order sends it at once. Looking later makes up for that having failed.
_FIRST_LOOK_SECONDS = 3
_NEXT_LOOK_SECONDS = 60
_LOOKED_AT_ONCE = 200
_COLUMNS = "id, run, attempts, followed, spark"


class Order(Struct):
    id: str
    run: str
    attempts: int = 0
    followed: bool = False
    spark: str | None = None

    @classmethod
    def new(cls, run: str, spark: str | None = None) -> "Order":
        return cls(f"{run}-{os.urandom(4).hex()}", run, spark=spark)

    @property
    def driver(self) -> str:
        return f"{WORKERS}/{self.id}"


def cluster_name(db: Database) -> str:
    db.execute("INSERT INTO cluster VALUES (1, ?) ON CONFLICT DO NOTHING", (os.urandom(4).hex(),))
    return f"plait-{db.execute('SELECT name FROM cluster')[0][0]}"


def placing(order: Order) -> Statement:
    return (
        "INSERT INTO orders (run, id, due, spark) VALUES (?, ?, ?, ?) ON CONFLICT (run) DO UPDATE "
        "SET id = excluded.id, due = excluded.due, taken = 0, attempts = 0",
        (order.run, order.id, time.time() + _FIRST_LOOK_SECONDS, order.spark),
    )


def reopening(order: Order) -> list[Statement]:
    """Hand a run that nobody drives to the workers."""
    sql = "UPDATE runs SET driver = ?, status = 'running', ended = NULL WHERE id = ?"
    return [(sql, (order.driver, order.run)), ("DELETE FROM stops WHERE run = ?", (order.run,))]


def lock_run(db: Database, run_id: str) -> tuple[str, str | None]:
    """Its status and driver. Nobody can end or take it until the transaction is over."""
    sql = "UPDATE runs SET status = status WHERE id = ? RETURNING status, driver"
    rows = db.execute(sql, (run_id,))
    return (rows[0][0], rows[0][1]) if rows else ("missing", None)


def find(db: Database, order_id: str) -> Order | None:
    sql = f"SELECT {_COLUMNS} FROM orders WHERE id = ?"
    return next((Order(*row) for row in db.execute(sql, (order_id,))), None)


def take(db: Database, order: Order, began: float) -> int | None:
    """Shut out earlier attempts, and return how many pages the journal then has.

    None if the run is over, or an attempt that began later has it.
    """
    sql = (
        "UPDATE orders SET taken = ?, due = ?, attempts = attempts + 1 "
        "WHERE id = ? AND taken <= ? RETURNING 1"
    )
    with db.transaction(alone=False):
        is_owed = lock_run(db, order.run)[1] == order.driver
        if is_owed and db.execute(sql, (began, time.time() + _NEXT_LOOK_SECONDS, order.id, began)):
            return fence(db, order.run)
    return None


def remove(db: Database, order: Order) -> None:
    db.execute("DELETE FROM orders WHERE id = ?", (order.id,))


def is_taken(db: Database, run_id: str) -> bool:
    return not db.execute("SELECT 1 FROM orders WHERE run = ? AND attempts = 0", (run_id,))


def due(db: Database) -> list[Order]:
    sql = f"SELECT {_COLUMNS} FROM orders WHERE due < ? ORDER BY due LIMIT ?"
    return [Order(*row) for row in db.execute(sql, (time.time(), _LOOKED_AT_ONCE))]


def put_off(db: Database, order_id: str) -> None:
    sql = "UPDATE orders SET due = ? WHERE id = ?"
    db.execute(sql, (time.time() + _NEXT_LOOK_SECONDS, order_id))


def follow(db: Database, run_id: str) -> None:
    sql = "UPDATE orders SET followed = TRUE WHERE run = ?"
    db.commit([(sql, (run_id,)), announcement(run_id, CHANGED)])


def note_asking(db: Database, run_id: str) -> None:
    db.execute("UPDATE orders SET asking = TRUE WHERE run = ?", (run_id,))


def asking(db: Database) -> set[str]:
    return {run for (run,) in db.execute("SELECT run FROM orders WHERE asking")}


def sparks_of(db: Database, parent: str) -> list[str]:
    """The runs of those that are still owed."""
    sql = "SELECT run FROM sparks JOIN orders ON spark = sparks.id WHERE parent = ?"
    return [run for (run,) in db.execute(sql, (parent,))]


def adopting_spark(spark_id: str) -> Statement:
    return "UPDATE sparks SET driver = ? WHERE id = ?", (WORKERS, spark_id)


def answering(run_id: str, asked: int, decision: bytes) -> Statement:
    return "INSERT INTO answers VALUES (?, ?, ?)", (run_id, asked, decision)


def answers(db: Database, run_id: str) -> dict[int, bytes]:
    return dict(db.execute("SELECT asked, decision FROM answers WHERE run = ?", (run_id,)))
