"""Sums that are kept as rows are written, so that no count has to scan them.

Each is kept by the minute or hour, by the day and for all time. A stretch of time is then covered
by a few coarse buckets, with finer ones at its ends.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Table,
    bindparam,
    delete,
    func,
    select,
    type_coerce,
    union_all,
)

from . import tables
from .columns import microseconds
from .inserts import Insert, NewRows, insert_all
from .packing import Row

ALL_TIME, DAY, HOUR, MINUTE = 0, 86_400, 3_600, 60
_GRAINS = {
    "trace_totals": (DAY, HOUR, MINUTE),
    "evaluation_totals": (DAY, HOUR, MINUTE),
    "usage_totals": (DAY, HOUR),
    "finding_totals": (DAY, HOUR),
    "firing_totals": (DAY, HOUR),
    "run_totals": (),
}
_SECOND = 1_000_000
# Beyond the years 1 to 9999, and a whole number of days, so that an open end has no ragged edge.
_NEVER = 4_000_000 * DAY * _SECOND


class _Stretch(NamedTuple):
    """Microseconds `start` up to `end`, in buckets of `grain`. None is less than any bucket."""

    grain: int | None
    start: int
    end: int


class Totals:
    """The totals, as one transaction sees and changes them. Tables go by their names."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._pending: dict[str, dict[tuple[Any, ...], list[float]]] = defaultdict(dict)

    def add(self, name: str, row: Row, moment: datetime | None, sign: int, **amounts: Any) -> None:
        """Count a row in, or with `sign` -1 out. The row holds the table's dimensions."""
        info = _table(name).info
        dimensions = tuple(row.get(dimension) for dimension in info["dimensions"])
        step = _GRAINS[name][-1] * _SECOND if moment else 1
        start = microseconds(moment) // step * step if moment else 0
        sums = self._pending[name].setdefault((start, dimensions), [0.0] * len(info["measures"]))
        for index, measure in enumerate(info["measures"]):
            sums[index] += sign * (amounts.get(measure) or 0)

    def flush(self, *beside: NewRows) -> None:
        """Write what was added. A bucket that has become empty goes, and its names with it."""
        # Writers that take rows in one order cannot wait for each other in a circle.
        buckets = {name: _buckets(name, self._pending.pop(name)) for name in sorted(self._pending)}
        added = ((_adding(name), rows) for name, rows in buckets.items())
        insert_all(self._connection, [*added, *beside])
        for name, rows in buckets.items():
            counter = _table(name).info["measures"][0]
            if shrunk := [row for row in rows if row[counter] <= 0]:
                self._connection.execute(_pruning(name), shrunk)

    def sums(
        self,
        name: str,
        *,
        by: Sequence[str] = (),
        where: Mapping[str, Any] | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        every: int | None = None,
    ) -> list[Row]:
        """Sum a table's measures for each combination of the dimensions in `by`.

        With `every`, a grain, there is a row for each `bucket` too. The stretch from `since` to
        `until` is widened to whole buckets of that grain, or else of the table's finest.
        """
        grains = (every,) if every else _GRAINS[name]
        stretches = [_Stretch(ALL_TIME, 0, 1)]
        if since or until or every:
            step, (start, end) = grains[-1] * _SECOND, _bounds(since, until)
            stretches = list(_cover(start // step * step, -(-end // step) * step, grains))
        return self._summed(name, stretches, [*by, *(["bucket"] if every else [])], where or {})

    def count(
        self,
        name: str,
        counted: ColumnElement[datetime],
        where: Mapping[str, Any],
        since: datetime | None,
        until: datetime | None,
        *summed: ColumnElement[bool],
    ) -> int:
        """Count exactly. The table sums up the rows with the time `counted` that are `summed`."""
        stretches = [_Stretch(ALL_TIME, 0, 1)]
        if since or until:
            stretches = list(_cover(*_bounds(since, until), _GRAINS[name]))
        whole = self._summed(name, [s for s in stretches if s.grain is not None], (), where)
        total = sum(round(row[_table(name).info["measures"][0]]) for row in whole)
        for edge in (stretch for stretch in stretches if stretch.grain is None):
            conditions = [counted.table.c[key] == value for key, value in where.items()]
            query = select(func.count()).where(_within(counted, edge), *conditions, *summed)
            total += self._connection.execute(query).scalar_one()
        return total

    def _summed(
        self, name: str, stretches: Sequence[_Stretch], by: Sequence[str], where: Mapping[str, Any]
    ) -> list[Row]:
        if not stretches:
            return []
        table = _table(name)
        measures = table.info["measures"]
        wanted = select(*(table.c[column] for column in (*by, *measures))).where(
            *(table.c[key] == value for key, value in where.items())
        )
        parts = [
            wanted.where(table.c.grain == stretch.grain, _within(table.c.bucket, stretch))
            for stretch in stretches
        ]
        rows = union_all(*parts).subquery()
        groups = [rows.c[column] for column in by]
        query = select(*groups, *(func.sum(rows.c[m]).label(m) for m in measures))
        found = self._connection.execute(query.group_by(*groups).order_by(*groups)).mappings()
        return [dict(row) for row in found if row[measures[0]]]


def _table(name: str) -> Table:
    return tables.metadata.tables[name]


def _bounds(since: datetime | None, until: datetime | None) -> tuple[int, int]:
    return microseconds(since) if since else -_NEVER, microseconds(until) + 1 if until else _NEVER


def _cover(start: int, end: int, grains: Sequence[int]) -> Iterator[_Stretch]:
    if start >= end:
        return
    if not grains:
        yield _Stretch(None, start, end)
        return
    step = grains[0] * _SECOND
    first, last = -(-start // step) * step, end // step * step
    if first >= last:
        yield from _cover(start, end, grains[1:])
        return
    yield from _cover(start, first, grains[1:])
    yield _Stretch(grains[0], first, last)
    yield from _cover(last, end, grains[1:])


def _within(column: ColumnElement[datetime], stretch: _Stretch) -> ColumnElement[bool]:
    return type_coerce(column, BigInteger).between(stretch.start, stretch.end - 1)


def _buckets(name: str, changes: Mapping[tuple[Any, ...], list[float]]) -> list[Row]:
    info = _table(name).info
    rows: dict[tuple[Any, ...], Row] = {}
    for (start, dimensions), sums in changes.items():
        key = _hashed(dimensions)
        for grain in (ALL_TIME, *_GRAINS[name]):
            bucket = start - start % (grain * _SECOND) if grain else 0
            if row := rows.get((grain, bucket, key)):
                for measure, amount in zip(info["measures"], sums, strict=True):
                    row[measure] += amount
                continue
            row = rows[grain, bucket, key] = {"grain": grain, "bucket": bucket, "key": key}
            row.update(zip(info["dimensions"], dimensions, strict=True))
            row.update(zip(info["measures"], sums, strict=True))
    return [rows[key] for key in sorted(rows)]


@lru_cache(maxsize=4096)
def _hashed(dimensions: tuple[Any, ...]) -> int:
    return int.from_bytes(hashlib.sha256(ascii(dimensions).encode()).digest()[:8], signed=True)


@cache
def _adding(name: str) -> Insert:
    table = _table(name)
    added = ", ".join(f"{m} = {name}.{m} + excluded.{m}" for m in table.info["measures"])
    return Insert(table, f"ON CONFLICT (grain, bucket, key) DO UPDATE SET {added}")


@cache
def _pruning(name: str) -> Any:
    table = _table(name)
    return delete(table).where(
        table.c.grain == bindparam("grain"),
        table.c.bucket == bindparam("bucket", type_=BigInteger),
        table.c.key == bindparam("key"),
        table.c[table.info["measures"][0]] <= 0,
    )
