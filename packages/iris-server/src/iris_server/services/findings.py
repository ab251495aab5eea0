"""What went wrong, across traces, and what people made of it."""

from ..store.queries import FindingQuery, Triage
from ..store.records import StoredFinding
from .errors import UnknownTraceError
from .iris import Iris


def find_findings(iris: Iris, query: FindingQuery) -> list[StoredFinding]:
    """Return findings, the worst first and then the newest. Their messages are masked."""
    with iris.store.reading() as db:
        return db.findings.find(query)


def triage(iris: Iris, trace_id: str, status: Triage) -> None:
    """Mark a trace's failure as resolved or a false alarm, or open it again. Its verdict stays."""
    if not iris.store.write(lambda db: db.findings.triage(trace_id, status)):
        raise UnknownTraceError
