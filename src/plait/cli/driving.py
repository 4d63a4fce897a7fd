"""Drives a run from the terminal: progress, Ctrl-C, the result and the exit code."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

import click

from plait.cli import stop_unstarted
from plait.cli.progress import open_progress
from plait.cli.sparks import see_sparks_out
from plait.cli.text import show_json, show_text, show_warnings
from plait.cli.verdict import show_verdict
from plait.engine.events import Event
from plait.engine.result import Result
from plait.engine.run import Run

EXIT_CODES = {"done": 0, "failed": 1, "refused": 2, "limit": 3, "waiting": 4, "stopped": 130}
_SECONDS_TO_START = 0.08


def drive(start: Callable[[], Run], *, as_json: bool, as_events: bool = False) -> int:
    if as_json and as_events:
        raise click.UsageError("Choose one of --json and --events.")
    # Inside the loop, this import would keep Ctrl-C waiting.
    import_module("aiohttp")
    return EXIT_CODES[asyncio.run(_drive(start, as_json, as_events)).status]


async def _drive(start: Callable[[], Run], as_json: bool, as_events: bool) -> Result:
    loop = asyncio.get_running_loop()
    run = _begin(start)
    sparks: list[Run] = []
    run.spark_listeners.append(sparks.append)
    show_warnings(run.bundle.warnings)
    if as_events:
        run.listeners.append(lambda event: _write(run, event))
    with open_progress(run, quiet=as_json or as_events) as pause:
        if someone_is_there():
            from plait.cli.asking import Interview

            run.people.asker = Interview(pause).ask
        result = await run
    _on_signals(signal.SIG_IGN)  # The outcome is settled, and must be told.
    if as_json:
        show_json(result)
    elif not as_events:
        if result.text:
            show_text(result.text)
        with suppress(OSError):  # Nobody is reading the progress; the outcome stands.
            show_verdict(result, run.seconds)
    if sparks:
        _on_signals(lambda *_: [loop.call_soon_threadsafe(spark.stop) for spark in sparks])
        await see_sparks_out(sparks)
    return result


def _begin(start: Callable[[], Run]) -> Run:
    """Start the run, and have Ctrl-C stop it from the first instant."""
    loop = asyncio.get_running_loop()
    give_up = threading.Timer(_SECONDS_TO_START, stop_unstarted)

    def note_stop(*_: object) -> None:
        if give_up.ident is None:  # The checks may be stuck, as on a locked keyring.
            give_up.start()

    _on_signals(note_stop)
    try:
        run = start()
        _on_signals(lambda *_: loop.call_soon_threadsafe(run.stop))
    finally:
        give_up.cancel()
    if give_up.ident is not None:
        run.stop()
    return run


def _on_signals(handler: Callable[..., object] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def someone_is_there() -> bool:
    """A job in the background would be suspended if it read from its terminal."""
    try:
        return os.name == "posix" and os.isatty(2) and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def _write(run: Run, event: Event) -> None:
    try:
        show_json(event)
    except BrokenPipeError:
        run.stop()
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
