"""How verdicts and spend moved over a period."""

from collections import Counter
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from ..store.overview import Overview
from ..store.periods import Axis, Period
from ..store.queries import EvaluationQuery
from .iris import Iris

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Quality:
    """Evaluations by verdict. `firings` counts those of every kind that each rule fired in."""

    verdicts: Counter[str]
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
    """Sum up the evaluations of a period, whatever their verdict."""
    period = Period(query.since, query.until)
    where = query.model_dump(include={"kind", "eval_type"}, exclude_none=True)
    with iris.store.reading() as db:
        overview = Overview(db.connection)
        axis = overview.axis("evaluations", period)
        sums = db.totals.sums("evaluation_totals", by=["verdict"], where=where, **vars(period))
        slots = overview.trend("evaluation_totals", axis, by=["verdict"], where=where)
        fired = db.totals.sums("firing_totals", by=["rule"], **vars(period))
    return Quality(
        verdicts=Counter({row["verdict"]: round(row["evaluations"]) for row in sums}),
        judge_cost_usd=sum(row["cost_usd"] for row in sums),
        firings=Counter({row["rule"]: round(row["evaluations"]) for row in fired}),
        axis=axis,
        trend=axis.series(slots, itemgetter("verdict"), "evaluations"),
    )


def trace_verdicts(iris: Iris) -> tuple[Axis, dict[str, list[float]]]:
    """Count the verdicts of all judged traces, by when the traces ran."""
    with iris.store.reading() as db:
        overview = Overview(db.connection)
        axis = overview.axis("traces", Period())
        slots = overview.trend("trace_totals", axis, by=["verdict"], where={})
    judged = (row for row in slots if row["verdict"])
    return axis, axis.series(judged, itemgetter("verdict"), "traces")


def costs(iris: Iris, period: Period, agent_name: str | None = None) -> Costs:
    """Sum up spend and tokens. Agents, models and tools come dearest first."""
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
        models=[row for row in usage if row["kind"] == "model"],
        tools=[row for row in usage if row["kind"] == "tool"],
        axis=axis,
        spend=axis.series(slots, itemgetter("agent_name"), "cost_usd"),
        tokens=axis.series(slots, itemgetter("agent_name"), "tokens"),
    )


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
