"""`iris export`: write out what is stored."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import printable
from iris_core.errors import IrisError

from .database import db_path_option


@click.command()
@click.argument("what", type=click.Choice(["traces", "evaluations"]))
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["jsonl", "csv"]),
    help="By default jsonl, unless --out names a .csv file.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write to this file, which only you can read, in place of stdout.",
)
@config_option
@db_path_option
def export(
    what: str, format_name: str | None, out: Path | None, config: Path | None, db_path: Path | None
) -> None:
    """Write every stored trace or evaluation, one a line. Secrets are not masked.

    `iris ingest` reads exported traces again.
    """
    from ..services import exporting
    from ..services.iris import Iris

    with closing(Iris.load(config, db_path)) as iris:
        if out and out.resolve() == Path(iris.store.place).resolve():
            raise click.UsageError("--out names the database itself.")
        if what == "traces":
            records, columns = exporting.trace_records(iris), exporting.TRACE_COLUMNS
        else:
            records, columns = exporting.evaluation_records(iris), exporting.EVALUATION_COLUMNS
        # The database is read once before any output, so that a fault in it spoils no file.
        records = chain(list(islice(records, 1)), records)
        is_csv = format_name == "csv" or (not format_name and out and out.suffix.lower() == ".csv")
        lines = exporting.csv_lines(records, columns) if is_csv else exporting.json_lines(records)
        if out:
            _save(lines, out)
        else:
            _print(lines)


def _print(lines: Iterable[str]) -> None:
    if sys.stdout.isatty():
        lines = (printable(line.rstrip("\r\n")) + "\n" for line in lines)
    sys.stdout.buffer.writelines(line.encode() for line in lines)
    sys.stdout.buffer.flush()


def _save(lines: Iterable[str], path: Path) -> None:
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if path.is_file():  # It may have been there, and open to others.
                path.chmod(0o600)
            file.writelines(line.encode() for line in lines)
    except OSError as error:
        raise IrisError(f"{path}: cannot write: {error.strerror}") from None
