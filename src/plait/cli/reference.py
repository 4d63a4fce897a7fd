"""The node catalogue as help text."""

from itertools import groupby

import click
import msgspec

from plait.flow.describe import NodeType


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
            (name, f"{schema.get('description', '')} {_default(node, name)}".strip())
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


def _default(node: NodeType, name: str) -> str:
    if name in node.settings.get("required", ()):
        return "[required]"
    schema = node.settings["properties"][name]
    choices = [c for option in schema.get("anyOf", [schema]) for c in option.get("enum", ())]
    facts = [" | ".join(choices)] if choices else []
    if schema.get("default") not in (None, "", [], {}):
        facts.append(f"default: {msgspec.json.encode(schema['default']).decode()}")
    return f"[{'; '.join(facts)}]" if facts else ""
