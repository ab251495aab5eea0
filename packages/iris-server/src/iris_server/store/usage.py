"""What each model and tool accounts for in one trace."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import chain
from typing import Any

from iris_core.model.trace import ModelCall, ToolCall, Trace, TraceSpan
from iris_core.subject.steps import Step

_LONGEST_NAME = 200
_SNAPSHOT = re.compile(r"[-@]\d{4}-?\d\d-?\d\d$")
_NO_USAGE = dict.fromkeys(("calls", "errors", "latency_ms", "tokens", "cost_usd", "unpriced"), 0)


def usage_of(trace: Trace, steps: list[Step]) -> list[dict[str, Any]]:
    """Return the sums for each model and each tool, as `usage_totals` names them, but no 0."""
    usage: dict[tuple[str, str | None], dict[str, Any]] = {}
    for kind, name, call, failed in calls_of(trace, steps):
        name = name and name[:_LONGEST_NAME]
        sums = usage.setdefault((kind, name), {"kind": kind, "name": name, **_NO_USAGE})
        sums["calls"] += 1
        sums["errors"] += failed
        sums["latency_ms"] += call.latency_ms or 0
        sums["tokens"] += (call.token_usage and call.token_usage.total_tokens) or 0
        sums["cost_usd"] += call.cost_usd or 0
        sums["unpriced"] += call.cost_usd is None
    models = [sums for sums in usage.values() if sums["kind"] == "model"]
    estimated = _estimated_models(trace)
    for sums in models:
        sums["estimated"] = sums["calls"] - sums["unpriced"] if sums["name"] in estimated else 0
    if trace.cost_usd is not None and trace.cost_source == "reported":
        _fit_to_total(models, trace.cost_usd, sum(sums["cost_usd"] for sums in usage.values()))
    return [{k: v for k, v in sums.items() if v != 0} for sums in usage.values()]


def model_family(name: str | None) -> str | None:
    """Return the one name of `gpt-4o`, `gpt-4o-2024-08-06` and `openai/gpt-4o`."""
    return name and (_SNAPSHOT.sub("", name.strip().lower().rpartition("/")[2]) or name)


def _fit_to_total(models: list[dict[str, Any]], total: float, itemised: float) -> None:
    """The trace's own figure stands. What its calls leave open is the one unpriced model's."""
    unpriced = [sums for sums in models if sums["unpriced"]]
    if (own := sum(sums["cost_usd"] for sums in models)) > total:
        for sums in models:
            sums["cost_usd"] *= total / own
    elif total >= itemised and len({model_family(sums["name"]) for sums in unpriced}) == 1:
        unpriced[0]["cost_usd"] += total - itemised
        for sums in unpriced:
            sums["unpriced"] = 0


def _estimated_models(trace: Trace) -> set[str]:
    lines = (trace.cost_estimate or {}).get("calls") if trace.cost_source != "reported" else None
    return {
        str(line.get("model"))[:_LONGEST_NAME]
        for line in (lines if isinstance(lines, list) else ())
        if isinstance(line, dict) and line.get("price_source") != "reported"
    }


def calls_of(
    trace: Trace, steps: list[Step]
) -> Iterator[tuple[str, str | None, ModelCall | ToolCall, bool]]:
    """Yield the kind, name and figures of each model call and then each step, and if it failed."""
    for model_call in _model_calls(trace):
        yield "model", model_call.model, model_call, False
    for step in steps:
        index = int(step.pointer.rpartition("/")[2])
        call = trace.tool_calls[index] if trace.tool_calls else _timed((trace.spans or [])[index])
        yield "tool", step.name, call, step.failed


def _model_calls(trace: Trace) -> list[ModelCall]:
    model = (trace.metadata or {}).get("model")
    usual = model if isinstance(model, str) else None
    calls = [
        call.model_copy(update={"model": call.model or usual}) for call in trace.model_calls or ()
    ]
    if estimated := _estimated(trace):
        return _with_prices(calls, estimated)
    if len(calls) > 1 or not (calls or trace.token_usage or trace.cost_usd):
        return calls
    # What a trace with at most one call reports as a whole belongs to that call's model.
    whole = ModelCall(model=usual, token_usage=trace.token_usage, cost_usd=trace.cost_usd)
    return [whole.model_copy(update={k: v for c in calls for k, v in c if v is not None})]


def _estimated(trace: Trace) -> list[ModelCall]:
    lines = (trace.cost_estimate or {}).get("calls", ())
    try:
        return [
            ModelCall(model=line["model"], cost_usd=line["cost_usd"], token_usage=line)
            for line in lines
        ]
    except (LookupError, TypeError, ValueError):  # a sender may put anything in `cost_estimate`
        return []


def _with_prices(calls: list[ModelCall], estimated: list[ModelCall]) -> list[ModelCall]:
    """Give each call the next price for its model. Prices that are left stand for themselves."""
    prices: dict[str | None, deque[ModelCall]] = defaultdict(deque)
    for line in estimated:
        prices[line.model].append(line)
    for call in calls:
        if prices[call.model]:
            line = prices[call.model].popleft()
            call.cost_usd, call.token_usage = line.cost_usd, call.token_usage or line.token_usage
    return [*calls, *chain.from_iterable(prices.values())]


def _timed(span: TraceSpan) -> ToolCall:
    seconds = ((span.end_time or span.start_time) - span.start_time).total_seconds()
    return ToolCall(
        tool_name=span.name, started_at=span.start_time, latency_ms=max(0.0, seconds * 1000)
    )
