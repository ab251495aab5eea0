"""How verdicts and spend moved over a period."""

from collections import Counter
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from ..store.overview import Listed, Overview
from ..store.periods import Axis, Period
from ..store.queries import EvaluationQuery
from ..store.usage import model_family
from .iris import Iris
from .verdicts import evaluation_verdicts, trace_verdicts

Rows = list[dict[str, Any]]

_MODEL_SUMS = ("calls", "tokens", "cost_usd", "unpriced", "estimated")
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Quality:
    """`listed` counts evaluations by verdict, and `firings` those that each rule fired in.

    `rated` and `trend` are what the pass rate is of: the judged traces if `is_by_trace`.
    """

    listed: Counter[str]
    rated: Counter[str]
    is_by_trace: bool
    judge_cost_usd: float
    firings: Counter[str]
    axis: Axis
    trend: dict[str, list[float]]


@dataclass(frozen=True)
class Costs:
    """What traces cost. `sources` are sums by `cost_source`, which is None without a cost."""

    sources: dict[str | None, dict[str, Any]]
    agents: Rows
    models: Rows
    tools: Rows
    axis: Axis
    spend: dict[str, list[float]]
    tokens: dict[str, list[float]]


class KindQuery(EvaluationQuery):
    """Evaluations of one kind: by rules, by a judge or of citations."""

    kind: str | None = None


def quality(iris: Iris, query: KindQuery) -> Quality:
    """Sum up the verdicts of a period."""
    period = Period(query.since, query.until)
    where = query.model_dump(include={"kind", "eval_type"}, exclude_none=True)
    with iris.store.reading() as db:
        overview = Overview(db.connection)
        listed = evaluation_verdicts(db, period, where)
        traces = trace_verdicts(db, period) if query.kind in (None, "rules") else None
        counted: Listed = "traces" if traces else "evaluations"
        axis = overview.axis(counted, period)
        totals = "trace_totals" if traces else "evaluation_totals"
        slots = overview.trend(totals, axis, by=["verdict"], where={} if traces else where)
        spent = db.totals.sums("evaluation_totals", where=where, **vars(period))
        fired = db.totals.sums("firing_totals", by=["rule"], **vars(period))
    return Quality(
        listed=listed,
        rated=traces or listed,
        is_by_trace=bool(traces),
        judge_cost_usd=sum(row["cost_usd"] for row in spent),
        firings=Counter({row["rule"]: round(row["evaluations"]) for row in fired}),
        axis=axis,
        trend=axis.series((r for r in slots if r["verdict"]), itemgetter("verdict"), counted),
    )


def costs(iris: Iris, period: Period, agent_name: str | None = None) -> Costs:
    """Sum up spend and tokens. Agents, models and tools come most expensive first."""
    where = {} if agent_name is None else {"agent_name": agent_name}
    with iris.store.reading() as db:
        overview = Overview(db.connection)
        axis = overview.axis("traces", period)
        by = ["agent_name", "cost_source"]
        sums = db.totals.sums("trace_totals", by=by, where=where, **vars(period))
        usage = db.totals.sums("usage_totals", by=["kind", "name"], where=where, **vars(period))
        slots = overview.trend("trace_totals", axis, by=["agent_name"], where=where)
    usage.sort(key=itemgetter("cost_usd", "tokens", "calls"), reverse=True)
    agents = _merged(sums, "agent_name").values()
    return Costs(
        sources=_merged(sums, "cost_source"),
        agents=sorted(agents, key=itemgetter("cost_usd", "tokens", "traces"), reverse=True),
        models=_by_model(usage, sum(row["cost_usd"] for row in sums)),
        tools=[row for row in usage if row["kind"] == "tool"],
        axis=axis,
        spend=axis.series(slots, itemgetter("agent_name"), "cost_usd"),
        tokens=axis.series(slots, itemgetter("agent_name"), "tokens"),
    )


def _by_model(usage: Rows, total: float) -> Rows:
    """Join the spellings of each model. A row with no name has the rest of the total."""
    models: dict[str | None, dict[str, Any]] = {}
    for row in (row for row in usage if row["kind"] == "model"):
        name = model_family(row["name"])
        sums = models.setdefault(name, {"name": name} | dict.fromkeys(_MODEL_SUMS, 0))
        sums.update({measure: sums[measure] + row[measure] for measure in _MODEL_SUMS})
    if (rest := total - sum(sums["cost_usd"] for sums in models.values())) > _ROUNDING:
        models.setdefault(None, {"name": None} | dict.fromkeys(_MODEL_SUMS, 0))["cost_usd"] += rest
    return sorted(models.values(), key=itemgetter("cost_usd", "tokens", "calls"), reverse=True)


def _merged(sums: Rows, key: str) -> dict[str | None, dict[str, Any]]:
    """Add rows up by one dimension, counting the traces of each `cost_source` in `sources`."""
    merged: dict[str | None, dict[str, Any]] = {}
    for row in sums:
        blank = {"name": row[key], "traces": 0, "tokens": 0, "cost_usd": 0, "sources": Counter()}
        total = merged.setdefault(row[key], blank)
        total["sources"][row["cost_source"]] += round(row["traces"])
        for measure in ("traces", "tokens", "cost_usd"):
            total[measure] += row[measure]
    return merged
