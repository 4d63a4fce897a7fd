"""The `plait` command."""

import sys


def main() -> None:
    # Nothing is imported outside this guard, so that Ctrl-C is clean from the first instant.
    try:
        from plait.cli.group import dispatch

        dispatch()
    except KeyboardInterrupt:
        from plait.cli.group import report_unstarted

        report_unstarted(None)
        sys.exit(130)
