"""Shell commands."""

from pathlib import Path

from plait.engine import Context, Subject, ToolOutput
from plait.support.errors import PlaitError
from plait.support.fences import unfenced
from plait.tools.base import action
from plait.tools.project.nodes import CommandTool

MAX_COMMAND_BYTES = 100_000  # Linux takes 128 KiB in one argument.


class Terminal(CommandTool):
    """Runs shell commands in the project, inside a sandbox."""

    kind = "terminal"
    title = "Terminal"
    icon = "terminal"

    def _subject(self, ctx: Context, command: str) -> Subject:
        return Subject("command", _as_meant(command))

    @action("execute", about=_subject)
    async def shell(self, ctx: Context, command: str) -> ToolOutput:
        """Run a shell command in the project's folder. Each call is a new shell, with no input."""
        command = _as_meant(command)
        if "\0" in command or not 0 < len(command.encode()) <= MAX_COMMAND_BYTES:
            raise PlaitError(f"A command is 1 to {MAX_COMMAND_BYTES:,} bytes of text, with no NUL.")
        shell = "/bin/bash" if Path("/bin/bash").exists() else "/bin/sh"
        return await self.execute(ctx, [shell, "-c", "--", command])


def _as_meant(command: str) -> str:
    """A shell would run what a fenced command prints, and put a CR into the names of files."""
    return unfenced(command).replace("\r\n", "\n").strip()
