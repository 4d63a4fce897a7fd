"""The node catalogue as help text."""

from itertools import groupby

import click

from plait.flow.describe import NodeType, setting_facts


def show_catalogue(types: list[NodeType]) -> None:
    page = click.HelpFormatter(max_width=110)
    for group, members in groupby(types, lambda each: each.group):
        with page.section(group):
            page.write_dl([(each.type.ljust(12), each.summary) for each in members])
    page.write("\n`plait nodes TYPE` shows a type's settings and ports.")
    click.echo(page.getvalue())


def show_type(node: NodeType) -> None:
    page = click.HelpFormatter(max_width=110)
    page.write_text(f"{node.type}: {node.summary}")
    sections = {
        "Settings": [
            (name, f"{schema.get('description', '')} {_facts(node, name)}".strip())
            for name, schema in node.settings["properties"].items()
        ],
        "Ports in": [(p.name, f"{p.description} [{', '.join(p.accepts)}]") for p in node.inputs],
        "Ports out": [(port.name, f"{port.description} [{port.type}]") for port in node.outputs],
    }
    for title, rows in sections.items():
        if rows:
            with page.section(title):
                page.write_dl(rows)
    click.echo(page.getvalue(), nl=False)


def _facts(node: NodeType, name: str) -> str:
    facts = setting_facts(node, name)
    return f"[{'; '.join(facts)}]" if facts else ""
