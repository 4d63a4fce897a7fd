"""Reads the terminal without holding up the run's other branches."""

import asyncio
import os
import shlex
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from plait.support.threads import in_thread


def discard_typing() -> None:
    """What was typed before a question appeared is no answer to it."""
    termios.tcflush(sys.stdin, termios.TCIFLUSH)


async def read_line(prompt: str) -> str:
    """Raises `EOFError` at Ctrl-D."""
    loop, terminal = asyncio.get_running_loop(), sys.stdin.fileno()
    typed, line = asyncio.Event(), b""
    click.echo(prompt, nl=False, err=True)
    loop.add_reader(terminal, typed.set)
    try:
        await typed.wait()
        with suppress(OSError):
            line = os.read(terminal, 1 << 16)
    finally:
        loop.remove_reader(terminal)
        if not line.endswith(b"\n"):
            click.echo(err=True)
    if not line:
        raise EOFError
    return line.decode(errors="replace").strip()


async def edit_text(text: str) -> str | None:
    """`text` after the user's editor has had it; None if the editor failed."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with TemporaryDirectory(prefix="plait-") as folder:
        file = Path(folder, "review.md")
        file.write_text(text, "utf-8")
        # Standard output may be a pipe that awaits the result.
        command = f"exec {editor} {shlex.quote(str(file))}"
        process = subprocess.Popen(command, shell=True, stdout=sys.stderr)
        try:
            if await in_thread(process.wait):
                return None
        finally:
            process.terminate()
        edited = file.read_text("utf-8-sig", "replace")
    return edited if text.endswith("\n") else edited.removesuffix("\n")
