"""What went wrong, across traces, and what people made of it."""

from collections.abc import Sequence

from ..store.queries import FindingQuery, Triage
from ..store.records import StoredFinding
from .iris import Iris


def find_findings(iris: Iris, query: FindingQuery) -> list[StoredFinding]:
    """Return findings, the worst first and then the newest. Their messages are masked."""
    with iris.store.reading() as db:
        return db.findings.find(query)


def findings_of(iris: Iris, trace_id: str) -> list[StoredFinding]:
    """Return the findings that a trace's verdict rests on, the worst first."""
    with iris.store.reading() as db:
        return db.findings.of_traces([trace_id])


def mark_findings(iris: Iris, finding_ids: Sequence[str], status: Triage) -> list[str]:
    """Mark findings, and return those that still exist. No verdict changes."""
    return iris.store.write(lambda db: [i for i in finding_ids if db.findings.mark(i, status)])
