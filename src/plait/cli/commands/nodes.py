import click

from plait.cli import flags
from plait.cli.text import show_json
from plait.support.errors import Problem, Refused, suggest


@click.command()
@click.argument("node_type", metavar="[TYPE]", required=False)
@flags.as_json
def nodes(node_type: str | None, as_json: bool) -> None:
    """List the node types, or one type's settings and ports."""
    from plait.cli.reference import show_catalogue, show_type
    from plait.flow.describe import node_types

    types = {each.type: each for each in node_types()}
    if node_type is None:
        (show_json if as_json else show_catalogue)(list(types.values()))
    elif node_type.lower() in types:
        (show_json if as_json else show_type)(types[node_type.lower()])
    else:
        raise Refused(Problem(f"There is no node type '{node_type}'.", suggest(node_type, types)))
