"""A trace's spans as a waterfall, and what each call took."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from iris_core.model.trace import ModelCall, ToolCall, Trace, TraceSpan
from iris_core.subject.steps import Step, parts_of, span_failed
from iris_server.store.usage import calls_of

from ..evidence.blocks import Blocks, one_line
from ..evidence.places import Places
from ..visit import Visit

_ROWS = 200
_THINNEST = 0.4


class Bar(NamedTuple):
    """A span. `number` counts from 1 in the trace's own order; `left` and `width` are percent."""

    number: int
    span: TraceSpan
    depth: int
    offset_ms: float
    latency_ms: float | None
    left: float
    width: float
    failed: bool


class Call(NamedTuple):
    """A call of a model or, if it has a `step`, of a tool."""

    name: str | None
    call: ModelCall | ToolCall
    failed: bool
    step: Step | None
    offset_ms: float = 0


_ORDERS: dict[str, Callable[[Call], float]] = {
    "time": lambda one: one.offset_ms,
    "latency": lambda one: -(one.call.latency_ms or 0),
    "tokens": lambda one: -((one.call.token_usage and one.call.token_usage.total_tokens) or 0),
    "cost": lambda one: -(one.call.cost_usd or 0),
}


def timeline(visit: Visit, trace: Trace, places: Places, blocks: Blocks) -> dict[str, Any]:
    """Return a page of the bars, by default that of the chosen span, and a page of the calls."""
    bars, total_ms = waterfall(trace.spans or [])
    marked = (bar for bar in bars if bar.failed or blocks.marks_under(f"/spans/{bar.number - 1}"))
    wanted = visit.number("span", next(marked, bars[0]).number if bars else 1)
    at = next((at for at, bar in enumerate(bars) if bar.number == wanted), 0)
    calls = _calls(trace, places.steps)
    order = _ORDERS[visit.choice("by", *_ORDERS)]
    page, calls_page = visit.number("page", at // _ROWS + 1), visit.number("calls")
    by_span = {getattr(one.call, "span_id", None): one.call for one in calls}
    return {
        "size": _ROWS,
        "page": page,
        "bars": bars[(page - 1) * _ROWS : page * _ROWS],
        "total_ms": total_ms,
        "chosen": bars[at] if bars else None,
        "chosen_call": by_span.get(bars[at].span.span_id) if bars else None,
        "calls_page": calls_page,
        "calls": sorted(calls, key=order)[(calls_page - 1) * _ROWS : calls_page * _ROWS],
        "arguments": lambda step: (
            one_line(blocks.at(parts_of(step)["input"], 200)) if step.input else ""
        ),
        "call_count": len(calls),
        "calls_ms": max((one.offset_ms + (one.call.latency_ms or 0) for one in calls), default=0),
        "has_times": all(one.call.started_at for one in calls),
    }


def _calls(trace: Trace, steps: list[Step]) -> list[Call]:
    """Return the calls in the order of the turn. One with no time follows the last."""
    listed, own_steps = [], iter(steps)
    for kind, name, call, failed in calls_of(trace, steps):
        step = next(own_steps) if kind == "tool" else None
        place = step.index + 0.5 if step else getattr(call, "after_step", None) or 0
        listed.append((place, Call(name, call, failed, step)))
    calls = [call for _, call in sorted(listed, key=lambda pair: pair[0])]
    began = min((one.call.started_at for one in calls if one.call.started_at), default=None)
    timed, reached = [], 0.0
    for one in calls:
        offset = _ms(began, one.call.started_at) if began and one.call.started_at else reached
        timed.append(one._replace(offset_ms=offset))
        reached = offset + (one.call.latency_ms or 0)
    return timed


def waterfall(spans: Sequence[TraceSpan]) -> tuple[list[Bar], float]:
    """Return the spans with each parent before its children, and the time that they cover."""
    if not spans:
        return [], 0
    start = min(span.start_time for span in spans)
    end = max(max(span.start_time, span.end_time or start) for span in spans)
    total_ms = _ms(start, end)
    bars = []
    for index, depth in _depth_first(spans):
        span, scale = spans[index], 100 / (total_ms or 1)
        offset = _ms(start, span.start_time)
        took = _ms(span.start_time, span.end_time) if span.end_time else None
        width = max((took or 0) * scale, _THINNEST)
        left = min(offset * scale, 100 - width)
        bars.append(Bar(index + 1, span, depth, offset, took, left, width, span_failed(span)))
    return bars, total_ms


def _ms(start: datetime, end: datetime) -> float:
    return max(0.0, (end - start).total_seconds() * 1000)


def _depth_first(spans: Sequence[TraceSpan]) -> Iterator[tuple[int, int]]:
    """A span whose parent is missing is a root, and so is the first of a cycle."""
    by_start = sorted(range(len(spans)), key=lambda index: spans[index].start_time)
    ids, children = {span.span_id for span in spans}, defaultdict(list)
    for index in by_start:
        children[spans[index].parent_span_id].append(index)
    roots = [index for index in by_start if spans[index].parent_span_id not in ids]
    waiting = [(index, 0) for index in reversed([*roots, *by_start])]
    seen = set()
    while waiting:
        index, depth = waiting.pop()
        if index not in seen:
            seen.add(index)
            yield index, depth
            waiting += [(child, depth + 1) for child in reversed(children[spans[index].span_id])]
