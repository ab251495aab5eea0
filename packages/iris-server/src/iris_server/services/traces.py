"""List, read, sum up and delete stored traces."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from iris_core.errors import IrisError

from ..store.periods import Period
from ..store.queries import TraceQuery
from ..store.records import Count, Search, TraceDetail, TraceHit, TracePage
from ..store.words import holds, terms_of
from .audit import record_change
from .caller import current_caller
from .errors import UnknownTraceError
from .iris import Iris
from .redaction import erased
from .results import Result
from .showing import masked_trace
from .snippets import match_in
from .verdicts import evaluation_verdicts, trace_verdicts

if TYPE_CHECKING:
    from ..store.transaction import Transaction

_HOUR = 3600
_TOP_AGENTS = 10
_SEARCHED_MASKED = 400
_TRACES_A_READ = 20


class HourCount(Result):
    """How many traces began in one hour."""

    hour: datetime
    count: int


class AgentCount(Result):
    """How many traces one agent has."""

    agent_name: str
    count: int


class Summary(Result):
    """Recent figures. `error_rate` is the share of traces with a failed step or span.

    `eval_pass_rate` counts each trace once, by its current verdict. If no trace was judged, it is
    that of the evaluations made without one.
    """

    total_traces: int
    avg_latency_ms: float
    total_cost_usd: float
    error_rate: float
    eval_pass_rate: float
    traces_per_hour: list[HourCount]
    top_agents: list[AgentCount]


def get_traces(iris: Iris, query: TraceQuery) -> TracePage:
    """Return one page of traces, each with its current evaluation."""
    terms = terms_of(query.q or "")
    trace_ids, count = find_trace_ids(iris, query)
    with iris.store.reading() as db:
        page = db.traces.get_all(trace_ids)
    hits = [
        TraceHit(
            trace=judged.trace,
            evaluation=judged.evaluation,
            match=match_in(judged, terms, iris.evaluator.maskers) if terms else None,
        )
        for judged in page
    ]
    search = Search(terms=list(map(str, terms)), index="gin" if iris.server.storage.url else "fts5")
    return TracePage(
        traces=hits,
        total=count.total,
        total_capped=count.is_capped or None,
        limit=query.limit,
        offset=query.offset,
        search=search if terms else None,
    )


def find_trace_ids(iris: Iris, query: TraceQuery) -> tuple[list[str], Count]:
    """Return the ids on one page, and how many match in all."""
    terms = terms_of(query.q or "")
    if not terms and (query.q or "").strip():
        raise IrisError("q: holds no word to search for. Only letters and digits are indexed.")
    with iris.store.reading() as db:
        if not terms or current_caller().sees_secrets:
            return db.find_traces(query, terms)
        # The index holds secrets too, and a count alone would spell one out letter by letter.
        first = query.model_copy(update={"offset": 0, "limit": _SEARCHED_MASKED})
        trace_ids, count = db.find_traces(first, terms)
        shown = [
            judged.trace.trace_id
            for some in range(0, len(trace_ids), _TRACES_A_READ)
            for judged in db.traces.get_all(trace_ids[some : some + _TRACES_A_READ])
            if holds(masked_trace(iris, judged.trace, judged.evaluation), query.q or "")
        ]
    return shown[query.offset :][: query.limit], Count(len(shown), count.total > len(trace_ids))


def get_trace(iris: Iris, trace_id: str) -> TraceDetail:
    """Return a trace with all its evaluations, or raise `UnknownTraceError`."""
    with iris.store.reading() as db:
        if (judged := db.traces.get(trace_id)) is None:
            raise UnknownTraceError
        evaluations = db.evaluations.of_trace(trace_id)
    return TraceDetail(trace=judged.trace, evaluation=judged.evaluation, evaluations=evaluations)


def delete_trace(iris: Iris, trace_id: str) -> bool:
    """Erase a trace's text everywhere, and return whether there was such a trace."""

    def erase(db: Transaction) -> bool:
        db.evaluations.erase(trace_id, erased)
        db.traces.remember_deletion(trace_id)
        return db.traces.remove([trace_id]) > 0

    if not iris.store.write(erase):
        return False
    iris.store.scrub()
    record_change(iris, "trace.delete", traceId=trace_id)
    return True


def get_summary(iris: Iris, hours: int = 24) -> Summary:
    """Sum up the last hours, to the minute."""
    now = datetime.now(UTC)
    period = Period(now - timedelta(hours=hours), now)
    with iris.store.reading() as db:
        agents = db.totals.sums("trace_totals", by=["agent_name"], **vars(period))
        by_hour = db.totals.sums("trace_totals", every=_HOUR, **vars(period))
        this_hour = db.totals.sums("trace_totals", since=now.replace(minute=0), until=now)
        verdicts = trace_verdicts(db, period) or evaluation_verdicts(db, period, {})

    def total(measure: str) -> float:
        return float(sum(agent[measure] for agent in agents))

    counts = [round(row["traces"]) for row in by_hour]
    if counts:  # The first and last hours are counted whole, but lie only partly in the period.
        if by_hour[-1]["bucket"] > now - timedelta(hours=1):
            counts[-1] = round(sum(row["traces"] for row in this_hour))
        counts[0] -= sum(counts) - round(total("traces"))
    return Summary(
        total_traces=round(total("traces")),
        avg_latency_ms=round(total("latency_ms") / (total("timed") or 1), 2),
        total_cost_usd=max(0.0, round(total("cost_usd"), 10)),
        error_rate=total("errors") / (total("traces") or 1),
        eval_pass_rate=verdicts["pass"] / (verdicts.total() or 1),
        traces_per_hour=[
            HourCount(hour=row["bucket"], count=count)
            for row, count in zip(by_hour, counts, strict=True)
            if count
        ],
        top_agents=[
            AgentCount(agent_name=agent["agent_name"], count=round(agent["traces"]))
            for agent in sorted(agents, key=lambda agent: -agent["traces"])[:_TOP_AGENTS]
        ],
    )
