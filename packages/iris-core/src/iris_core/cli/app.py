"""The group that holds the subcommands, and how a command's errors reach the user."""

import gc
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..errors import IrisError, suggestion
from ..readers.notices import noticing
from ..version import VERSION
from .gate import ExitCode
from .terminal import complain, reserved_stdout

if TYPE_CHECKING:
    from ..plugins.loader import Plugins

# At Python's default, start-up is spent collecting modules and models that all stay alive.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


class PluginGroup(click.Group):
    """Finds subcommands through the `register_commands` hook."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(filter(None, (command.name for command in _plugins(ctx).commands)))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from ..plugins.builtin import register_commands

        # Core's commands load the packs themselves, once their `--config` has said which.
        command = _named(cmd_name, register_commands()) or _named(cmd_name, _plugins(ctx).commands)
        if command is None and not ctx.resilient_parsing:
            for problem in _plugins(ctx).problems:
                complain("warning", problem.message)
            ctx.fail(
                f"No such command '{cmd_name}'. {suggestion(cmd_name, self.list_commands(ctx))}"
            )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with explained_errors(), noticing(partial(_warn, ctx)):
            return super().invoke(ctx)


@click.group(
    cls=PluginGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, message="%(version)s")
def iris() -> None:
    """Find the AI agent runs that went wrong, see the evidence, and stop a bad release."""


@contextmanager
def explained_errors() -> Iterator[None]:
    """End with a message and an exit code, in place of a traceback. 1 is left for a verdict."""
    try:
        yield
    except IrisError as error:
        complain("error", str(error))
        sys.exit(ExitCode.UNUSABLE)
    except BrokenPipeError:
        sys.exit(ExitCode.PIPE_CLOSED)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        complain("error", f"{where}{error.strerror or error}")
        sys.exit(ExitCode.UNUSABLE)
    except KeyboardInterrupt:
        click.echo("\nInterrupted.", err=True)
        sys.exit(ExitCode.INTERRUPTED)


def run(command: click.Command, name: str) -> None:
    """Run a command as the whole process."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    sys.stdout = sys.stdout or io.StringIO()  # None if the shell closed it
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with explained_errors():
            command.main(prog_name=name)
    finally:
        # What is printed at exit, by a plugin or into a closed pipe, stays out of the output.
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        with suppress(OSError):
            os.dup2(2, 1)
        gc.freeze()  # spares the last collection


def _warn(ctx: click.Context, notice: str) -> None:
    from ..judging.masking import mask_text

    complain("warning", mask_text(notice, _plugins(ctx).maskers))


def _named(name: str, commands: Iterable[click.Command]) -> click.Command | None:
    return next((command for command in commands if command.name == name), None)


def _plugins(ctx: click.Context) -> "Plugins":
    from ..plugins.loader import Plugins
    from ..settings.settings import load_settings

    if __name__ not in ctx.meta:
        disabled: tuple[str, ...] = ()
        with suppress(IrisError):  # A command that needs the settings reports their fault.
            disabled = load_settings().eval.disabled_packs
        with reserved_stdout():
            ctx.meta[__name__] = Plugins.installed(disabled)
            _ = ctx.meta[__name__].commands
    plugins: Plugins = ctx.meta[__name__]
    return plugins
