"""A conversation in the terminal. Runs go on beside the prompt, so that sparks work meanwhile."""

import os
import sys
import time
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from shlex import join

import click

from plait.api.driving import finish, wait_for
from plait.api.functions import by_name
from plait.api.launch import examine, launch
from plait.api.options import RunOptions
from plait.api.state import read_session
from plait.cli import supplied
from plait.cli.driving import EXIT_CODES, someone_is_there
from plait.cli.forgetting import session_warnings
from plait.cli.progress import Pause
from plait.cli.sparks import see_sparks_out
from plait.cli.text import inert, show_error, show_problems, show_text
from plait.cli.verdict import show_verdict
from plait.cli.wording import brief, dim
from plait.engine.result import Result
from plait.engine.run import Run
from plait.flow.bundle import load_file
from plait.support.errors import PlaitError, Refused

_TURNS_SHOWN_AGAIN = 3
_FAREWELLS = ("/exit", "/quit")


class Chat:
    def __init__(self, flow: Path, options: RunOptions, tools: tuple[str, ...]) -> None:
        self._flow = flow
        self._tools = tools
        self._functions = by_name(supplied.functions(tools))
        self._session = options["session"] = options.get("session") or _new_session()
        self._options = options
        self._typed = sys.stdin.isatty()
        self._drawn = sys.stdout.isatty()
        self._run: Run | None = None

    def hold(self) -> int:
        """Returns the exit code: in a pipe, that of the last turn that was not `done`."""
        bundle = load_file(self._flow, self._functions)
        report = examine(bundle, self._options)
        if report.errors:
            raise Refused(*report.errors)
        show_problems(report.warnings + session_warnings(bundle.graph), "warning", "yellow")
        if self._typed:
            self._greet(bundle.graph.name)
        code = 0
        while (message := self._read()) is not None:
            code = self._take_turn(message) or code
        with suppress(KeyboardInterrupt):
            wait_for(see_sparks_out)
        if self._run:
            click.echo(dim(inert(f"To go on: {self._command()}")), err=True)
        return 0 if self._typed else code

    def _command(self) -> str:
        words = ["plait", "chat", str(self._flow)]
        for name, given in {**self._options, "tools": self._tools}.items():
            for value in given if isinstance(given, tuple) else [given]:
                words += [] if value is None else [f"--{name}", str(value)]
        return join(words)

    def _greet(self, name: str) -> None:
        with suppress(ImportError):  # Importing it gives `input` line editing.
            import_module("readline")
        hints = dim(brief(self._session), "Ctrl-C stops a turn", "Ctrl-D leaves")
        click.echo(f"{click.style(brief(name), bold=True)}  {hints}", err=True)
        earlier = read_session(self._flow, self._session, last=_TURNS_SHOWN_AGAIN)
        for turn in earlier:
            click.echo(
                f"\n{dim(f'› {brief(turn.input)}')}\n{dim(brief(turn.answer, 200))}", err=True
            )

    def _read(self) -> str | None:
        """The next message, or None when the person has left."""
        lines: list[str] = []
        while True:
            try:
                if self._typed and not lines:
                    click.echo(err=True)
                line = self._read_line("  " if lines else "› ")
            except KeyboardInterrupt:
                if not self._typed:
                    raise
                click.echo(err=True)
                lines.clear()
                continue
            except EOFError:
                click.echo(err=True, nl=self._typed)
                return "\n".join(lines) or None
            lines.append(line.removesuffix("\\"))
            if not line.endswith("\\"):
                if message := "\n".join(lines).strip():
                    return None if message in _FAREWELLS else message
                lines.clear()

    def _read_line(self, prompt: str) -> str:
        if self._typed:
            return input(prompt)
        if not (line := sys.stdin.buffer.readline()):
            raise EOFError
        return line.decode("utf-8-sig", "surrogateescape").rstrip("\r\n")

    def _take_turn(self, message: str) -> int:
        try:
            result = wait_for(partial(self._answer, message))
        except KeyboardInterrupt:
            if not self._typed:
                raise
            if self._run and self._run.result.status == "stopped":
                click.echo(dim("Stopped. This turn is not kept."), err=True)
            return EXIT_CODES["stopped"]
        except PlaitError as error:
            show_error(error)
            return EXIT_CODES["refused"]
        if not self._drawn and result.text:
            show_text(result.text)
        if result.status != "done":
            show_verdict(result, None)
        return EXIT_CODES[result.status]

    async def _answer(self, message: str) -> Result:
        # The file is read for each turn, so that an edit shows at once.
        bundle = load_file(self._flow, self._functions)
        run = self._run = launch(bundle, message, self._options)
        with ExitStack() as stack:
            pause: Pause = nullcontext
            if self._drawn:
                from plait.cli.reply import LiveReply

                reply = stack.enter_context(LiveReply())
                run.listeners.append(reply.show)
                pause = reply.paused
            if someone_is_there():
                from plait.cli.asking import Interview

                run.people.asker = Interview(pause).ask
            return await finish(lambda: run)


def _new_session() -> str:
    return f"chat-{time.strftime('%Y%m%d-%H%M')}-{os.urandom(2).hex()}"
