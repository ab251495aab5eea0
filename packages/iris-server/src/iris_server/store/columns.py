"""Column types and expressions that behave alike on SQLite and PostgreSQL."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from sqlalchemy import BigInteger, ColumnElement, Connection, Dialect, Integer, Table, Text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.sql.expression import UnaryExpression
from sqlalchemy.sql.operators import custom_op
from sqlalchemy.types import TypeDecorator

T = TypeVar("T")

LOCK_SPACE = int.from_bytes(b"iris")

Serial = BigInteger().with_variant(Integer(), "sqlite")
"""A 64-bit key. SQLite stores rows by it only if it is spelled INTEGER."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_ESCAPED = re.compile("\x01([01])")
_VALUES_A_STATEMENT = 500
_LOCKS = 1024


class AnyText(TypeDecorator[str]):
    """Text that may hold U+0000, which PostgreSQL refuses. U+0001 escapes it and itself."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and escaped(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _ESCAPED.sub(lambda escape: chr(int(escape[1])), value)


class Moment(TypeDecorator[datetime]):
    """A time, as microseconds since 1970 in UTC."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else microseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MICROSECOND


def escaped(text: str) -> str:
    """Return an `AnyText` as it is stored."""
    if text.isprintable():
        return text
    text = text.replace("\x01", "\x011").replace("\x00", "\x010")
    return text.encode(errors="replace").decode()  # a filter can hold a lone surrogate


def microseconds(moment: datetime) -> int:
    """Return a time as it is stored."""
    return (moment - _EPOCH) // _MICROSECOND


def is_sqlite(connection: Connection) -> bool:
    """Whether the database is SQLite, and not PostgreSQL."""
    return connection.dialect.name == "sqlite"


def unindexed(connection: Connection, column: ColumnElement[T]) -> ColumnElement[T]:
    """Keep SQLite, which has no statistics to plan by, from using an index for this column."""
    if not is_sqlite(connection):
        return column
    return UnaryExpression(column, operator=custom_op("+"), type_=column.type)


def upsert(dialect: str, table: Table) -> Any:
    """Return an INSERT that has `on_conflict_do_update`."""
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def scalar(connection: Connection, query: str) -> Any:
    """Return a query's first value, if any. It is for those that every transaction makes."""
    if not is_sqlite(connection):
        return connection.exec_driver_sql(query).scalar()
    driver: Any = connection.connection.driver_connection
    return next((row[0] for row in driver.execute(query).fetchall()), None)


def new_numbers(connection: Connection, count: int, *tables: Table) -> list[Sequence[int]]:
    """Return unused values of each table's `seq`, in order."""
    if is_sqlite(connection):  # which has one writer at a time
        lasts = (scalar(connection, f"SELECT max(seq) FROM {t.name}") or 0 for t in tables)
        return [range(last + 1, last + 1 + count) for last in lasts]
    nexts = ", ".join(f"nextval('{table.name}_numbers')" for table in tables)
    rows = connection.exec_driver_sql(f"SELECT {nexts} FROM generate_series(1, {count:d})")
    return [sorted(numbers) for numbers in zip(*rows, strict=True)]


def lock(connection: Connection, names: Iterable[str]) -> None:
    """Wait until no writer beside this one uses these names, and keep them until the commit."""
    if is_sqlite(connection):
        return
    # A server has room for only some thousand locks, so names share them.
    if keys := sorted({zlib.crc32(name.encode()) % _LOCKS for name in names}):
        locking = f"SELECT pg_advisory_xact_lock({LOCK_SPACE}, k) FROM unnest(ARRAY{keys}) k"
        connection.exec_driver_sql(locking)


def chunks(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Split values into lists that one IN clause can hold."""
    for start in range(0, len(values), _VALUES_A_STATEMENT):
        yield values[start : start + _VALUES_A_STATEMENT]
