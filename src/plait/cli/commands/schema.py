import click
import msgspec


@click.command()
def schema() -> None:
    """Print the flow file's JSON Schema, for editors."""
    from plait.flow.describe import flow_schema

    click.echo(msgspec.json.format(msgspec.json.encode(flow_schema())))
