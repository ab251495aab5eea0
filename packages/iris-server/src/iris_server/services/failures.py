"""The failures of all stored traces, listed and grouped."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from iris_core.model.vocabulary import Severity

from ..store.overview import Overview
from ..store.periods import Axis, Period
from ..store.queries import FindingQuery
from ..store.records import Judged, StoredFinding
from ..store.transaction import Transaction
from .iris import Iris

_TOTALS = "finding_totals"
_DIMENSIONS = ("rule", "agent_name", "severity", "status", "leads")
_SEVERITIES = list(Severity)

Rows = list[dict[str, Any]]


@dataclass
class Fault:
    """The traces that one rule fired on, in all or for one agent."""

    name: str
    trend: list[float]
    count: int = 0
    severity: Severity = Severity.LOW
    agents: list[Fault] = field(default_factory=list)


@dataclass(frozen=True)
class Failures:
    """One page of failures. `counts` is by status, and `trend` by severity.

    `faults` ignores the filter by rule, so that the other rules stay in sight. `others` counts
    each trace's findings of this status, and `without_content` each agent's empty traces.
    """

    page: list[tuple[StoredFinding, Judged]]
    counts: Counter[str]
    faults: list[Fault]
    axis: Axis
    trend: dict[Severity, list[float]]
    others: Counter[str]
    without_content: Counter[str]


def find_failures(iris: Iris, query: FindingQuery) -> Failures:
    """List each failed trace once, by its worst finding or by that of the rule asked for."""
    period = Period(query.since, query.until)
    is_by_trace = query.rule is None and query.status != "advisory"
    with iris.store.reading() as db:
        found = db.findings.find(query.model_copy(update={"leading": is_by_trace}))
        judged = {j.trace.trace_id: j for j in db.traces.get_all([f.trace_id for f in found])}
        axis = Overview(db.connection).axis("traces", period)
        sums, slots = _counted(db, query, period, axis)
        others = Counter(
            f.trace_id for f in db.findings.of_traces(judged) if f.status == query.status
        )

    def is_listed(row: dict[str, Any]) -> bool:
        if query.rule is None:
            return bool(row["leads"] or row["status"] == "advisory")
        return bool(row["rule"] == query.rule)

    counts: Counter[str] = Counter()
    for row in filter(is_listed, sums):
        counts[row["status"]] += round(row["findings"])
    without_content: Counter[str] = Counter()
    for row in sums:
        if row["status"] == "no_content":
            without_content[row["agent_name"]] += round(row["findings"])
    sums, slots = ([r for r in rows if r["status"] == query.status] for rows in (sums, slots))
    trend = axis.series(filter(is_listed, slots), lambda r: _SEVERITIES[r["severity"]], "findings")
    page = [(finding, judged[finding.trace_id]) for finding in found]
    return Failures(page, counts, _faults(sums, slots, axis), axis, trend, others, without_content)


def open_failures(iris: Iris) -> int:
    """Count the failed and unknown traces that nobody has marked."""
    with iris.store.reading() as db:
        sums = db.totals.sums(_TOTALS, where={"status": "open", "leads": True})
    return sum(round(row["findings"]) for row in sums)


def findings_by_rule(iris: Iris) -> dict[str, Counter[str]]:
    """Count the traces that each rule fired on, by the status of the finding."""
    with iris.store.reading() as db:
        sums = db.totals.sums(_TOTALS, by=["rule", "status"])
    counts: dict[str, Counter[str]] = {}
    for row in sums:
        counts.setdefault(row["rule"], Counter())[row["status"]] = round(row["findings"])
    return counts


def _counted(db: Transaction, query: FindingQuery, period: Period, axis: Axis) -> tuple[Rows, Rows]:
    overview = Overview(db.connection)
    where = {} if query.agent_name is None else {"agent_name": query.agent_name}
    if query.run is not None:
        rows = overview.run_findings(query.run, period, axis, where)
        return rows, rows
    sums = db.totals.sums(_TOTALS, by=_DIMENSIONS, where=where, **vars(period))
    slots = overview.trend(_TOTALS, axis, by=_DIMENSIONS, where=where | {"status": query.status})
    return sums, slots


def _faults(sums: Rows, slots: Rows, axis: Axis) -> list[Fault]:
    by_rule = axis.series(slots, itemgetter("rule"), "findings")
    by_agent = axis.series(slots, itemgetter("rule", "agent_name"), "findings")
    rules: dict[str, Fault] = {}
    agents: dict[tuple[str, str], Fault] = {}
    for row in sums:
        key = (row["rule"], row["agent_name"])
        rule = rules.setdefault(key[0], Fault(key[0], by_rule[key[0]]))
        if key not in agents:
            agents[key] = Fault(key[1], by_agent[key])
            rule.agents.append(agents[key])
        for fault in (rule, agents[key]):
            fault.count += round(row["findings"])
            fault.severity = _SEVERITIES[max(fault.severity.rank, row["severity"])]
    for rule in rules.values():
        rule.agents.sort(key=lambda agent: -agent.count)
    return sorted(rules.values(), key=lambda rule: (-rule.severity.rank, -rule.count))
