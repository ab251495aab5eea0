"""Add rows to several tables at the least cost: on PostgreSQL, in one statement.

Every write ends here. SQLAlchemy would take longer over these statements than the database does.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache
from operator import itemgetter
from typing import Any

from pydantic_core import to_json
from sqlalchemy import JSON, Connection, LargeBinary, TableClause
from sqlalchemy.dialects.postgresql.base import PGDialect

from .columns import AnyText, Moment, escaped, is_sqlite, microseconds
from .packing import Row

_Convert = Callable[[Any], Any]


class Insert:
    """An INSERT of whole rows. `on_conflict` is SQL that both databases understand."""

    def __init__(self, table: TableClause, on_conflict: str = "") -> None:
        self.table = table
        self._on_conflict = on_conflict
        # Plain strings: SQLAlchemy's subclass would make `to_json` several times as slow.
        self._names = [str(column.name) for column in table.c]
        self._into = f"INSERT INTO {table.name} ({', '.join(self._names)})"
        self._values = itemgetter(*self._names)
        self._converts = [
            (place, convert)
            for place, column in enumerate(table.c)
            if (convert := _CONVERTS.get(type(column.type)))
        ]
        self._binaries = [c.name for c in table.c if isinstance(c.type, LargeBinary)]
        self.for_sqlite = f"{self._into} VALUES ({', '.join('?' * len(table.c))}) {on_conflict}"

    def for_postgresql(self) -> str:
        """Return the statement that reads its rows from what `as_json` makes."""
        kinds = {c.name: c.type.compile(PGDialect()) for c in self.table.c}  # type: ignore[no-untyped-call]
        # A JSON column's value comes as text, and must not be taken for a JSON string.
        sent = (f"{name} {'TEXT' if kind == 'JSON' else kind}" for name, kind in kinds.items())
        cast = (f"{name}::{kind}" for name, kind in kinds.items())
        source = f"json_to_recordset(%s::json) AS sent ({', '.join(sent)})"
        return f"{self._into} SELECT {', '.join(cast)} FROM {source} {self._on_conflict}"

    def stored(self, row: Row) -> list[Any]:
        """Return a row's values as the database holds them."""
        values = list(self._values(row))
        for place, convert in self._converts:
            if values[place] is not None:
                values[place] = convert(values[place])
        return values

    def as_json(self, rows: Sequence[Row]) -> str:
        """Return rows as one parameter."""
        records = [dict(zip(self._names, self.stored(row), strict=True)) for row in rows]
        for name in self._binaries:
            for record in records:
                record[name] = record[name] and f"\\x{record[name].hex()}"
        return to_json(records, inf_nan_mode="strings").decode()


NewRows = tuple[Insert, Sequence[Row]]


def insert_all(connection: Connection, new: Iterable[NewRows]) -> None:
    """Add rows. No `Insert` may depend on what another of them writes."""
    if not (filled := [(insert, rows) for insert, rows in new if rows]):
        return
    if is_sqlite(connection):
        driver: Any = connection.connection.driver_connection
        for insert, rows in filled:
            driver.executemany(insert.for_sqlite, map(insert.stored, rows))
    else:
        statement = _as_one(*(insert for insert, _ in filled))
        connection.exec_driver_sql(statement, tuple(i.as_json(rows) for i, rows in filled))


@cache
def _as_one(*inserts: Insert) -> str:
    parts = (f"part_{n} AS ({insert.for_postgresql()})" for n, insert in enumerate(inserts))
    return f"WITH {', '.join(parts)} SELECT"


def _moment(value: datetime | int) -> int:
    return value if isinstance(value, int) else microseconds(value)


def _json(value: Any) -> str:
    return to_json(value, inf_nan_mode="strings").decode()


_CONVERTS: dict[type, _Convert] = {AnyText: escaped, Moment: _moment, JSON: _json}
