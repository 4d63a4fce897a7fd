from pathlib import Path
from typing import Any

import click

from plait.cli import flags, supplied
from plait.cli.text import inert, show_json, show_problems, show_warnings
from plait.support.errors import Refused

_IN_PLAIN_WORDS = {
    "read": "read files or data",
    "write": "change files or data",
    "execute": "run commands in a sandbox",
    "network": "reach the internet",
    "host": "run commands with no sandbox",
}


@click.command()
@flags.flow_file
@flags.as_json
@flags.project
@flags.model
@click.option("--deploy", is_flag=True, help="Also report what would keep it from being served.")
@supplied.option
def check(flow: Path, as_json: bool, deploy: bool, tools: tuple[str, ...], **options: Any) -> int:
    """Report a flow's problems, and what it may touch. Nothing runs."""
    from plait.api.functions import by_name
    from plait.api.launch import Report, examine
    from plait.flow.bundle import load_file
    from plait.server.serve.deploy import examine_for_serving

    if deploy and tools:
        raise click.UsageError("A served flow cannot have --tools. Make them a plug-in.")
    given: Any = options
    try:
        bundle = load_file(flow, by_name(supplied.functions(tools)))
        report = (examine_for_serving if deploy else examine)(bundle, given)
    except Refused as refusal:
        if not as_json:
            raise
        report = Report(refusal.problems)
    if as_json:
        show_json(report)
        return 2 if report.errors else 0
    show_problems(report.errors)
    show_warnings(report.warnings)
    if not report.errors:
        ready = f"{inert(str(flow))} is ready to {'serve' if deploy else 'run'}."
        click.echo(f"{click.style('✓', fg='green')} {ready}")
    reached = [(name, graph.node(name)) for graph, name in bundle.graph.reach(bundle.graph.steps)]
    for effect in report.effects:
        names = dict.fromkeys(name for name, node in reached if effect in node.effects())
        asks = "" if effect == "read" else f"; it asks first, unless run with --allow {effect}"
        click.echo(inert(f"It may {_IN_PLAIN_WORDS[effect]} ({', '.join(names)}){asks}."))
    if not report.effects and not report.errors:
        click.echo("It touches no files, commands or websites.")
    return 2 if report.errors else 0
