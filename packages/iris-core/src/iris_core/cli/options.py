"""The options that several commands share."""

from pathlib import Path

import click

from ..errors import IrisError
from .gate import FAIL_ON, parse_fail_on


def _fail_on_values(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    try:
        return parse_fail_on(given)
    except IrisError as error:
        raise click.UsageError(str(error)) from None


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
