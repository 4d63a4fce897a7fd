"""Runs a statement through psycopg.

A read-only statement runs alone, in a read-only transaction that is never committed. Such a
transaction still allows COPY TO PROGRAM and functions like `lo_export`, so those are kept out too.
"""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, cast

import msgspec
import psycopg
from psycopg.conninfo import conninfo_to_dict

from plait.store.postgres import MARK
from plait.support.errors import PlaitError
from plait.tools.sql.statement import READ_ONLY, Answer, Statement

Connection = psycopg.AsyncConnection[Any]

_FIRST_WORD = re.compile(r"(?:[\s(]|--[^\n]*|/\*.*?\*/)*+(\w*)", re.DOTALL)
_LAST_SEMICOLON = re.compile(r";(?:\s|--[^\n';]*+)*+\Z")
_QUERIES = ("select", "with", "values", "table")
_REPORTS = ("explain", "show")
_IS_A_STORE = "SELECT 1 FROM pg_class WHERE relname = $1"
_RISKY_FUNCTIONS = """
    SELECT proname FROM pg_proc p JOIN pg_language l ON l.oid = prolang
    WHERE proname = ANY($1::name[]) AND provolatile = 'v' AND lanname IN ('internal', 'c')
        AND prorettype <> 'tsm_handler'::regtype
        AND proname !~ '^(random.*|gen_random_uuid|clock_timestamp|pg_sleep|pg_.*_size)$'
"""


async def run(url: str, statement: Statement) -> Answer:
    try:
        conninfo_to_dict(url)
    except (psycopg.Error, ValueError):  # Its message may quote the password.
        raise PlaitError("The database URL is malformed. In a password, write % as %25.") from None
    try:
        connection = await psycopg.AsyncConnection.connect(
            url, cursor_factory=psycopg.AsyncRawCursor, client_encoding="utf8"
        )
        try:
            return await _transact(connection, statement)
        finally:
            await connection.close()
    except psycopg.Error as error:
        cause = error.diag.message_primary or " ".join(str(error).split())
        details = filter(None, (error.diag.message_detail, error.diag.message_hint))
        raise PlaitError(" ".join((f"PostgreSQL: {cause.rstrip('.')}.", *details))) from None


async def _transact(connection: Connection, statement: Statement) -> Answer:
    await connection.set_read_only(statement.read_only or None)
    # The server gives up by itself if Plait dies. After this query it cannot turn read-write.
    limit = f"{statement.timeout + 1:.0f}s"
    await connection.execute("SELECT set_config('statement_timeout', $1, true)", [limit])
    if await (await connection.execute(_IS_A_STORE, [MARK])).fetchone():
        raise PlaitError("This database holds Plait's own store, which is out of a tool's reach.")
    verb = cast(re.Match[str], _FIRST_WORD.match(statement.text))[1].lower()
    if statement.read_only:
        return await _read(connection, statement, verb)
    if verb in _QUERIES + _REPORTS or re.search(r"(?i)\breturning\b", statement.text):
        answer = await _stream(connection, statement.text, statement)
    else:
        # Preparing it holds it to one statement.
        cursor = await connection.execute(statement.text, statement.parameters, prepare=True)
        answer = Answer(changed=max(cursor.rowcount, 0))
    await connection.commit()
    return answer


async def _read(connection: Connection, statement: Statement, verb: str) -> Answer:
    text = statement.text.lower()
    if verb not in _QUERIES + _REPORTS:
        raise PlaitError(READ_ONLY)
    if 'u&"' in text:
        raise PlaitError("Write names plainly, without Unicode escapes.")
    words = list(set(re.findall(r"[a-z_][a-z0-9_]*", text)))
    if risky := await (await connection.execute(_RISKY_FUNCTIONS, [words])).fetchone():
        raise PlaitError(f"{READ_ONLY} The function {risky[0]} can do more than read tables.")
    if verb in _REPORTS:
        return await _stream(connection, statement.text, statement)
    # The server cuts each row, so that a huge one never arrives here.
    query = (
        f"SELECT left(row_to_json(plait_row.*)::text, {statement.max_characters}) "
        f"FROM ({_LAST_SEMICOLON.sub('', statement.text)}\n) plait_row "
        f"LIMIT {statement.max_rows + 1}"
    )
    try:
        return await _stream(connection, query, statement, is_json=True)
    except psycopg.errors.FeatureNotSupported as error:
        raise PlaitError(f"PostgreSQL: {error.diag.message_primary}. {READ_ONLY}") from None
    except psycopg.errors.SyntaxError as error:
        raise PlaitError(f"PostgreSQL: {error.diag.message_primary}. Send one query.") from None


async def _stream(
    connection: Connection, query: str, statement: Statement, *, is_json: bool = False
) -> Answer:
    cursor = connection.cursor()
    rows: list[str] = []
    room, is_cut = statement.max_characters, False
    stream = cast(AsyncGenerator[Any, None], cursor.stream(query, statement.parameters))
    try:
        async with aclosing(stream):
            async for row in stream:
                if is_cut:
                    continue  # Leaving early would cancel a statement that may be writing.
                line = row[0] if is_json else _as_json(cursor, row)
                room -= len(line) + 2
                is_cut = room < 0 or len(rows) == statement.max_rows
                if not is_cut:
                    rows.append(line)
                elif statement.read_only:
                    break
    except psycopg.ProgrammingError as error:
        if "didn't produce a result" not in str(error) or error.sqlstate:
            raise
        return Answer()
    return Answer(rows, is_cut)


def _as_json(cursor: psycopg.AsyncCursor[Any], row: tuple[Any, ...]) -> str:
    encoder = msgspec.json.Encoder(enc_hook=str, decimal_format="number")
    columns = zip(cursor.description or (), row, strict=True)
    pairs = (encoder.encode({column.name: value})[1:-1].decode() for column, value in columns)
    return f"{{{','.join(pairs)}}}"
