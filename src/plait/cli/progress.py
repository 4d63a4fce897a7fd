"""Progress on standard error: live on a terminal, plain lines in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

import click

from plait.cli.story import Story
from plait.engine.events import Event, Progress
from plait.engine.run import Run

Pause = Callable[[], AbstractContextManager[None]]
"""Holds back the progress while something else has the screen."""


class PlainProgress:
    def __init__(self) -> None:
        self._story = Story()
        self._tenths = 0

    def show(self, event: Event) -> None:
        lines = self._story.tell(event)
        if isinstance(event, Progress) and event.total:
            earlier, self._tenths = self._tenths, event.done * 10 // event.total
            lines += [f"    {self._tenths * 10}%"] if self._tenths > earlier else []
        with suppress(OSError):  # Nobody is reading the progress; the run still matters.
            for line in lines:
                click.echo(line, err=True)


@contextmanager
def open_progress(run: Run, *, quiet: bool) -> Iterator[Pause]:
    """`quiet` leaves out the plain lines, for output that a program reads."""
    if sys.stderr.isatty() and not (quiet and sys.stdout.isatty()):
        from plait.cli.live import LiveProgress

        with LiveProgress() as live:
            run.listeners.append(live.show)
            yield live.paused
    else:
        if not quiet:
            run.listeners.append(PlainProgress().show)
        yield nullcontext
