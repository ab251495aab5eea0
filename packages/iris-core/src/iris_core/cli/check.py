"""`iris check`: judge traces and store nothing."""

import sys
from pathlib import Path
from typing import Any

import click

from .options import format_option, gate_options, verbose_option
from .terminal import reserved_stdout


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--suite",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Apply this suite's expectations. A case with no run fails the gate.",
)
@gate_options
@format_option
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 61),  # the most that Windows can wait for
    metavar="N",
    help="How many processes judge. By default one, and one per core once the work proves long.",
)
@verbose_option
def check(**options: Any) -> None:
    """Judge traces from files, folders or stdin, and store nothing.

    Exits 1 if a verdict matches --fail-on, which is `any` by default. Failing that, exits 2 if a
    record was rejected, a pack is broken or there was no trace at all.
    """
    from .check_run import Request, run_check

    request = Request(**options)
    if not request.files and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Name a file of traces, or pipe them in. To type one, name `-`.")
    with reserved_stdout() as out:
        exit_code = run_check(request, out)
    sys.exit(exit_code)
