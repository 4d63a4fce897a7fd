"""SQLite files."""

import re
from pathlib import Path
from urllib.parse import unquote

import msgspec

from plait.support.errors import PlaitError, Problem, Refused
from plait.support.home import home
from plait.support.workers import Worker
from plait.tools.sql.statement import READ_ONLY, Answer, Statement

_WORKER = ("-I", "-S", str(Path(__file__).with_name("sqlite_worker.py")))
_OUT_OF_BOUNDS = "Other files cannot be attached or written, and settings cannot be changed."
_ADVICE = {
    "readonly": READ_ONLY,
    "authoriz": _OUT_OF_BOUNDS,
    "bindings": "Write each placeholder as ?, and give one value for each.",
}


class _Reply(Answer):
    error: str | None = None


class Sqlite:
    dialect = "SQLite"
    placeholders = "?"
    placeholder = re.compile(r"\?")
    schema_query = """
        SELECT sql AS definition FROM sqlite_master
        WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name
    """

    def __init__(self, address: str, project: Path | None) -> None:
        """`address` follows `sqlite://`: one slash and then the path, as SQLAlchemy has it."""
        typed = Path(unquote(address.partition("?")[0].removeprefix("/"))).expanduser()
        self.path = ((project or Path()) / typed).resolve()
        if not self.path.is_file():
            remedy = (
                f"After three slashes, a path starts in the {'project' if project else 'current'} "
                "folder. An absolute one takes four: sqlite:////data/shop.db."
            )
            raise Refused(Problem(f"There is no database file {self.path}.", remedy))
        store = home() / "plait.db"
        is_store = store.exists() and store.samefile(self.path)
        if is_store or self.path.is_relative_to(home().resolve()):
            remedy = "Keep the database outside $PLAIT_HOME."
            raise Refused(Problem("Plait's own files are out of a tool's reach.", remedy))

    async def run(self, statement: Statement) -> Answer:
        job = msgspec.structs.asdict(statement) | {"uri": self.path.as_uri()}
        worker = Worker(*_WORKER)
        try:
            output = await worker.ask(job)
        finally:
            worker.dismiss()  # Killing it would leave a write half done, for the next user to undo.
        if not output:
            raise PlaitError("SQLite stopped without an answer.")
        reply = msgspec.json.decode(output, type=_Reply)
        if reply.error:
            advice = next((text for sign, text in _ADVICE.items() if sign in reply.error), "")
            raise PlaitError(f"SQLite: {reply.error.rstrip('.')}. {advice}".strip())
        return reply
