"""Spans that wait to be merged into their trace."""

import json
import uuid
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BindParameter, Connection, bindparam, delete, func, insert, select

from iris_core.model.trace import TraceSpan

from .columns import chunks
from .records import ANY_SIZE, Arrival
from .tables import arriving

_C = arriving.c
_WANTED: BindParameter[Any] = bindparam("wanted", expanding=True)
# Spans that wait are counted as minus their number, so that the index alone tells them apart.
_ARRIVALS = (
    select(
        _C.external_id,
        func.min(_C.trace_id),
        func.coalesce(func.max(_C.spans).filter(_C.spans > 0), 0),
        func.coalesce(-func.sum(_C.spans).filter(_C.spans < 0), 0),
        func.sum(_C.size),
    )
    .where(_C.external_id.in_(_WANTED))
    .group_by(_C.external_id)
)
_INSERT = insert(arriving)


class Arriving:
    """The waiting spans, as one transaction sees them. Traces go by their OTLP ids."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def arrivals(self, external_ids: Sequence[str]) -> dict[str, Arrival]:
        """Describe those of the traces that are known to come in pieces."""
        found = (self._connection.execute(_ARRIVALS, {"wanted": c}) for c in chunks(external_ids))
        return {row[0]: Arrival(row[1], *map(int, row[2:])) for rows in found for row in rows}

    def quiet(self, since: datetime, limit: int) -> list[str]:
        """Return some traces of which nothing has arrived since a time."""
        query = select(_C.external_id).group_by(_C.external_id).limit(limit)
        return list(self._connection.scalars(query.having(func.max(_C.received_at) < since)))

    def count(self) -> int:
        """Count the traces that are still arriving."""
        return self._connection.execute(select(func.count(_C.external_id.distinct()))).scalar_one()

    def pieces(self, external_id: str) -> dict[str, list[TraceSpan]]:
        """Return a trace's waiting spans by the id of their piece, the oldest first."""
        query = select(_C.piece_id, _C.body).where(_C.external_id == external_id)
        return {
            piece_id: [
                TraceSpan.model_validate(s, context=ANY_SIZE) for s in json.loads(body or "[]")
            ]
            for piece_id, body in self._connection.execute(query.order_by(_C.received_at))
        }

    def hold(self, external_id: str, trace_id: str, spans: int, body: str) -> None:
        """Keep the JSON of some spans."""
        self._add(external_id, trace_id, spans=-spans, size=len(body), body=body)

    def expect_more(self, external_id: str, trace_id: str, spans: int, size: int) -> None:
        """Note how much of a trace is stored, and that more may come."""
        self._add(external_id, trace_id, spans=spans, size=size, body=None)

    def remove(self, piece_ids: Sequence[str]) -> None:
        """Forget pieces that have been merged."""
        for some in chunks(piece_ids):
            self._connection.execute(delete(arriving).where(_C.piece_id.in_(some)))

    def forget(self, trace_ids: Collection[str]) -> None:
        """Drop the spans of traces that are being deleted."""
        self._connection.execute(delete(arriving).where(_C.trace_id.in_(trace_ids)))

    def _add(self, external_id: str, trace_id: str, **piece: object) -> None:
        ids = {"piece_id": uuid.uuid4().hex, "external_id": external_id, "trace_id": trace_id}
        self._connection.execute(_INSERT, ids | piece | {"received_at": datetime.now(UTC)})
