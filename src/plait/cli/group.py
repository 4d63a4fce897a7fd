"""Finds the subcommand, and turns its errors into messages and exit codes."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from plait.cli import commands
from plait.cli.text import show_error, show_json
from plait.support.errors import PlaitError, Problem, Refused, suggest

# With --json these print one result, whatever the outcome.
_DRIVE_A_RUN = {"run", "resume", "approve", "deny", "replay", "fork"}


class _Plait(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            ctx.fail(f"There is no command '{cmd_name}'. {suggest(cmd_name, names)}")
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_Plait, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="plait")
def plait() -> None:
    """Build, run and test flows of language-model agents."""


def dispatch() -> None:
    try:
        code: Any = plait.main(prog_name="plait", standalone_mode=False)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        error.show()
        report_unstarted(Refused(Problem(error.format_message())))
        code = 2
    except (PlaitError, OSError) as error:
        show_error(error)
        report_unstarted(error)
        code = 2 if isinstance(error, Refused) else 1
    sys.exit(code if isinstance(code, int) else 0)


def report_unstarted(error: Exception | None) -> None:
    """For --json and --events, the outcome of a run that an error or Ctrl-C kept from starting."""
    words = sys.argv[1:]
    if not (words and words[0] in _DRIVE_A_RUN and {"--json", "--events"} & set(words)):
        return
    from plait.engine.result import Result, unstarted

    end = unstarted(error)
    show_json(Result.of([end]) if "--json" in words else end)
