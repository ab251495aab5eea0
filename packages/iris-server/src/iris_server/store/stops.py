"""The calls that the guard objected to. They are masked before they get here."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select

from .columns import upsert
from .queries import StopQuery
from .records import StoredStop
from .tables import stops


class Stops:
    """The stopped calls, as one transaction sees them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, stop: StoredStop) -> bool:
        """Store a stop, and return whether it is new."""
        adding = upsert(self._connection.dialect.name, stops).on_conflict_do_nothing()
        row = {
            "stop_id": stop.stop_id,
            "created_at": stop.created_at,
            "outcome": stop.outcome,
            "agent_name": stop.agent_name,
            "body": stop.model_dump_json(exclude_none=True),
        }
        added = self._connection.execute(adding.values(row).returning(stops.c.stop_id))
        return added.first() is not None

    def page(self, query: StopQuery) -> list[StoredStop]:
        """Return one page, newest first."""
        chosen = [stops.c.outcome == query.outcome] if query.outcome else []
        rows = select(stops.c.body).where(*_filters(query), *chosen)
        rows = rows.order_by(stops.c.created_at.desc()).limit(query.limit).offset(query.offset)
        return list(map(StoredStop.model_validate_json, self._connection.scalars(rows)))

    def counts(self, query: StopQuery) -> dict[str, int]:
        """Count each outcome, under the query's other filters."""
        return self._counted(stops.c.outcome, *_filters(query))

    def agents(self) -> list[str]:
        """Return the agents that have any."""
        return sorted(self._counted(stops.c.agent_name))

    def remove(self, *, before: datetime | None = None, stop_id: str | None = None) -> list[str]:
        """Delete one, those that are older than a time, or all. Returns their ids."""
        older = [stops.c.created_at < before] if before else []
        named = [stops.c.stop_id == stop_id] if stop_id else []
        gone = delete(stops).where(*older, *named).returning(stops.c.stop_id)
        return list(self._connection.scalars(gone))

    def _counted(self, column: Any, *filters: ColumnElement[bool]) -> dict[str, int]:
        rows = self._connection.execute(
            select(column, func.count()).where(*filters).group_by(column)
        )
        return dict(rows.all())


def _filters(query: StopQuery) -> list[ColumnElement[bool]]:
    equal = {stops.c.agent_name: query.agent_name, stops.c.stop_id: query.stop_id}
    return [
        *(column == value for column, value in equal.items() if value is not None),
        *([stops.c.created_at >= query.since] if query.since else []),
        *([stops.c.created_at <= query.until] if query.until else []),
    ]
