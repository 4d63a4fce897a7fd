import click


@click.command()
def logout() -> None:
    """Sign out of the relay, and forget its key."""
    from plait.models.relay import sign_out

    sign_out()
    click.echo("Signed out.", err=True)
