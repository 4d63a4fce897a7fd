import sys
from pathlib import Path
from typing import Any

import click

from plait.cli import flags


@click.command()
@flags.flow_file
@click.argument("message", required=False)
@flags.as_json
@flags.as_events
@flags.model
@flags.lane
@click.option("--session", metavar="NAME", help="Go on with the conversation of this name.")
@flags.project
@flags.allow
@flags.budget
@flags.timezone
@click.option("--attach", metavar="FILE", multiple=True, help="An image, PDF or text file.")
def run(flow: Path, message: str | None, as_json: bool, as_events: bool, **options: Any) -> int:
    """Run a flow. MESSAGE replaces the flow's own; - reads it from standard input.

    The result goes to standard output and progress to standard error. Exit codes: 0 done,
    1 failed, 2 refused, 3 limit, 4 waiting, 130 stopped.
    """
    from plait.api.launch import launch
    from plait.api.options import MAX_MESSAGE_CHARACTERS
    from plait.cli.driving import drive
    from plait.flow.bundle import load_file

    bundle = load_file(flow)
    if message == "-":
        content = sys.stdin.buffer.read(4 * MAX_MESSAGE_CHARACTERS + 4)
        message = content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").rstrip("\n")
    given: Any = options
    return drive(lambda: launch(bundle, message, given), as_json=as_json, as_events=as_events)
