"""Keeps a command alive until its sparks have ended, and says how each did."""

import asyncio
from contextlib import suppress

import click

from plait.cli.wording import brief, dim, mark, spent
from plait.engine.run import Run
from plait.engine.sparks import sparks_here


async def see_sparks_out(started: list[Run] | None = None) -> None:
    """Tells of those `started`, or else of those at work. Cancelling this stops them."""
    if working := sparks_here():
        waiting = f"Waiting for {len(working)} spark{'s' if len(working) > 1 else ''}."
        _tell(dim(f"{waiting} Ctrl-C stops the work."))
    try:
        for spark in started or working:
            result = await spark
            facts = dim(result.status, *spent(result.usage), f"run {spark.id}")
            cause = f"  {click.style(brief(result.error, 200), fg='red')}" if result.error else ""
            task = brief(spark.options.message, 40)
            _tell(f"{mark(result.status)} spark: {task}  {facts}{cause}")
    except asyncio.CancelledError:
        for spark in working:
            spark.stop()
        await asyncio.gather(*working)
        raise


def _tell(line: str) -> None:
    with suppress(OSError):  # Nobody is reading; the sparks still matter.
        click.echo(line, err=True)
