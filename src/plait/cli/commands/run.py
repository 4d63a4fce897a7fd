from pathlib import Path
from typing import Any

import click

from plait.cli import flags, supplied
from plait.cli.text import show_warnings
from plait.support.errors import Problem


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
@supplied.option
def run(
    flow: Path,
    message: str | None,
    as_json: bool,
    as_events: bool,
    tools: tuple[str, ...],
    **options: Any,
) -> int:
    """Run a flow. MESSAGE replaces the flow's own; - reads it from standard input.

    The result goes to standard output and progress to standard error. Exit codes: 0 done,
    1 failed, 2 refused, 3 limit, 4 waiting, 130 stopped.
    """
    from plait.api.functions import by_name
    from plait.api.launch import launch
    from plait.cli.driving import drive
    from plait.cli.piped import is_waiting, read_message
    from plait.flow.bundle import load_file

    bundle = load_file(flow, by_name(supplied.functions(tools)))
    if message == "-":
        message = read_message()
    elif message is None and is_waiting():
        remedy = "To make it the message, add - after the flow's name."
        show_warnings([Problem("What is on standard input is not used.", remedy)])
    if options["session"] and not bundle.errors:
        from plait.cli.forgetting import session_warnings

        show_warnings(session_warnings(bundle.graph))
    given: Any = options
    return drive(lambda: launch(bundle, message, given), as_json=as_json, as_events=as_events)
