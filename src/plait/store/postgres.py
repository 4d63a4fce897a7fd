"""The store on PostgreSQL, which many machines can share."""

import os
import re
import select
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from plait.store.database import URL_VARIABLE, Database, Statement, StoreError, StoreUnavailable
from plait.store.migrate import pending
from plait.support.errors import Problem, Refused
from plait.support.secrets import protect, redact

MARK = "plait_store"
"""The name of an index, by which a database is known to hold a store."""

# With a bare @ or / in the password, the rest of it would be taken for a host, and shown.
_WELL_FORMED = re.compile(r"postgres(ql)?://([^@/]*@)?[^@?]*(\?[^@]*)?")
_CONNECTION = {
    "application_name": "plait",
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 10_000,
}
# A process that is paused, or whose machine is gone, must not keep its locks from the others.
_SESSION = """
    SET idle_in_transaction_session_timeout = '2s';
    SET lock_timeout = '10s';
    SET statement_timeout = '30s';
    SET tcp_keepalives_idle = 5;
    SET tcp_keepalives_interval = 2;
    SET tcp_keepalives_count = 3;
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off';
"""
_TAKE_WRITE_LOCK = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'plait')})"
_PASSING = (psycopg.OperationalError, psycopg.errors.IdleInTransactionSessionTimeout)


class Postgres(Database):
    shared = True
    write_lock = ((_TAKE_WRITE_LOCK, ()),)

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.parameters = _read_url(url)
        host, name = self.parameters.get("host", "localhost"), self.parameters.get("dbname", "")
        self.where = f"{host}:{self.parameters.get('port', 5432)}/{name}"
        self._in_transaction = False
        self._outage: tuple[float, str] | None = None
        self._connect()
        self._migrate()

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._cursor() as cursor:
            cursor.execute(*_adapted(sql, values))
            return cursor.fetchall() if cursor.rownumber is not None else []

    def commit(self, statements: Sequence[Statement], *, durable: bool = False) -> None:
        """Sent as one message: a single round trip, which a pause of this process cannot split."""
        with self._cursor() as cursor:
            cursor.execute(";".join([cursor.mogrify(*_adapted(*each)) for each in statements]))

    @contextmanager
    def transaction(self, *, durable: bool = False, alone: bool = True) -> Iterator[None]:
        try:
            self.execute(f"BEGIN; {_TAKE_WRITE_LOCK}" if alone else "BEGIN")
            self._in_transaction = True
            yield
            self.execute("COMMIT")
        except BaseException:
            with suppress(psycopg.Error):  # The server has rolled back, if it is gone.
                self._connection.rollback()
            raise
        finally:
            self._in_transaction = False

    def load(self, table: str, rows: Iterable[Sequence[Any]]) -> int:
        """Add many rows, and say how many."""
        with self._cursor() as cursor:
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row([_storable(value) for value in row])
            return cursor.rowcount

    @contextmanager
    def _cursor(self) -> Iterator[psycopg.ClientCursor[Any]]:
        if not self._in_transaction and self._has_hung_up():
            self._connect()
        try:
            yield psycopg.ClientCursor(self._connection)
        except psycopg.Error as error:
            raise self._explained(error) from None

    def this_process(self) -> str:
        return _name_of(self.pid)

    def holds_its_lock(self, process: str) -> bool:
        sql = (
            "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 "
            "AND (classid::bigint << 32) + objid::bigint = ?"
        )
        return process == self.this_process() or bool(self.execute(sql, (_key_of(process),)))

    def size(self) -> int:
        return int(self.execute("SELECT pg_database_size(current_database())")[0][0])

    def give_space_back(self) -> None:
        """The server's autovacuum does it."""

    def _connect(self) -> None:
        """Every connection holds the process's lock, so a restart of the server renews it."""
        began = time.monotonic()
        if self._outage and began < self._outage[0]:
            raise StoreUnavailable(self._outage[1])
        try:
            connection = psycopg.connect(autocommit=True, **self.parameters)
            key = _key_of(self.this_process())
            connection.execute(f"{_SESSION} SELECT pg_advisory_lock_shared({key})")
        except psycopg.Error as error:
            explained, now = self._explained(error), time.monotonic()
            # Trying blocks the event loop, so it is given as long again for other work.
            self._outage = now + (now - began), str(explained)
            raise explained from None
        self._connection = connection
        # At exit, another thread may still be using it.
        weakref.finalize(self, _hang_up, connection, self.pid).atexit = False

    def _has_hung_up(self) -> bool:
        """An idle connection is sent nothing but the server's farewell."""
        if self._connection.closed:
            return True
        watch = select.poll()
        watch.register(self._connection.fileno(), select.POLLIN)
        if has_news := bool(watch.poll(0)):
            self._connection.close()
        return has_news

    def _migrate(self) -> None:
        if not pending(self, self.where, is_new=self._is_new()):
            return
        with self.transaction():
            self.execute("SET LOCAL statement_timeout = 0")
            if self._is_new():
                self.execute(f"CREATE TABLE migrations (name TEXT CONSTRAINT {MARK} PRIMARY KEY)")
            for script in pending(self, self.where, is_new=False):
                self.execute(script)

    def _is_new(self) -> bool:
        sql = "SELECT 1 FROM pg_class WHERE relname = ? AND pg_table_is_visible(oid)"
        return not self.execute(sql, (MARK,))

    def _explained(self, error: psycopg.Error) -> StoreError:
        cause = error.diag.message_primary or str(error).partition("\n")[0]
        cause = redact(f"Cannot use the store at {self.where}: {cause.rstrip('.')}.")
        if isinstance(error, _PASSING) and not isinstance(error, psycopg.errors.DeadlockDetected):
            return StoreUnavailable(f"{cause} Check that PostgreSQL is up, and {URL_VARIABLE}.")
        if isinstance(error, psycopg.errors.DuplicateTable | psycopg.errors.InsufficientPrivilege):
            return StoreError(f"{cause} Give Plait an empty database that its user owns.")
        if error.diag.constraint_name == "journal_pkey":
            return StoreError("Another process has taken this run over.")
        return StoreError(cause)


def _hang_up(connection: psycopg.Connection[Any], pid: int) -> None:
    if os.getpid() == pid:  # A forked child must not do it for its parent.
        connection.close()


def _read_url(url: str) -> dict[str, Any]:
    url = url.strip()
    # The driver's own message may quote the password.
    with suppress(psycopg.Error, ValueError):
        if _WELL_FORMED.fullmatch(url):
            given = conninfo_to_dict(url)
            if re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
                if password := given.get("password"):
                    protect(str(password))
                    protect(url)
                return _CONNECTION | given | {"client_encoding": "utf8"}
    remedy = (
        "Write it like postgresql://user:password@host:5432/plait. "
        "In a password, write @ as %40, / as %2F and % as %25."
    )
    raise Refused(Problem(f"{URL_VARIABLE} is not a PostgreSQL URL.", remedy))


def _adapted(sql: str, values: Sequence[Any]) -> tuple[str, list[Any] | None]:
    if not values:
        return sql, None
    return _with_placeholders(sql), [_storable(value) for value in values]


def _storable(value: Any) -> Any:
    """PostgreSQL's text cannot hold NUL. Journals are bytes, so messages and answers keep it."""
    return value.replace("\0", "\ufffd") if type(value) is str else value


@lru_cache(maxsize=256)
def _with_placeholders(sql: str) -> str:
    return sql.replace("%", "%%").replace("?", "%s")


@cache
def _name_of(pid: int) -> str:
    return f"{pid}-{os.urandom(7).hex()}"


def _key_of(process: str) -> int:
    return int(process.partition("-")[2], 16)
