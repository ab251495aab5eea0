"""`iris backup` and `iris restore`."""

from contextlib import closing
from pathlib import Path

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import printable

from .database import db_path_option

_file_argument = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.command()
@_file_argument
@config_option
@db_path_option
def backup(file: Path, config: Path | None, db_path: Path | None) -> None:
    """Write the database, deployed rules and audit log to one new file. Iris may be running."""
    from ..services.backups import back_up
    from ..services.iris import Iris

    with closing(Iris.load(config, db_path)) as iris:
        back_up(iris, file)
    click.echo(printable(f"Wrote {file}. Secrets in it are not masked."))


@click.command()
@_file_argument
@config_option
@db_path_option
def restore(file: Path, config: Path | None, db_path: Path | None) -> None:
    """Check a backup and put it in place. Stop Iris first. What it replaces is kept."""
    from ..services import backups
    from ..services.iris import Iris

    with closing(Iris.load(config, db_path)) as iris:
        kept = backups.restore(iris, file)
    click.echo(
        printable(f"Restored {file}." + (f" What it replaced is in {kept}." if kept else ""))
    )
