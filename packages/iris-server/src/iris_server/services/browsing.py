"""Find the way around what is stored: names to filter by, a trace's neighbours, ids by prefix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..store.overview import Overview
from ..store.queries import TraceQuery
from ..store.records import Judged, StoredEvaluation, StoredFinding
from ..store.words import holds, terms_of
from .caller import current_caller
from .errors import UnknownTraceError
from .iris import Iris
from .showing import masked_judged
from .traces import find_trace_ids

_TURNS_EACH_WAY = 8
_RUNS = 100
_TRACES_A_READ = 50


@dataclass(frozen=True)
class Names:
    """The agents, with how many traces each has and the busiest first, and the latest runs."""

    agents: dict[str, int]
    runs: list[str]


@dataclass(frozen=True)
class Surroundings:
    """The findings of a trace that can be marked, and the nearest turns of its session."""

    findings: list[StoredFinding]
    turns: list[Judged]


def names(iris: Iris) -> Names:
    """Return what lists can be filtered by."""
    with iris.store.reading() as db:
        agents = db.totals.sums("trace_totals", by=["agent_name"])
        runs = db.runs.latest(_RUNS)
    agents.sort(key=lambda agent: -agent["traces"])
    return Names({a["agent_name"]: round(a["traces"]) for a in agents}, [r.run_id for r in runs])


def surroundings(iris: Iris, trace_id: str) -> Surroundings:
    """Return what lies around a trace, or raise `UnknownTraceError`."""
    with iris.store.reading() as db:
        if (judged := db.traces.get(trace_id)) is None:
            raise UnknownTraceError
        overview, turns = Overview(db.connection), []
        if session_id := judged.trace.session_id:
            before = db.traces.turns_before(judged.trace, _TURNS_EACH_WAY)
            after = overview.turns_after(session_id, trace_id, _TURNS_EACH_WAY)
            turns = [*db.traces.get_all(before), judged, *db.traces.get_all(after)]
        return Surroundings(db.findings.of_traces([trace_id]), turns)


def traces_by_id(iris: Iris, trace_ids: Sequence[str]) -> dict[str, Judged]:
    """Return those of the traces that exist."""
    with iris.store.reading() as db:
        return {judged.trace.trace_id: judged for judged in db.traces.get_all(trace_ids)}


def matching_traces(iris: Iris, query: TraceQuery) -> Iterator[Judged]:
    """Yield every trace that matches now, in the query's order and whatever its page."""
    everything = query.model_copy(update={"offset": 0, "limit": 2**62})
    trace_ids, _ = find_trace_ids(iris, everything)
    for start in range(0, len(trace_ids), _TRACES_A_READ):
        yield from traces_by_id(iris, trace_ids[start : start + _TRACES_A_READ]).values()


def by_id_prefix(
    iris: Iris, prefix: str, limit: int
) -> tuple[list[Judged], list[StoredEvaluation]]:
    """Return some traces and evaluations whose ids begin with `prefix`."""
    with iris.store.reading() as db:
        overview = Overview(db.connection)
        traces = db.traces.get_all(overview.ids_starting("traces", prefix, limit))
        found = map(db.evaluations.get, overview.ids_starting("evaluations", prefix, limit))
        return traces, [stored for stored in found if stored]


def lone_evaluations(iris: Iris, search: str, limit: int) -> list[StoredEvaluation]:
    """Find, by their words, the evaluations that a search of traces cannot lead to."""
    if not (terms := terms_of(search)):
        return []
    with iris.store.reading() as db:
        found = db.evaluations.holding(terms, limit)
    if current_caller().sees_secrets:
        return found
    return [stored for stored in found if holds(masked_judged(iris, stored), search)]


def last_writes(iris: Iris) -> list[int]:
    """Return numbers that change whenever any process stores a trace or an evaluation."""
    with iris.store.reading() as db:
        return Overview(db.connection).last_writes()
