"""Trends, neighbours and look-ups. Each reads totals, or a bounded stretch of one index."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, func, select, type_coerce

from .columns import microseconds, unindexed
from .packing import Row
from .periods import Axis, Period
from .tables import evaluations, findings, metadata, traces

_TIMES = {"traces": traces.c.timestamp, "evaluations": evaluations.c.created_at}
_IDS = {"traces": traces.c.trace_id, "evaluations": evaluations.c.evaluation_id}

Listed = Literal["traces", "evaluations"]


class Overview:
    """The whole store, as one transaction sees it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def axis(self, listed: Listed, period: Period) -> Axis:
        """Divide a period. Where it is open, it ends with the first or last thing stored."""
        first, last = (
            self._connection.scalar(select(end(_TIMES[listed]))) for end in (func.min, func.max)
        )
        return period.axis(first, last)

    def last_writes(self) -> list[int]:
        """Return numbers that change whenever a trace or an evaluation is added."""
        ends = (select(func.max(table.c.seq)) for table in (traces, evaluations))
        return [self._connection.scalar(end) or 0 for end in ends]

    def trend(
        self, name: str, axis: Axis, *, by: Sequence[str], where: Mapping[str, Any]
    ) -> list[Row]:
        """Sum a table of totals for each `slot` of the axis, and the dimensions in `by`."""
        table = metadata.tables[name]
        measures = table.info["measures"]
        rows = select(_slot(table.c.bucket, axis), *(table.c[c] for c in (*by, *measures))).where(
            table.c.grain == axis.grain,
            table.c.bucket.between(axis.start, axis.last),
            *(table.c[key] == value for key, value in where.items()),
        )
        return self._summed(rows, ["slot", *by], measures)

    def run_findings(
        self, run_id: str, period: Period, axis: Axis, where: Mapping[str, Any]
    ) -> list[Row]:
        """Count one run's findings, which no totals cover, by `slot` and all their dimensions."""
        by = metadata.tables["finding_totals"].info["dimensions"]
        rows = select(_slot(findings.c.timestamp, axis), *(findings.c[c] for c in by)).where(
            findings.c.run_id == run_id,
            *(unindexed(self._connection, findings.c[k]) == value for k, value in where.items()),
        )
        if period.since:
            rows = rows.where(findings.c.timestamp >= period.since)
        if period.until:
            rows = rows.where(findings.c.timestamp <= period.until)
        found = rows.subquery()
        counted = select(*found.c, func.count().label("findings")).group_by(*found.c)
        return [row._asdict() for row in self._connection.execute(counted)]

    def turns_after(self, session_id: str, trace_id: str, limit: int) -> list[str]:
        """Return the next turns of a session, oldest first."""
        own = select(traces.c.timestamp, traces.c.seq).where(traces.c.trace_id == trace_id)
        moment, seq = self._connection.execute(own).one()
        query = (
            select(traces.c.trace_id)
            .where(traces.c.session_id == session_id, traces.c.timestamp >= moment)
            .where((traces.c.timestamp > moment) | (traces.c.seq > seq))
            .order_by(traces.c.timestamp, traces.c.seq)
        )
        return list(self._connection.scalars(query.limit(limit)))

    def ids_starting(self, listed: Listed, prefix: str, limit: int) -> list[str]:
        """Return some ids that begin with `prefix`."""
        column = _IDS[listed]
        following = select(column).where(column >= prefix).order_by(column).limit(limit)
        return [found for found in self._connection.scalars(following) if found.startswith(prefix)]

    def _summed(self, rows: Select[Any], by: Sequence[str], measures: Sequence[str]) -> list[Row]:
        found = rows.subquery()
        groups = [found.c[column] for column in by]
        query = select(*groups, *(func.sum(found.c[m]).label(m) for m in measures))
        return [row._asdict() for row in self._connection.execute(query.group_by(*groups))]


def _slot(column: ColumnElement[datetime], axis: Axis) -> ColumnElement[int]:
    elapsed = type_coerce(column, BigInteger) - microseconds(axis.start)
    return (elapsed // type_coerce(axis.step * 1_000_000, BigInteger)).label("slot")
