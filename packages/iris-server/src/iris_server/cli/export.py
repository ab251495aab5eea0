"""`iris export`: write out what is stored."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from iris_core.cli.options import config_option
from iris_core.cli.terminal import printable
from iris_core.errors import IrisError

from .database import db_path_option

if TYPE_CHECKING:
    from ..store.queries import TraceQuery


@click.command()
@click.argument("what", type=click.Choice(["traces", "evaluations", "labels"]))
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
@click.option("--masked", is_flag=True, help="Mask the traces' secrets, as the dashboard does.")
@click.option("--search", "q", metavar="WORDS", help="Only traces that hold these words.")
@click.option("--agent", "agent_name", metavar="NAME", help="Only this agent's.")
@click.option("--verdict", type=click.Choice(["pass", "fail", "unknown"]), help="Only these.")
@click.option("--rule", metavar="NAME", help="Only those that this rule fired on.")
@click.option("--run", metavar="NAME", help="Only this run's.")
@click.option("--session", metavar="ID", help="Only this session's.")
@click.option("--case", "case_key", metavar="KEY", help="Only this case's.")
@click.option("--since", metavar="TIME", help="From this ISO time or date.")
@click.option("--until", metavar="TIME", help="Up to this one.")
@config_option
@db_path_option
def export(
    what: str,
    format_name: str | None,
    out: Path | None,
    masked: bool,
    config: Path | None,
    db_path: Path | None,
    **filters: str | None,
) -> None:
    """Write stored traces, evaluations, or marks as labelled cases, one a line.

    Secrets are not masked unless you ask. `iris ingest` reads exported traces again, and
    `iris proof` the labels.
    """
    from ..services import exporting
    from ..services.browsing import matching_traces
    from ..services.iris import Iris

    is_csv = format_name == "csv" or (not format_name and out and out.suffix.lower() == ".csv")
    filters = {name: value for name, value in filters.items() if value is not None}
    if (masked and what != "traces") or (is_csv and what == "labels"):
        raise click.UsageError("--masked is for traces, and labels are written as JSONL.")
    if filters and what == "evaluations":
        raise click.UsageError("The filters are for traces and labels.")
    query = _query(filters)
    with closing(Iris.load(config, db_path)) as iris:
        if out and out.resolve() == Path(iris.store.place).resolve():
            raise click.UsageError("--out names the database itself.")
        columns = exporting.TRACE_COLUMNS if what == "traces" else exporting.EVALUATION_COLUMNS
        if what == "evaluations":
            records = exporting.evaluation_records(iris)
        elif what == "labels":
            records = exporting.labelled_cases(iris, query)
        elif masked:
            records = exporting.masked_records(iris, matching_traces(iris, query))
        elif filters:
            records = map(exporting.trace_record, matching_traces(iris, query))
        else:
            records = exporting.trace_records(iris)
        # The database is read once before any output, so that a fault in it spoils no file.
        records = chain(list(islice(records, 1)), records)
        lines = exporting.csv_lines(records, columns) if is_csv else exporting.json_lines(records)
        if out:
            _save(lines, out)
        else:
            _print(lines)


def _query(filters: dict[str, str | None]) -> "TraceQuery":
    from pydantic import ValidationError

    from iris_core.model.validation import explain

    from ..store.queries import TraceQuery

    try:
        return TraceQuery.model_validate(filters | {"sort_by": "timestamp", "sort_order": "asc"})
    except ValidationError as error:
        raise click.UsageError(explain(error, TraceQuery)) from None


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
