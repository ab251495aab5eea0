"""`iris replay`: what the guard would have stopped."""

import sys
from pathlib import Path

import click

from .options import config_option, format_option
from .terminal import reserved_stdout


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--report",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    help="What to print. json is one line for each trace, in input order.",
)
@format_option
@config_option
def replay(
    files: tuple[str, ...], report: str, format_name: str | None, config: Path | None
) -> None:
    """Show which calls of recorded runs the guard would have stopped.

    Each call is judged on what came before it. Nothing is run or stored. Exits 1 if a call would
    have been stopped, and otherwise 2 if a record was rejected or there was no trace.
    """
    from .replay_run import run_replay

    if not files and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Name a file of traces, or pipe them in.")
    with reserved_stdout() as out:
        exit_code = run_replay(files, out, report == "json", format_name, config)
    sys.exit(exit_code)
