"""The store's health, retention and purging."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Literal

from .errors import StorageError
from .iris import Iris
from .results import Result

if TYPE_CHECKING:
    from ..store.transaction import Transaction

# Few enough that other writers hardly wait.
_ROWS_A_COMMIT = 500


class Migrations(Result):
    """How many migrations the database has had, of those that this release knows."""

    status: Literal["ok", "fail"]
    applied: int
    known: int


class StorageHealth(Result):
    """Whether the database answers and, if not, why."""

    connected: bool
    driver: Literal["sqlite", "postgresql"]
    search: Literal["fts5", "gin"]
    migrations: Migrations
    error: str | None


def storage_health(iris: Iris) -> StorageHealth:
    """Open the database and read from it. A fault is reported, not raised."""
    from ..store.schema import REVISIONS

    try:
        applied, error = iris.store.check(), None
    except StorageError as fault:
        applied, error = 0, str(fault)
    is_shared = iris.server.storage.url is not None
    return StorageHealth(
        connected=error is None,
        driver="postgresql" if is_shared else "sqlite",
        search="gin" if is_shared else "fts5",
        migrations=Migrations(
            status="fail" if error else "ok", applied=applied, known=len(REVISIONS)
        ),
        error=error,
    )


def sweep(iris: Iris) -> int:
    """Delete what is older than `retention.days`, if that is set. Returns how many traces went."""
    days = iris.server.retention.days
    return _delete(iris, datetime.now(UTC) - timedelta(days=days)) if days else 0


def purge(iris: Iris) -> int:
    """Delete every trace, evaluation and stop. Rules, the audit log and the spend ledger stay."""
    return _delete(iris, None)


def _delete(iris: Iris, before: datetime | None) -> int:
    def delete_some(db: Transaction) -> tuple[int, int]:
        trace_ids = db.traces.oldest_ids(before, _ROWS_A_COMMIT)
        db.evaluations.remove_of_traces(trace_ids)
        return db.traces.remove(trace_ids), db.evaluations.remove_untied(before, _ROWS_A_COMMIT)

    def delete_stops(db: Transaction) -> list[str]:
        gone = db.stops.remove(before=before)
        for start in range(0, len(gone), _ROWS_A_COMMIT):
            db.alerts.forget(gone[start : start + _ROWS_A_COMMIT])
        return gone

    rounds = list(iter(lambda: iris.store.write(delete_some), (0, 0)))
    if iris.store.write(delete_stops) or rounds:
        iris.store.scrub()
    return sum(traces for traces, _ in rounds)
