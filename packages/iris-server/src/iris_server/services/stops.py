"""Keep and list the calls that the guard objected to. No failure or pass rate counts them."""

from __future__ import annotations

import uuid
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from iris_core.guard.decision import Decision, Stop
from iris_core.judging.masking import mask_text
from iris_core.rules.ruleset import digest

from ..alerts.queueing import queue_stop_alert
from ..store.queries import StopOutcome, StopQuery
from ..store.records import StoredStop
from .audit import record_change
from .errors import NotFoundError
from .iris import Iris

if TYPE_CHECKING:
    from ..store.transaction import Transaction

_LONGEST_NAME = 200


class StopList(NamedTuple):
    """A page of stops, how many there are of each outcome, and the agents that have any."""

    stops: list[StoredStop]
    counts: dict[str, int]
    agents: list[str]


def record_stop(iris: Iris, stop: Stop) -> None:
    """Store a stop, and queue its alert. One with a call's id is stored once."""

    def masked(name: str) -> str:
        return mask_text(name, iris.evaluator.maskers)[:_LONGEST_NAME]

    stored = StoredStop(
        stop_id=digest(stop) if stop.call_id else uuid.uuid4().hex[:16],
        created_at=datetime.now(UTC),
        outcome=_outcome(stop.decision),
        decision=stop.decision,
        agent_name=masked(stop.agent_name),
        session_id=stop.session_id and masked(stop.session_id),
        door=stop.door,
    )

    def add(db: Transaction) -> None:
        if db.stops.add(stored) and stored.outcome in ("denied", "held"):
            queue_stop_alert(iris, db, stored)

    iris.store.write(add)


def list_stops(iris: Iris, query: StopQuery) -> StopList:
    """List stops, newest first."""
    with iris.store.reading() as db:
        return StopList(db.stops.page(query), db.stops.counts(query), db.stops.agents())


def delete_stop(iris: Iris, stop_id: str) -> None:
    """Delete a stop, and any alert about it that still waits."""

    def remove(db: Transaction) -> list[str]:
        db.alerts.forget(gone := db.stops.remove(stop_id=stop_id))
        return gone

    if not stop_id or not iris.store.write(remove):
        raise NotFoundError("There is no such stopped call.")
    iris.store.scrub()
    record_change(iris, "stop.delete", stopId=stop_id)


def _outcome(decision: Decision) -> StopOutcome:
    if decision.would == "allow":
        return "reported"
    if decision.watched:
        return "watched"
    return "denied" if decision.would == "deny" else "held"
