"""The node catalogue as help text."""

from itertools import groupby

import click

from plait.flow.describe import NodeType, setting_rows, summary_with_effects


def show_catalogue(types: list[NodeType]) -> None:
    page = click.HelpFormatter(max_width=110)
    for group, members in groupby(types, lambda each: each.group):
        with page.section(group):
            page.write_dl([(each.type.ljust(12), each.summary) for each in members])
    page.write("\n`plait nodes TYPE` shows a type's settings and ports.")
    click.echo(page.getvalue())


def show_type(node: NodeType) -> None:
    page = click.HelpFormatter(max_width=110)
    page.write_text(f"{node.type}: {summary_with_effects(node)}")
    sections = {
        "Settings": [
            (name, f"{meaning} [{values}]".strip() if values else meaning)
            for name, values, meaning in setting_rows(node.settings)
        ],
        "Ports in": [(p.name, f"{p.description} [{', '.join(p.accepts)}]") for p in node.inputs],
        "Ports out": [(port.name, f"{port.description} [{port.type}]") for port in node.outputs],
    }
    for title, rows in sections.items():
        if rows:
            with page.section(title):
                page.write_dl(rows)
    click.echo(page.getvalue(), nl=False)
