"""What a flow keeps between runs: sessions, memories and revisions. To look at it, or change it.

`flow` is a file's path, or the name of a flow that is served or built in code.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct, json

from plait.api.options import PathLike
from plait.flow.bundle import SUFFIXES
from plait.models.messages import Attachment, Message, ToolResult
from plait.store import memories, revisions, sessions
from plait.store.database import database
from plait.store.memories import Memory
from plait.store.owners import Owner, accounts_with, has_state
from plait.store.peers import forget_session
from plait.store.revisions import Revision
from plait.store.sessions import Session
from plait.support.errors import Problem, Refused, shorten, suggest

Kind = Literal["sessions", "memories", "revisions"]


class ToolUse(Struct):
    tool: str
    arguments: str
    result: str
    failed: bool


class Turn(Struct):
    node: str
    run: str
    at: float
    input: str
    answer: str
    files: list[str]
    tools: list[ToolUse]
    """Kept only by an agent with `history_tools`."""


def list_sessions(flow: PathLike, account: str = "") -> list[Session]:
    """The one used last comes first."""
    return sessions.list_sessions(database(), _identity(flow), account)


def read_session(flow: PathLike, session: str, account: str = "", last: int = 1000) -> list[Turn]:
    """The latest turns of all the flow's agents, oldest first. A new session has none."""
    rows = sessions.read_session(database(), _identity(flow), account, session, last)
    return [
        _turn(node, run, at, json.decode(messages, type=list[Message]))
        for node, run, at, messages in rows
    ]


def delete_session(flow: PathLike, session: str, account: str = "") -> None:
    """The characters that it messaged forget it too. Its runs stay in the journal."""
    if not forget_session(database(), _identity(flow), account, session, SUFFIXES):
        raise no_such_session(flow, session, account)


def no_such_session(flow: PathLike, session: str, account: str = "") -> Refused:
    return _missing("session", session, (each.session for each in list_sessions(flow, account)))


def list_memories(flow: PathLike, account: str = "") -> list[Memory]:
    """Those of all the flow's characters, newest first."""
    return memories.list_memories(database(), _identity(flow), account)


def edit_memory(
    flow: PathLike,
    memory_id: str,
    text: str | None = None,
    importance: int | None = None,
    account: str = "",
) -> Memory:
    owner, memory = _find_memory(flow, memory_id, account)
    memory.text = memory.text if text is None else text
    memory.importance = memory.importance if importance is None else importance
    memories.edit_memory(database(), owner, memory)
    return memory


def delete_memory(flow: PathLike, memory_id: str, account: str = "") -> Memory:
    owner, memory = _find_memory(flow, memory_id, account)
    memories.forget_memory(database(), owner, memory.id)
    return memory


def list_revisions(flow: PathLike, account: str = "") -> list[Revision]:
    """By character, oldest first."""
    return revisions.list_revisions(database(), _identity(flow), account)


def revert_revision(
    flow: PathLike, to: int | None = None, node: str | None = None, account: str = ""
) -> Revision | None:
    """Put revision `to` in force, or else the one before the present one. None is deleted.

    With 0 the flow's prompt stands alone. `node` is needed if several characters have revisions.
    """
    known = list_revisions(flow, account)
    nodes = list(dict.fromkeys(each.node for each in known))
    if node is None and len(nodes) > 1:
        raise Refused(Problem("Several characters have revisions.", f"Name one of {nodes}."))
    if not (own := {each.number: each for each in known if node in (None, each.node)}):
        remedy = suggest(node, nodes) if node and nodes else "There is nothing to revert."
        raise Refused(Problem(f"{shorten(node or 'This flow')} has no revisions.", remedy))
    if to is None:
        to = next((each.number - 1 for each in own.values() if each.active), 0)
    if to != 0 and to not in own:
        raise Refused(Problem(f"There is no revision {to}.", f"Choose from 0 to {max(own)}."))
    revisions.activate(database(), Owner(_identity(flow), node or nodes[0], account), to)
    if to:
        own[to].active = True
    return own.get(to)


def holders(kind: Kind, flow: PathLike, most: int) -> list[tuple[str, str]]:
    """Each flow and account that has some, among a file and the name that it is served under."""
    path, table = Path(flow), "turns" if kind == "sessions" else kind
    is_file = path.suffix.lower() in SUFFIXES
    names = [str(flow), path.stem if is_file else f"{flow}.yaml"]
    return [
        (name, account)
        for name in names
        if Path(name).suffix.lower() not in SUFFIXES or Path(name).is_file()
        for account in accounts_with(database(), table, _identity(name), most)
    ][:most]


def _identity(flow: PathLike) -> str:
    path = Path(flow)
    if isinstance(flow, str) and path.suffix.lower() not in SUFFIXES and not path.is_file():
        return flow
    real = str(path.resolve())
    if not path.exists() and not has_state(database(), real):
        raise Refused(Problem("There is no such flow.", "Check the path.", file=str(flow)))
    return real


def _find_memory(flow: PathLike, memory_id: str, account: str) -> tuple[Owner, Memory]:
    known = {each.id: each for each in list_memories(flow, account)}
    if (memory := known.get(memory_id)) is None:
        raise _missing("memory", memory_id, known)
    return Owner(_identity(flow), memory.node, account), memory


def _missing(kind: str, name: str, known: Iterable[str]) -> Refused:
    remedy = suggest(name, names) if (names := list(known)) else "This flow has none."
    return Refused(Problem(f"There is no {kind} '{shorten(name)}'.", remedy))


def _turn(node: str, run: str, at: float, messages: list[Message]) -> Turn:
    calls = [call for message in messages for call in message.calls]
    results = [part for each in messages for part in each.parts if isinstance(part, ToolResult)]
    tools = [
        ToolUse(call.name, call.arguments, result.text, result.is_error)
        for call, result in zip(calls, results, strict=True)
    ]
    files = [part.name for part in messages[0].parts if isinstance(part, Attachment)]
    return Turn(node, run, at, messages[0].text, messages[-1].text, files, tools)
