import os
import socket
from contextlib import suppress
from pathlib import Path

import click

from plait.cli.text import inert
from plait.support.errors import Problem, Refused

_USUAL_PORT = 7528


@click.command()
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 7528, or any that is free.")
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
def studio(folder: Path, port: int | None, no_open: bool) -> None:
    """Build, run and watch the flows in DIR on a canvas."""
    import asyncio
    import threading
    import webbrowser

    from plait.server.guard import Keys
    from plait.server.studio.app import NOT_BUILT, is_built, serve

    if not is_built():
        raise Refused(NOT_BUILT)
    listener, keys = _listen(port), Keys()
    folder.mkdir(parents=True, exist_ok=True)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"

    def announce() -> None:
        click.echo(inert(f"The studio for {folder.resolve()} is ready. Ctrl-C ends it."), err=True)
        click.echo(f"{address}#token={keys.token}")
        if not no_open:
            # Other users of this machine can read the browser's command line.
            opened = f"{address}#code={keys.issue_code()}"
            threading.Thread(target=webbrowser.open, args=(opened,), daemon=True).start()

    asyncio.run(serve(folder, listener, keys, announce))


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", _USUAL_PORT))
    try:
        return socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        cause = f"Port {port} cannot be used: {os.strerror(error.errno or 0)}."
        raise Refused(Problem(cause, "Choose another, or leave --port out.")) from None
