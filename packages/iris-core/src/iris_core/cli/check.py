"""`iris check`: judge traces and store nothing."""

import sys
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from .options import config_option, eval_type_option, fail_on_option, format_option
from .terminal import reserved_stdout


def _rate(_: click.Context, __: click.Parameter, given: str | None) -> Fraction | None:
    if given is None:
        return None
    text = given.strip()
    try:
        # Exact, so that 7 of 100 meets 0.07.
        rate = Fraction(str(float(text.removesuffix("%")))) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = None
    if rate is None or not 0 <= rate <= 1:
        raise click.BadParameter(f"{given!r} is not a rate. Write, for instance, 0.95 or 95%.")
    return rate


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--report",
    type=click.Choice(["text", "json", "junit", "github"]),
    default="text",
    help="What to print. The default is text; json is one evaluation a line, in input order.",
)
@fail_on_option
@click.option(
    "--min-pass-rate",
    metavar="RATE",
    callback=_rate,
    help="Exit 1 if fewer traces pass, as in 0.95 or 95%. It replaces the default --fail-on any.",
)
@click.option(
    "--baseline",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Accept the known findings that this file lists for each case.",
)
@click.option("--update-baseline", is_flag=True, help="Write today's findings to that file.")
@format_option
@eval_type_option
@config_option
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 61),  # the most that Windows can wait for
    metavar="N",
    help="How many processes judge. By default one, and one per core once the work proves long.",
)
@click.option(
    "--verbose", "-v", is_flag=True, help="Show the traces that pass, and warnings' evidence."
)
def check(**options: Any) -> None:
    """Judge traces from files, folders or stdin, and store nothing.

    Exits 1 if a verdict matches --fail-on, which is `any` by default. Failing that, exits 2 if a
    record was rejected, a pack is broken or there was no trace at all.
    """
    from .check_run import Request, run_check

    request = Request(**options)
    if request.update_baseline and not request.baseline:
        raise click.UsageError("--update-baseline needs --baseline FILE.")
    if not request.files and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Name a file of traces, or pipe them in. To type one, name `-`.")
    with reserved_stdout() as out:
        exit_code = run_check(request, out)
    sys.exit(exit_code)
