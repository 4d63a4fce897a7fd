import os
from functools import partial
from pathlib import Path

import click

from plait.cli import flags


@click.command()
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=7529, show_default=True)
@flags.allow
@flags.project
@click.option(
    "--drain",
    type=click.IntRange(0),
    default=25,
    show_default=True,
    metavar="SECONDS",
    help="How long runs get to finish at shutdown. The rest go on at the next start.",
)
def serve(
    folder: Path, host: str, port: int, allow: tuple[str, ...], project: str | None, drain: int
) -> None:
    """Serve each flow in DIR as an API. Prints its address, and logs JSON to standard error."""
    import asyncio

    from plait.api.options import RunOptions
    from plait.server.serve.process import serve

    grants: RunOptions = {"allow": allow, "project": project}
    serving = partial(serve, folder, host, port, grants, drain, click.echo)
    if os.environ.get("PLAIT_TEMPORAL"):
        from plait.cluster import check_environment

        check_environment()
        from plait.cluster.serving import with_workers

        asyncio.run(with_workers(serving))
    else:
        asyncio.run(serving())
