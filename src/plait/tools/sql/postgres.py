"""PostgreSQL servers. Each statement has a connection and a transaction of its own."""

import re
from importlib import import_module
from importlib.util import find_spec

from plait.support.errors import Problem, Refused
from plait.support.extras import missing_extra
from plait.support.threads import in_thread
from plait.tools.sql.statement import Answer, Statement

# With a bare @ or / in the password, the rest of it would be taken for a host, and shown.
_WELL_FORMED = re.compile(r"([^@/]*@)?[^@?]*(\?.*)?")


class Postgres:
    dialect = "PostgreSQL"
    placeholders = "$1, $2"
    placeholder = re.compile(r"\$\d")
    schema_query = """
        SELECT c.oid::regclass || ' (' || concat_ws(', ',
            (SELECT string_agg(
                quote_ident(attname) || ' ' || format_type(atttypid, atttypmod), ', '
                ORDER BY attnum
            ) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
            (SELECT string_agg(pg_get_constraintdef(oid), ', ' ORDER BY contype DESC)
             FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'f'))
        ) || ')' AS definition
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
            AND nspname !~ '^(pg_|information_schema$)'
            AND has_any_column_privilege(c.oid, 'SELECT')
        ORDER BY 1
    """

    def __init__(self, address: str) -> None:
        """`address` follows `postgresql://`."""
        if not find_spec("psycopg"):
            raise Refused(missing_extra("postgres", "PostgreSQL"))
        if not _WELL_FORMED.fullmatch(address):
            remedy = "In a password, write @ as %40 and / as %2F."
            raise Refused(Problem("The database URL is malformed.", remedy))
        self._url = f"postgresql://{address}"

    async def run(self, statement: Statement) -> Answer:
        await in_thread(import_module, "plait.tools.sql.postgres_session")
        from plait.tools.sql.postgres_session import run

        return await run(self._url, statement)
