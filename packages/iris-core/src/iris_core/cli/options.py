"""The options that several commands share."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from ..errors import IrisError
from .gate import FAIL_ON, parse_fail_on


def _fail_on_values(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    try:
        return parse_fail_on(given)
    except IrisError as error:
        raise click.UsageError(str(error)) from None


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


fail_on_option = click.option(
    "--fail-on",
    multiple=True,
    metavar="WHAT",
    callback=_fail_on_values,
    help=f"Exit 1 if a verdict matches: {', '.join(FAIL_ON)}. Repeat it, or use commas.",
)
format_option = click.option(
    "--from",
    "format_name",
    metavar="FORMAT",
    help="Read the input as this format, in place of detecting it. `iris plugins` lists them.",
)
eval_type_option = click.option(
    "--eval-type", metavar="CATEGORY", help="Run only this category of rules, such as safety."
)
config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Settings to use: a .toml replaces the project file, any other the home config.json.",
)
verbose_option = click.option(
    "--verbose", "-v", is_flag=True, help="Show the traces that pass, and warnings' evidence."
)
_GATE_OPTIONS = (
    click.option(
        "--report",
        type=click.Choice(["text", "json", "junit", "github"], case_sensitive=False),
        default="text",
        help="What to print. The default is text; json is one evaluation a line, in input order.",
    ),
    fail_on_option,
    click.option(
        "--min-pass-rate",
        metavar="RATE",
        callback=_rate,
        help="Exit 1 if fewer traces pass, as in 0.95 or 95%. It replaces the default "
        "--fail-on any.",
    ),
    click.option(
        "--baseline",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        help="Accept the known findings that this file lists for each case.",
    ),
    click.option("--update-baseline", is_flag=True, help="Write today's findings to that file."),
    eval_type_option,
    config_option,
)


def gate_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that `iris check` and `iris test` share."""
    for option in reversed(_GATE_OPTIONS):
        command = option(command)
    return command
