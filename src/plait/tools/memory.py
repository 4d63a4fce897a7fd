"""A character's memory, which lasts across sessions."""

import time
from typing import Annotated

from msgspec import Meta

from plait.engine import Context
from plait.engine.events import MemoryUpdate, Progress
from plait.engine.turn import Briefer, seat_of
from plait.flow.node import setting
from plait.store import memories
from plait.store.database import database
from plait.store.memories import MAX_IMPORTANCE, Memory
from plait.store.owners import Owner
from plait.support.errors import PlaitError, shorten
from plait.support.progress import OnProgress
from plait.tools.base import ToolNode, action

_MOST_RECALLED = 10
_LEAST_RELEVANCE = 0.05
_LONGEST_QUERY = 4_000
_EMBEDDED_AT_ONCE = 32
# Beside a relevance from 0 to 1, these settle near ties and never outweigh a good match.
_IMPORTANCE_WEIGHT, _FRESHNESS_WEIGHT = 0.15, 0.1
_HALF_LIFE_SECONDS = 30 * 86_400


class MemoryTool(ToolNode, Briefer):
    """Lets a character save facts. The most relevant are added to each of its turns."""

    kind = "memory"
    title = "Memory"
    icon = "brain"

    per_turn: Annotated[
        int, Meta(ge=0, le=50), setting("How many memories are added to each turn.")
    ] = 8

    @action()
    async def save(self, ctx: Context, text: str, importance: int = 3) -> str:
        """Remember one fact for later conversations. `importance`, 1 to 5, is optional."""
        importance = min(max(importance, 1), MAX_IMPORTANCE)
        memory = memories.save_memory(database(), seat_of(ctx).owner, text, importance)
        ctx.mark(MemoryUpdate("save", memory.id, memory.text))
        return f"Saved as {memory.id}."

    @action()
    async def recall(self, ctx: Context, query: str) -> str:
        """Search what you have remembered."""
        found = [each for each, fit in await _ranked(ctx, query) if fit >= _LEAST_RELEVANCE]
        return _listed(found[:_MOST_RECALLED]) or "No memory matches that."

    @action()
    async def forget(self, ctx: Context, id: str) -> str:
        """Delete a memory that is wrong or unwanted, by its id."""
        memory = memories.forget_memory(database(), seat_of(ctx).owner, id.strip(" []"))
        if memory is None:
            raise PlaitError(f"There is no memory '{shorten(id)}'. Recall it to see its id.")
        ctx.mark(MemoryUpdate("forget", memory.id, memory.text))
        return "Forgotten."

    async def brief(self, ctx: Context, task: str) -> str:
        async def read() -> str:
            return _listed([each for each, _ in (await _ranked(ctx, task))[: self.per_turn]])

        known = (
            await ctx.step("context/memories", read, str, self.per_turn) if self.per_turn else ""
        )
        return f"What you remember from earlier conversations:\n{known}" if known else ""


async def _ranked(ctx: Context, query: str) -> list[tuple[Memory, float]]:
    """Best first, each with its relevance alone."""
    owner, now = seat_of(ctx).owner, time.time()
    if not (stored := memories.with_vectors(database(), owner)):
        return []
    from plait.search import relevance

    def on_progress(label: str, done: int, total: int | None) -> None:
        ctx.emit(Progress(label, done, total))

    known = [memory for memory, _ in stored]
    made = await _embed(owner, [memory for memory, vector in stored if not vector], on_progress)
    vectors = [vector or made.get(memory.id) for memory, vector in stored]
    texts = [memory.text for memory in known]
    fits = await relevance(query[-_LONGEST_QUERY:], texts, vectors, on_progress)

    def worth(pair: tuple[Memory, float]) -> float:
        memory, fit = pair
        freshness: float = 0.5 ** (max(now - memory.saved, 0) / _HALF_LIFE_SECONDS)
        importance = memory.importance / MAX_IMPORTANCE
        return fit + _IMPORTANCE_WEIGHT * importance + _FRESHNESS_WEIGHT * freshness

    return sorted(zip(known, fits, strict=True), key=worth, reverse=True)


async def _embed(owner: Owner, new: list[Memory], on_progress: OnProgress) -> dict[str, bytes]:
    """There may be thousands once the extra is installed, so a turn that stops keeps its part."""
    from plait.search import embed

    made: dict[str, bytes] = {}
    for start in range(0, len(new), _EMBEDDED_AT_ONCE):
        batch = new[start : start + _EMBEDDED_AT_ONCE]
        if not (vectors := await embed([memory.text for memory in batch], on_progress)):
            break
        memories.keep_vectors(database(), owner, zip(batch, vectors, strict=True))
        made.update(zip([memory.id for memory in batch], vectors, strict=True))
        if len(new) > _EMBEDDED_AT_ONCE:
            on_progress("Indexing memories", len(made), len(new))
    return made


def _listed(found: list[Memory]) -> str:
    return "\n".join(f"- {' '.join(each.text.split())} (id {each.id})" for each in found)
