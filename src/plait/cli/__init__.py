"""The `plait` command. Each module in `commands/` is one subcommand, imported only when used."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from plait.cli import commands
from plait.support.errors import PlaitError, Refused, suggest


class _Plait(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            ctx.fail(f"There is no command '{cmd_name}'. {suggest(cmd_name, names)}")
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (PlaitError, OSError) as error:
            from plait.cli.text import show_error

            show_error(error)
            sys.exit(2 if isinstance(error, Refused) else 1)
        except KeyboardInterrupt:
            sys.exit(130)


@click.group(cls=_Plait, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="plait")
def main() -> None:
    """Build, run and test flows of language-model agents."""
