"""The `earmark` command: every module of `commands`, then Django's own."""

import atexit
import gc
import pkgutil
import signal
import sys
from importlib import import_module
from typing import Any

import click
lazy from django.core.management import execute_from_command_line

from earmark.base import EarmarkError
from earmark.cli import commands
from earmark.db.locks import is_locked

DJANGO_COMMANDS = {"check", "dbshell", "makemigrations", "migrate", "shell", "showmigrations"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (EarmarkError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            if not is_locked(error):
                raise
            held = "Another process holds the database. Is a command suspended?"
            raise click.ClickException(held) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="earmark")
def earmark() -> None:
    """Run studies of how people annotate sound. Data lives in EARMARK_HOME (~/.earmark)."""


def main() -> None:
    # Most objects are modules' own and live to the end, so looking for garbage among them is a
    # fifth of a short command: at Python's usual pace, and once more on the way out.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # Stopping as Ctrl-C does lets a command remove what it has half written.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    if sys.argv[1:] and sys.argv[1] in DJANGO_COMMANDS:
        execute_from_command_line()
    else:
        earmark(prog_name="earmark")
