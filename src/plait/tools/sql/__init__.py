"""Queries on SQLite and PostgreSQL."""

import asyncio
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, structs

from plait.engine import Context, Inputs, Options, Output, Tool
from plait.engine.calls import MAX_STEP_CHARACTERS
from plait.flow.check import Check
from plait.flow.node import setting
from plait.models.messages import Json
from plait.support.credentials import read_secret
from plait.support.errors import PlaitError, Problem, Refused, shorten
from plait.support.fences import unfenced
from plait.tools.base import Action, ToolNode, action
from plait.tools.readiness import reporting
from plait.tools.sql.postgres import Postgres
from plait.tools.sql.sqlite import Sqlite
from plait.tools.sql.statement import Answer, Parameter, Statement
from plait.tools.wiring import as_value, call_as_step, is_step, keep_to_steps

MAX_QUERY_LENGTH = 100_000
MAX_CHARACTERS_FOR_MODEL = 95_000
_MOST_TABLES = 5_000
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*""")


class Sql(ToolNode):
    """Queries a SQLite or PostgreSQL database. It only reads, unless you say otherwise."""

    kind = "sql"
    title = "SQL"
    icon = "database"

    connection: Annotated[str, setting("A saved credential that holds the database's URL.")] = ""
    read_only: Annotated[bool, setting("Have the database refuse every change.")] = True
    query: Annotated[
        str,
        setting(
            "For a step: the statement to run, with the incoming text, or the items of an "
            "incoming JSON array, as its parameters. If empty, that text is the statement.",
            editor="multiline",
        ),
    ] = ""
    max_rows: Annotated[int, Meta(ge=1, le=10_000), setting("The most rows in a result.")] = 200
    timeout: Annotated[
        float, Meta(gt=0, le=3600), setting("Seconds that a statement may take.", advanced=True)
    ] = 30

    def actions(self) -> Sequence[Action]:
        return [each.having("read") if self.read_only else each for each in super().actions()]

    def check(self, check: Check) -> None:
        keep_to_steps(check, query=self.query)

    def check_setup(self, check: Check, options: Options) -> None:
        with reporting(check, "connection"):
            self._database(options)

    async def offer(self, ctx: Context, node_id: str) -> Sequence[Tool]:
        (tool,) = await super().offer(ctx, node_id)
        database = await self._kind(ctx, node_id)
        description = (
            f"The database is {database.dialect}{', read-only' if self.read_only else ''}. "
            f"Placeholders are written {database.placeholders}. {tool.spec.description}"
        )
        return [structs.replace(tool, spec=structs.replace(tool.spec, description=description))]

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        (tool,) = await super().offer(ctx, ctx.node_id)
        return await call_as_step(ctx, tool, await self._statement_for(ctx, inputs.text))

    async def _kind(self, ctx: Context, node_id: str) -> type[Sqlite | Postgres]:
        """It is a step, so that a replay or a kept test needs no credential and no database."""

        async def look() -> str:
            return self._database(ctx.run.options).dialect

        if ctx.run.options.edition < 2:
            dialect = await look()
        else:
            dialect = await ctx.step(f"dialect/{node_id}", look, str, self.connection)
        return Postgres if dialect == Postgres.dialect else Sqlite

    async def _statement_for(self, ctx: Context, text: str) -> Json:
        if not self.query:
            return {"query": text}
        parameters: list[Parameter] = []
        database = await self._kind(ctx, ctx.node_id)
        if database.placeholder.search(_QUOTED.sub("", self.query)):
            parameters = [as_value(text)]
            with suppress(msgspec.DecodeError):
                parameters = msgspec.json.decode(text, type=list[Parameter])
        return {"query": self.query, "parameters": parameters}

    @action("read", "write")
    async def execute(
        self, ctx: Context, query: str = "", parameters: list[Parameter] | None = None
    ) -> str:
        """Run one SQL statement and get its rows. Leave `query` empty to see the tables first."""
        if len(query) > MAX_QUERY_LENGTH or "\0" in query:
            raise PlaitError(f"A query is text of at most {MAX_QUERY_LENGTH:,} characters.")
        database = self._database(ctx.run.options)
        query = unfenced(query.removeprefix("\ufeff")).strip()
        is_data = is_step(self, ctx)
        statement = Statement(
            text=query or database.schema_query,
            parameters=(query and parameters) or [],
            read_only=self.read_only or not query,
            max_rows=self.max_rows if query else _MOST_TABLES,
            max_characters=MAX_STEP_CHARACTERS if is_data else MAX_CHARACTERS_FOR_MODEL,
            timeout=self.timeout,
        )
        try:
            async with asyncio.timeout(self.timeout):
                answer = await database.run(statement)
        except TimeoutError:
            raise PlaitError(f"The statement was stopped after {self.timeout:g} seconds.") from None
        return self._report(statement, answer, is_data) if query else _tables(answer)

    def _report(self, statement: Statement, answer: Answer, is_data: bool) -> str:
        if answer.rows is None:
            return (
                f"Done. Rows changed: {answer.changed}." if answer.changed is not None else "Done."
            )
        rows = "[" + ",\n".join(answer.rows) + "]"
        if answer.is_cut:
            limits = f"{self.max_rows:,} rows (max_rows) or {statement.max_characters:,} characters"
            cause = (
                f"The result is over {limits}. Select fewer rows or columns, or parts of values."
            )
            if not is_data:
                return f"{rows}\n[Cut after {len(answer.rows):,} rows. {cause}]"
            raise PlaitError(cause if self.read_only else f"The statement ran. {cause}")
        if is_data and answer.rows:
            names = [name for name, _ in json.loads(answer.rows[0], object_pairs_hook=list)]
            if len(set(names)) < len(names):
                raise PlaitError(
                    "The statement ran, but two columns share a name. Rename one with AS."
                )
        return rows

    def _database(self, options: Options) -> Sqlite | Postgres:
        name = shorten(self.connection)
        remedy = f"Save the database's URL with `plait credentials set {name or 'NAME'}`"
        if not name:
            raise Refused(Problem("'connection' is missing.", f"{remedy}, and name it here."))
        if "://" in self.connection:
            remedy = "Save the URL with `plait credentials set NAME`, and write that name here."
            raise Refused(Problem("'connection' is a credential's name, not a URL.", remedy))
        if not (url := read_secret(self.connection)):
            raise Refused(Problem(f"There is no credential '{name}'.", f"{remedy}."))
        scheme, _, address = url.partition("://")
        match scheme.lower().partition("+")[0]:
            case "sqlite":
                return Sqlite(address, options.project_path)
            case "postgresql" | "postgres":
                return Postgres(address)
        examples = "like sqlite:////data/shop.db or postgresql://user:password@host/shop"
        message = f"The credential '{name}' is not a SQLite or PostgreSQL URL."
        raise Refused(Problem(message, f"{remedy}, {examples}."))


def _tables(answer: Answer) -> str:
    lines = [json.loads(row)["definition"] for row in answer.rows or ()]
    if answer.is_cut:
        lines.append("[There are more. Query the database's own catalogue for them.]")
    return "\n".join(lines) or "The database has no tables."
