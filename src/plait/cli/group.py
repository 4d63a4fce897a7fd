"""Finds the subcommand, and turns its errors into messages and exit codes."""

import os
import sys
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import click

from plait.cli import commands, outcome_flag
from plait.cli.text import show_error, show_json
from plait.support.errors import PlaitError, Problem, Refused, suggest

_SECTIONS = {
    "Build": "new studio check nodes schema mv",
    "Run": "run chat resume stop approve deny",
    "Debug and test": "runs show replay fork keep test",
    "Set up": "models credentials permissions login logout",
    "What flows remember": "sessions memories revisions",
    "Deploy": "serve accounts worker store",
}


class _Plait(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            nearest = [suggest(cmd_name, names)] if get_close_matches(cmd_name, names) else []
            ctx.fail(" ".join([f"There is no command '{cmd_name}'.", *nearest]))
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            found = {name: self.get_command(ctx, name) for name in names.split()}
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(11), each.get_short_help_str(100)) for name, each in found.items()]
                )


@click.group(
    cls=_Plait, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="plait")
def plait() -> None:
    """Build, run and test flows of language-model agents."""


def dispatch() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    try:
        code: Any = plait.main(prog_name="plait", standalone_mode=False)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        error.show()
        if hint := _message_hint(error):
            click.echo(hint, err=True)
        _report_unstarted(Refused(Problem(error.format_message())))
        code = 2
    except (PlaitError, OSError) as error:
        with suppress(OSError):  # The failure may be that of the output itself.
            show_error(error)
            _report_unstarted(error)
        code = 2 if isinstance(error, Refused) else 1
    sys.exit(code if isinstance(code, int) else 0)


def _message_hint(error: click.ClickException) -> str | None:
    if sys.argv[1:2] != ["run"]:
        return None
    if isinstance(error, click.NoSuchOption):
        return "Put -- before a message that starts with a dash."
    return "Put a message of several words in quotes." if "extra arg" in error.message else None


def _report_unstarted(error: Exception) -> None:
    if flag := outcome_flag():
        from plait.engine.result import Result, unstarted

        end = unstarted(error)
        show_json(Result.of([end]) if flag == "--json" else end)
