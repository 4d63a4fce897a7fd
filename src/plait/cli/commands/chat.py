from pathlib import Path
from typing import Any

import click

from plait.cli import flags, supplied


@click.command()
@flags.flow_file
@click.option("--session", metavar="NAME", help="Go on with this conversation. Default: a new one.")
@flags.model
@flags.lane
@flags.project
@flags.allow
@flags.budget
@flags.timezone
@supplied.option
def chat(flow: Path, tools: tuple[str, ...], **options: Any) -> int:
    """Talk to a flow. Each message is one run, with a budget of its own.

    Ctrl-C stops the turn, and Ctrl-D ends the chat. End a line with \\ to go on in the next.
    """
    from plait.cli.chat import Chat

    given: Any = options
    return Chat(flow, given, tools).hold()
