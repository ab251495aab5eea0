"""Read the TypeScript Iris's `iris.db`, without ever writing to it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..store.errors import StorageError

Row = dict[str, Any]

_ROWS_A_PAGE = 200


class OldTrace(NamedTuple):
    """A trace's row, and those of its spans and evaluations, oldest first."""

    row: Row
    spans: list[Row]
    evaluations: list[Row]


class TypeScriptDatabase:
    """Its rows as they are. Older files lack some columns and tables."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._tables = {row["name"] for row in connection.execute("SELECT name FROM sqlite_master")}

    def __bool__(self) -> bool:
        return "_iris_migrations" in self._tables

    def traces(self) -> Iterator[list[OldTrace]]:
        """Yield the traces, a page at a time."""
        for page in self._pages("traces"):
            ids = [row["trace_id"] for row in page]
            spans, evaluations = self._of("spans", ids), self._of("eval_results", ids)
            yield [OldTrace(r, spans[r["trace_id"]], evaluations[r["trace_id"]]) for r in page]

    def other_evaluations(self) -> Iterator[list[Row]]:
        """Yield the evaluations that are no trace's verdict, a page at a time."""
        orphaned = "trace_id IS NULL OR trace_id NOT IN (SELECT trace_id FROM traces)"
        return self._pages("eval_results", orphaned)

    def runs(self) -> Iterator[list[Row]]:
        """Yield the runs that have a row of their own, a page at a time."""
        return self._pages("runs")

    def _pages(self, table: str, condition: str = "1") -> Iterator[list[Row]]:
        if table in self._tables:
            rows = self._connection.execute(f"SELECT * FROM {table} WHERE {condition}")
            while page := rows.fetchmany(_ROWS_A_PAGE):
                yield [dict(row) for row in page]

    def _of(self, table: str, trace_ids: list[str]) -> dict[str, list[Row]]:
        found = defaultdict(list)
        if table in self._tables:
            places = ", ".join("?" * len(trace_ids))
            query = f"SELECT * FROM {table} WHERE trace_id IN ({places}) ORDER BY rowid"
            for row in self._connection.execute(query, trace_ids):
                found[row["trace_id"]].append(dict(row))
        return found


@contextmanager
def open_typescript_database(path: Path) -> Iterator[TypeScriptDatabase]:
    """Open the file for reading, or raise `StorageError` if it is no such database."""
    if not path.is_file():
        raise StorageError(f"{path}: no such file. Name the TypeScript Iris's iris.db.")
    # With no log beside it nobody has it open, and `immutable` keeps SQLite from making one.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda text: text.decode(errors="replace")
            connection.execute("BEGIN")
            if not (database := TypeScriptDatabase(connection)):
                raise StorageError(f"{path} is not a database of the TypeScript Iris.")
            yield database
    except sqlite3.Error as error:
        raise StorageError(f"{path} cannot be read: {error}") from None


def is_typescript_database(path: Path) -> bool:
    """Whether the file was made by the TypeScript Iris."""
    try:
        with open_typescript_database(path):
            return True
    except (StorageError, OSError):
        return False
