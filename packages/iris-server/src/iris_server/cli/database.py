"""The option of the commands that use the store."""

from pathlib import Path

import click

db_path_option = click.option(
    "--db-path", type=click.Path(path_type=Path), metavar="FILE", help="The SQLite file to use."
)
