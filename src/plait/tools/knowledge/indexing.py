"""Brings an index up to date with its folder, in small steps that each last."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from plait.search import embed
from plait.support.progress import OnProgress
from plait.support.threads import in_thread
from plait.tools.knowledge.documents import Listing, list_documents
from plait.tools.knowledge.index import LOCK, Contents, Index
from plait.tools.knowledge.reader import Reader
from plait.tools.project.paths import Project

_PASSAGES_A_STEP = 16
_POLL_SECONDS = 0.05


async def refresh(index: Index, project: Project, folder: Path, on_progress: OnProgress) -> Listing:
    """Returns the folder's listing, with what could not be read added to its skips."""
    look = partial(list_documents, project, folder)
    listing, contents = await in_thread(lambda: (look(), index.contents()))
    if contents is None or contents.stamps != listing.stamps():
        async with _turn(index, on_progress):
            listing = await in_thread(look)  # The wait may have been long.
            await _read_changes(index, project, listing, on_progress)
        contents = await _contents(index)
    if contents.unembedded and await embed([], on_progress) is not None:
        async with _turn(index, on_progress):
            await _embed_the_rest(index, on_progress)
    listing.skipped |= contents.problems
    return listing


async def _contents(index: Index) -> Contents:
    return await in_thread(index.contents) or await in_thread(index.create)


async def _read_changes(
    index: Index, project: Project, listing: Listing, on_progress: OnProgress
) -> None:
    known = (await _contents(index)).stamps
    if gone := known.keys() - listing.documents.keys():
        await in_thread(index.remove, gone)
    changed = sorted(name for name, stamp in listing.stamps().items() if known.get(name) != stamp)
    async with aclosing(Reader(project)) as reader:
        for done, name in enumerate(changed):
            on_progress("Reading documents", done, len(changed))
            document = listing.documents[name]
            await in_thread(index.put, name, document.stamp, await reader.read(document))
    if changed:
        on_progress("Reading documents", len(changed), len(changed))


async def _embed_the_rest(index: Index, on_progress: OnProgress) -> None:
    done, total = 0, (await _contents(index)).unembedded
    while texts := await in_thread(index.unembedded, _PASSAGES_A_STEP):
        on_progress("Indexing passages", done, total)
        vectors = await embed(list(texts.values()))
        assert vectors
        await in_thread(index.set_vectors, zip(texts, vectors, strict=True))
        done += len(texts)
    if done:
        on_progress("Indexing passages", done, done)


@asynccontextmanager
async def _turn(index: Index, on_progress: OnProgress) -> AsyncIterator[None]:
    """One call at a time changes an index, among all processes."""
    lock = FileLock(index.path.with_suffix(LOCK))
    if not _try(lock):
        on_progress("Waiting for another search to index these documents", 0, None)
        while not _try(lock):
            await asyncio.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


def _try(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
