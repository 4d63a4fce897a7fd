"""Slow work in a thread that reports its progress to the event loop, and stops when cancelled."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from plait.support.progress import OnProgress
from plait.support.threads import in_thread

T = TypeVar("T")


async def reporting(work: Callable[[OnProgress], T], on_progress: OnProgress) -> T:
    """Once this is cancelled, the next report that `work` makes raises, and so ends it."""
    loop, over = asyncio.get_running_loop(), threading.Event()

    def deliver(label: str, done: int, total: int | None) -> None:
        if not over.is_set():
            on_progress(label, done, total)

    def report(label: str, done: int, total: int | None) -> None:
        if over.is_set():
            raise asyncio.CancelledError
        loop.call_soon_threadsafe(deliver, label, done, total)

    try:
        return await in_thread(work, report)
    finally:
        over.set()
