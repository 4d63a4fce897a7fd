"""Options that several commands share."""

from pathlib import Path

import click

flow_file = click.argument("flow", type=click.Path(path_type=Path))
run_id = click.argument("run")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
as_events = click.option("--events", "as_events", is_flag=True, help="Print a JSON event a line.")
model = click.option("--model", metavar="NAME", help="Use this model for every agent.")
lane = click.option("--lane", metavar="LANE", help="in-process, or relay after `plait login`.")
project = click.option("--project", metavar="DIR", help="The folder that tools may work in.")
timezone = click.option("--timezone", metavar="ZONE", help="Such as Europe/Paris.")
budget = click.option("--budget", type=float, metavar="USD", help="The most the run may cost.")
allow = click.option(
    "--allow",
    metavar="EFFECTS",
    multiple=True,
    help="Grant without asking: write, execute, network, host.",
)
