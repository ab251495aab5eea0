"""The findings of traces' current evaluations, and what people made of them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Literal

from sqlalchemy import Connection, Select, delete, select

from iris_core.model.vocabulary import Severity
from iris_core.rules.ruleset import digest

from .columns import unindexed
from .inserts import Insert, NewRows, insert_all
from .packing import Row
from .queries import FindingQuery, Triage
from .records import StoredFinding, trace_of
from .tables import findings, traces
from .totals import Totals

_INSERT = Insert(findings)
_WITH_TRACE = select(findings, traces.c.trace_id, traces.c.verdict).join(
    traces, traces.c.seq == findings.c.trace_seq
)
_FROM_TRACE = ("timestamp", "agent_name", "run_id")
_SEVERITIES = list(Severity)
_MARKS = ("resolved", "false_alarm")
_MARKABLE = ("open", "accepted", *_MARKS)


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
        page = _WITH_TRACE.where(columns.status == query.status, columns.severity.in_(ranks))
        order = (columns.severity.desc(), columns.timestamp.desc(), columns.trace_seq.desc())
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
        return self._load(page.order_by(*order).offset(query.offset).limit(query.limit))

    def of_traces(self, trace_ids: Collection[str]) -> list[StoredFinding]:
        """Return the findings of some traces that can be marked, each trace's worst first."""
        query = _WITH_TRACE.where(traces.c.trace_id.in_(trace_ids))
        found = self._load(query.order_by(findings.c.trace_seq, findings.c.position))
        return [
            finding
            for finding in found
            if finding.status in _MARKABLE and finding.verdict != "pass"
        ]

    def labels(self) -> dict[str, dict[str, bool]]:
        """Return, by trace and rule, whether people found a marked finding to be real."""
        found: dict[str, dict[str, bool]] = {}
        for row in self._connection.execute(_WITH_TRACE.where(findings.c.status.in_(_MARKS))):
            found.setdefault(row.trace_id, {})[row.rule] = row.status == "resolved"
        return found

    def mark(self, finding_id: str, status: Triage | Literal["accepted"]) -> bool:
        """Mark one finding. False if its trace is gone, or now has other findings."""
        trace_id = trace_of(finding_id)
        if not any(finding.id == finding_id for finding in self.of_traces([trace_id])):
            return False
        seq = select(traces.c.seq).where(traces.c.trace_id == trace_id)
        rows = self.remove([self._connection.execute(seq).scalar_one()])
        for row in rows:
            if _id_of(row, trace_id) == finding_id and row["status"] in _MARKABLE:
                row["status"] = status
        insert_all(self._connection, [self._counted_in(list(_led(rows)))])
        return True

    def counted_in(
        self, found: Sequence[tuple[Row, Sequence[Row]]], earlier: Sequence[Row]
    ) -> NewRows:
        """Return the findings of trace rows, to insert. A mark stays unless its rule finds more."""
        marked = {(r["trace_seq"], r["rule"]): r for r in earlier if r["status"] in _MARKS}
        rows: list[Row] = []
        for trace, own in found:
            shared = {"trace_seq": trace["seq"], **{key: trace[key] for key in _FROM_TRACE}}
            kept = (_with_mark(row, marked.get((trace["seq"], row["rule"]))) for row in own)
            rows += _led([row | shared for row in kept])
        return self._counted_in(rows)

    def remove(self, trace_seqs: Sequence[int]) -> list[Row]:
        """Delete the findings of traces, and return them."""
        of_traces = findings.c.trace_seq.in_(trace_seqs)
        rows = [r._asdict() for r in self._connection.execute(select(findings).where(of_traces))]
        self._connection.execute(delete(findings).where(of_traces))
        self._count(rows, -1)
        return rows

    def _load(self, query: Select[Any]) -> list[StoredFinding]:
        return [
            StoredFinding.model_validate(
                row | {"id": _id_of(row, row["trace_id"]), "severity": _SEVERITIES[row["severity"]]}
            )
            for row in map(dict, self._connection.execute(query).mappings())
        ]

    def _counted_in(self, rows: Sequence[Row]) -> NewRows:
        self._count(rows, +1)
        return _INSERT, rows

    def _count(self, rows: Sequence[Row], sign: int) -> None:
        for row in rows:
            self._totals.add("finding_totals", row, row["timestamp"], sign, findings=1)


def _id_of(row: Row, trace_id: str) -> str:
    return f"{trace_id}.{digest([row['rule'], row['fingerprints']])[:8]}"


def _with_mark(row: Row, earlier: Row | None) -> Row:
    if earlier and row["status"] == "accepted":  # The mark is what the acceptance came from.
        return row | {"status": earlier["status"], "fingerprints": earlier["fingerprints"]}
    if earlier is None or row["status"] != "open":
        return row
    if earlier["fingerprints"] is None:  # stored by 0.1.0
        is_known = earlier["message"] == row["message"]
    else:
        is_known = set(row["fingerprints"].split()) <= set(earlier["fingerprints"].split())
    return row | {"status": earlier["status"]} if is_known else row


def _led(rows: Sequence[Row]) -> Iterator[Row]:
    """Let one trace's worst finding of each status lead."""
    seen = {"advisory"}
    for row in sorted(rows, key=lambda row: row["position"]):
        yield row | {"leads": row["status"] not in seen}
        seen.add(row["status"])
