"""`iris save-case`: turn a stored trace into a case of a suite."""

from contextlib import closing
from pathlib import Path

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import complain

from .database import db_path_option


@click.command("save-case")
@click.argument("trace_id")
@click.option(
    "--to",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="SUITE",
    help="Add it to this YAML or JSONL file, in place of printing it.",
)
@click.option("--key", metavar="NAME", help="Its case_key.")
@config_option
@db_path_option
def save_case(
    trace_id: str, to: Path | None, key: str | None, config: Path | None, db_path: Path | None
) -> None:
    """Write a stored trace as a case for `iris test`, with its secrets masked."""
    from iris_core.suites.saving import add_to_suite, as_yaml

    from ..services.iris import Iris
    from ..services.saving_cases import case_of

    with closing(Iris.load(config, db_path)) as iris:
        case = case_of(iris, trace_id, key)
    if to is None:
        click.echo(as_yaml(case), nl=False)
        return
    add_to_suite(to, case, iris.settings.limits)
    complain("note", f"Added {case['case_key']} to {to}. Now say there what should happen.")
