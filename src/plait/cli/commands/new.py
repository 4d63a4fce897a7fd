import os
import shlex
from pathlib import Path

import click

from plait.support.errors import Problem, Refused, suggest


@click.command()
@click.argument("template", required=False)
@click.argument("path", required=False)
def new(template: str | None, path: str | None) -> None:
    """Start a flow from an example.

    With no TEMPLATE, list them. PATH is the new file, or a folder to put it in.
    """
    from plait.flow.bundle import load_file
    from plait.flow.examples import copy_example, examples

    offered = examples()
    if template is None:
        page = click.HelpFormatter(max_width=110)
        with page.section("Start one with `plait new TEMPLATE`"):
            page.write_dl([(each.template, each.description) for each in offered.values()])
        click.echo(page.getvalue(), nl=False)
        return
    name = template.lower().removesuffix(".yaml").replace("_", "-")
    if name not in offered:
        raise Refused(Problem(f"There is no template '{template}'.", suggest(name, offered)))
    written = copy_example(offered[name], _target(path or ".", name))
    flow = written[0]
    command = ["plait", "run", str(flow)]
    if any(graph.node(id).needs_project for graph, id in load_file(flow).with_setup):
        command += ["--project", str(flow.parent)]
    click.echo(f"Wrote {', '.join(map(str, written))}. Run it with: {shlex.join(command)}")


def _target(path: str, name: str) -> Path:
    from plait.flow.bundle import SUFFIXES

    if path.endswith(("/", os.sep)) or Path(path).is_dir():
        return Path(path, f"{name}.yaml")
    # Under any other ending, the studio and the server would not find it.
    return Path(path if path.lower().endswith(SUFFIXES) else f"{path}.yaml")
