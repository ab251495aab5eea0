"""`iris import`: bring over a TypeScript Iris database."""

import sys
from contextlib import closing
from pathlib import Path

import click

from iris_core.cli.gate import ExitCode
from iris_core.cli.options import config_option
from iris_core.cli.progress import Progress
from iris_core.cli.terminal import complain, counted

from ..cli.database import db_path_option


@click.command("import")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@config_option
@db_path_option
def import_(file: Path | None, config: Path | None, db_path: Path | None) -> None:
    """Copy a TypeScript Iris database, by default iris.db in the Iris home.

    A custom-rules.json has its rules deployed. The file is not changed, and a second run copies
    only what is new.
    """
    from ..services.iris import Iris
    from ..services.rules import import_rules
    from .importing import import_database

    if file and file.suffix.lower() == ".json":
        with closing(Iris.load(config, db_path)) as iris:
            click.echo(f"Deployed {counted(import_rules(iris, file), 'rule')}.")
        return

    with closing(Iris.load(config, db_path)) as iris, Progress("Read") as progress:
        done = import_database(iris, file or iris.home / "iris.db", progress.advance)
    for rejection in done.rejections:
        complain("error", rejection)
    click.echo(
        f"Imported {counted(done.traces, 'trace')} and {counted(done.evaluations, 'evaluation')}. "
        f"Already there: {done.known:,}. Unreadable: {len(done.rejections):,}."
    )
    if done.rejections:
        sys.exit(ExitCode.UNUSABLE)
