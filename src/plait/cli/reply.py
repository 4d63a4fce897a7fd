"""A chat's turn as it happens: tool activity above, and the answer growing below as Markdown."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.segment import SegmentLines

from plait.cli.live import LiveProgress
from plait.cli.text import inert
from plait.cli.wording import retry_line, tool_line
from plait.engine import events as e

# Only the end of a long answer is on screen, so only that much is laid out for each frame.
_LIVE_CHARACTERS = 20_000


class LiveReply(LiveProgress):
    def __init__(self) -> None:
        super().__init__()
        self._final: set[str | None] = set()
        self._text = ""
        self._terminal = ExitStack()

    def __exit__(self, *error: object) -> None:
        text, self._text = self._text, ""
        super().__exit__(*error)
        if text:
            Console().print(_markdown(text))

    def show(self, event: e.Event) -> None:
        if type(event) is not e.Delta:  # Drafts, reasoning and middle nodes' text stay unseen.
            self._story.tell(event)
        match event:
            case e.NodeStart(final=True):
                self._final.add(event.path)
            case e.Delta(kind="message") if event.path in self._final:
                self._text += event.text
            case e.RunEnd():
                self._text = event.text
            case e.ToolEnd():
                self._lines.append(f"  {tool_line(event)}")
            case e.LegRetry():
                self._lines.append(f"  {retry_line(event)}")
        void = type(event) is e.LegRetry or (type(event) is e.LegEnd and event.calls)
        if void and event.path in self._final:
            self._text = ""

    def _start(self) -> None:
        if os.name == "posix" and sys.stdin.isatty():
            self._terminal.enter_context(_unechoed())
        super()._start()

    def _stop(self) -> None:
        with self._terminal:
            super()._stop()

    def _at_work(self) -> list[RenderableType]:
        if not self._text.strip():
            return super()._at_work()
        console = self._console
        lines = console.render_lines(_markdown(self._text[-_LIVE_CHARACTERS:]), pad=False)
        return [SegmentLines(lines[-max(console.height - 2, 1) :], new_lines=True)]


@contextmanager
def _unechoed() -> Iterator[None]:
    """An echoed key would move the cursor, and leave part of a frame on the screen."""
    import termios

    modes = termios.tcgetattr(sys.stdin)
    termios.tcsetattr(
        sys.stdin, termios.TCSANOW, [*modes[:3], modes[3] & ~termios.ECHO, *modes[4:]]
    )
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)


def _markdown(text: str) -> Markdown:
    """A link shows its address, which a terminal's own links would hide."""
    return Markdown(inert(text), hyperlinks=False)
