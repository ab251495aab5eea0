"""The findings of traces' current evaluations, and what people made of them."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from iris_core.model.vocabulary import Severity

from .columns import unindexed
from .packing import Row
from .queries import FindingQuery, Triage
from .records import StoredFinding
from .tables import findings, traces
from .totals import Totals

_INSERT = insert(findings)
_FROM_TRACE = ("timestamp", "agent_name", "run_id")
_SEVERITIES = list(Severity)


class Findings:
    """The findings, as one transaction sees them."""

    def __init__(self, connection: Connection, totals: Totals) -> None:
        self._connection = connection
        self._totals = totals

    def find(self, query: FindingQuery) -> list[StoredFinding]:
        """Return one page, the worst first and then the newest."""
        columns = findings.c
        # Every severity is named, so that the index can go straight to a stretch of time in each.
        ranks = [query.severity.rank] if query.severity else range(len(_SEVERITIES))
        page = (
            select(findings, traces.c.trace_id, traces.c.verdict)
            .join(traces, traces.c.seq == columns.trace_seq)
            .where(columns.status == query.status, columns.severity.in_(ranks))
            .order_by(columns.severity.desc(), columns.timestamp.desc(), columns.trace_seq.desc())
        )
        filters = {"run_id": query.run, "rule": query.rule, "agent_name": query.agent_name}
        for place, key in enumerate(key for key, value in filters.items() if value is not None):
            column = unindexed(self._connection, columns[key]) if place else columns[key]
            page = page.where(column == filters[key])
        if query.leading:
            page = page.where(columns.leads)
        if query.since:
            page = page.where(columns.timestamp >= query.since)
        if query.until:
            page = page.where(columns.timestamp <= query.until)
        rows = self._connection.execute(page.offset(query.offset).limit(query.limit)).mappings()
        return [
            StoredFinding.model_validate({**row, "severity": _SEVERITIES[row["severity"]]})
            for row in rows
        ]

    def triage(self, trace_id: str, status: Triage) -> bool:
        """Mark the findings that a trace's verdict rests on. False if there is no such trace."""
        seq = self._connection.scalar(select(traces.c.seq).where(traces.c.trace_id == trace_id))
        if seq is None:
            return False
        self._insert([_marked(row, status) for row in self.remove([seq])])
        return True

    def add(self, found: Sequence[tuple[Row, Sequence[Row]]], earlier: Sequence[Row]) -> None:
        """Store the findings of trace rows. A triage stays unless another rule fails the trace."""
        known = {(row["trace_seq"], row["rule"]): row["status"] for row in earlier}
        rows = []
        for trace, own in found:
            shared = {"trace_seq": trace["seq"], **{key: trace[key] for key in _FROM_TRACE}}
            marks = {known.get((trace["seq"], r["rule"])) for r in own if r["status"] == "open"}
            status = marks.pop() if marks in ({"resolved"}, {"false_alarm"}) else None
            rows += [_marked(row | shared, status or "open") for row in own]
        self._insert(rows)

    def remove(self, trace_seqs: Sequence[int]) -> list[Row]:
        """Delete the findings of traces, and return them."""
        of_traces = findings.c.trace_seq.in_(trace_seqs)
        rows = [r._asdict() for r in self._connection.execute(select(findings).where(of_traces))]
        self._connection.execute(delete(findings).where(of_traces))
        self._count(rows, -1)
        return rows

    def _insert(self, rows: Sequence[Row]) -> None:
        if rows:
            self._connection.execute(_INSERT, rows)
            self._count(rows, +1)

    def _count(self, rows: Sequence[Row], sign: int) -> None:
        for row in rows:
            self._totals.add("finding_totals", row, row["timestamp"], sign, findings=1)


def _marked(row: Row, status: str) -> Row:
    return row if row["status"] == "advisory" else row | {"status": status}
