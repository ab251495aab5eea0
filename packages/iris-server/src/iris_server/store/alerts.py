"""The queue of alerts, and what is remembered of each agent's rates."""

import uuid
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, func, insert, select, update

from .columns import lock, upsert
from .records import Queued
from .tables import alerts, watches

_DONE = {"due_at": None, "trace_id": None, "body": ""}


class Alerts:
    """The queue, as one transaction sees it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def lock(self) -> None:
        """Keep other servers from queueing until this commit."""
        lock(self._connection, ["alerts"])

    def add(
        self, kind: str, trace_id: str, body: str, count: int, due: datetime, pause: timedelta
    ) -> None:
        """Queue an alert `pause` after the last of its kind, or count it into one that waits."""
        own = alerts.c.kind == kind
        newest = select(alerts).where(own).order_by(alerts.c.first_due_at.desc()).limit(1)
        last = self._connection.execute(newest).first()
        if last and last.due_at and not last.attempts:
            self._change(last.alert_id, count=alerts.c.count + count)
            return
        due = max(due, last.first_due_at + pause) if last else due
        self._connection.execute(delete(alerts).where(own, alerts.c.due_at.is_(None)))
        row = {"alert_id": f"msg_{uuid.uuid4().hex}", "kind": kind, "trace_id": trace_id}
        rest = {"body": body, "count": count, "attempts": 0, "first_due_at": due, "due_at": due}
        self._connection.execute(insert(alerts), row | rest)

    def waiting(self, due_by: datetime | None = None) -> int:
        """Count the alerts that are not done with, or those that are due by a time."""
        is_waiting = alerts.c.due_at <= due_by if due_by else alerts.c.due_at.is_not(None)
        return self._connection.execute(select(func.count()).where(is_waiting)).scalar_one()

    def claim(self, now: datetime, until: datetime) -> Queued | None:
        """Take the next alert that is due. If nothing more is heard, it is due again `until`."""
        query = select(alerts).where(alerts.c.due_at <= now).order_by(alerts.c.due_at).limit(1)
        if (row := self._connection.execute(query).mappings().first()) is None:
            return None
        attempts = row["attempts"] + 1
        self._change(row["alert_id"], attempts=attempts, due_at=until)
        return Queued(row["alert_id"], row["body"], row["count"], attempts, row["first_due_at"])

    def finish(self, alert_id: str) -> None:
        """Forget an alert's text, once it is delivered or given up."""
        self._change(alert_id, **_DONE)

    def retry(self, alert_id: str, due: datetime, *, holds_all: bool) -> None:
        """Try again later. With `holds_all`, no other alert goes before then either."""
        waiting = update(alerts).values(due_at=due).where(alerts.c.due_at.is_not(None))
        self._connection.execute(waiting.where(alerts.c.alert_id == alert_id))
        if holds_all:
            self._connection.execute(waiting.where(alerts.c.due_at < due))

    def forget(self, trace_ids: Collection[str]) -> None:
        """Drop the alerts that quote traces which are being deleted."""
        self._connection.execute(delete(alerts).where(alerts.c.trace_id.in_(trace_ids)))

    def watches(self, agents: Collection[str]) -> dict[str, str]:
        """Return what was saved under these keys."""
        query = select(watches).where(watches.c.agent.in_(agents))
        return {row.agent: row.state for row in self._connection.execute(query)}

    def save_watches(self, states: Mapping[str, str]) -> None:
        """Save each agent's state."""
        adding = upsert(self._connection.dialect.name, watches)
        saving = adding.on_conflict_do_update(
            index_elements=["agent"], set_={"state": adding.excluded.state}
        )
        self._connection.execute(saving, [{"agent": a, "state": s} for a, s in states.items()])

    def _change(self, alert_id: str, **values: object) -> None:
        self._connection.execute(update(alerts).where(alerts.c.alert_id == alert_id).values(values))
