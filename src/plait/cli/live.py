"""Live progress: finished work scrolls away, and what is at work stays at the bottom."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Self

from rich.console import Group, RenderableType
from rich.filesize import decimal
from rich.live import Live
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from plait.cli.story import Activation, Story
from plait.cli.text import error_console, inert
from plait.cli.wording import duration
from plait.engine.events import Event, Progress

_FRAME_SECONDS = 0.08
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_MOST_NODES = 8
_MOST_TEXT_LINES = 12


class LiveProgress:
    def __init__(self) -> None:
        self._story = Story()
        self._lines: list[str] = []
        self._console = error_console()

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Clears the live rows. Lines that arrive meanwhile are printed afterwards."""
        self._stop()
        try:
            yield
        finally:
            self._start()

    def _start(self) -> None:
        # A new one each time: one that is restarted erases as many lines as it last drew.
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._live.start()
        self._timer = asyncio.get_running_loop().call_soon(self._tick)

    def _stop(self) -> None:
        self._timer.cancel()
        self._draw()
        self._live.stop()

    def show(self, event: Event) -> None:
        self._lines += self._story.tell(event)

    def _tick(self) -> None:
        self._draw()
        self._timer = asyncio.get_running_loop().call_later(_FRAME_SECONDS, self._tick)

    def _draw(self) -> None:
        self._live.update(Group(*self._at_work()), refresh=not self._lines)
        if self._lines:
            self._console.print(Text.from_ansi("\n".join(self._lines)), soft_wrap=True)
            self._lines.clear()

    def _at_work(self) -> list[RenderableType]:
        active = self._story.active.values()
        parents = {id(node.parent) for node in active}
        leaves = [node for node in active if id(node) not in parents]
        room = min(_MOST_TEXT_LINES, self._console.height - 4) // max(len(leaves), 1)
        rows = [row for node in islice(leaves, _MOST_NODES) for row in self._rows(node, room)]
        if len(leaves) > _MOST_NODES:
            rows.append(Text(f"… and {len(leaves) - _MOST_NODES} more", "dim"))
        return rows

    def _rows(self, node: Activation, room: int) -> list[RenderableType]:
        now = time.time()
        spinner = _SPINNER[int(now / _FRAME_SECONDS) % len(_SPINNER)]
        facts = " · ".join(filter(None, (node.doing, duration(now - node.began))))
        head = Text.assemble(node.indent, (spinner, "cyan"), f" {node.label}  ", (facts, "dim"))
        head.no_wrap, head.overflow = True, "ellipsis"
        margin = len(node.indent) + 2
        below: list[RenderableType] = []
        if node.progress and node.progress.total:
            below.append(_bar(node.progress, node.progress.total))
        elif node.tail and room:
            width = max(self._console.width - margin, 10)
            below += Text(inert(node.tail.strip())).wrap(self._console, width)[-room:]
        return [head, *(Padding.indent(row, margin) for row in below)]


def _bar(progress: Progress, total: int) -> Table:
    in_bytes = total > 1_000_000
    amount = f"{decimal(progress.done)} of {decimal(total)}" if in_bytes else ""
    grid = Table.grid(padding=(0, 1))
    bar = ProgressBar(total, progress.done, width=30)
    grid.add_row(bar, f"{progress.done / total:.0%}", Text(amount, "dim"))
    return grid
