import click


@click.command()
@click.option(
    "--runs",
    type=click.IntRange(1, 100_000),
    default=500,
    show_default=True,
    help="How many runs it drives at once.",
)
@click.option(
    "--drain",
    type=click.IntRange(0, 86_400),
    default=25,
    show_default=True,
    metavar="SECONDS",
    help="How long runs get to finish at shutdown. The rest go to other workers.",
)
def worker(runs: int, drain: int) -> None:
    """Drive the runs that servers accept. Needs PLAIT_DATABASE_URL and PLAIT_TEMPORAL."""
    import asyncio

    from plait.cluster import check_environment

    check_environment()
    from plait.cluster.worker import work

    asyncio.run(work(runs, drain))
