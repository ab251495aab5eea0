"""The spans of one trace id as a `Trace`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import LimitError
from ...model.limits import DEFAULT_LIMITS, Limits
from ...model.parse import parse_trace
from ...model.trace import ModelCall, Trace, TraceSpan
from ..catalogue import catalogue
from ..loose import Object, as_text, decoded, first, items, label, milliseconds, obj, string
from ..messages import Returned, Said
from ..notices import unplaced
from ..usage import total_usage
from .conventions import RESOURCE, Operation
from .retrieved import Retrieved
from .steps import TimedCall, current_turn, span_error, tool_calls
from .tree import Tree
from .words import answer, question, said

SOURCE = "otel"

_SESSIONS = (
    *("gen_ai.conversation.id", "session.id", "ai.telemetry.metadata.sessionId"),
    "traceloop.association.properties.session_id",
)
_CAPTURED = ("input", "tool_calls", "tool_outputs")


def assemble(
    trace_id: str,
    spans: Iterable[TraceSpan],
    limits: Limits = DEFAULT_LIMITS,
    source: str = SOURCE,
) -> Trace:
    """Build a trace from one or more spans, or raise `InvalidTraceError`.

    The result depends only on the set of spans, and keeps them unchanged. So
    `assemble(id, [*trace.spans, *late])` is what one batch of them all would have given. Of two
    spans with one id, the later is kept.
    """
    tree = Tree(spans)
    if len(tree.operations) > limits.steps:
        raise too_many_spans(limits)
    for kind in filter(None, (op.unknown_kind for op in tree.operations)):
        unplaced("span kind", kind, "so such spans are read as neither a tool's nor a model's")
    speakers = _speakers(tree)
    steps = tool_calls(tree, speakers)
    model_calls, times = tree.model_calls(), [step.time for step in steps]
    for call in model_calls:
        call.after_step = bisect_right(times, call.started_at) if call.started_at else None
    fields = {
        **_labels(tree, source),
        **_timing(tree),
        "source": source,
        "external_id": trace_id,
        "spans": tree.spans,
        "tool_calls": [step.fields for step in steps] or None,
        "tools": catalogue(
            (tool for op in tree.operations for tool in op.tools),
            called={step.fields["tool_name"] for step in steps},
            proven=(step.fields["tool_name"] for step in steps if step.ran),
        ),
        "model_calls": model_calls or None,
        "token_usage": total_usage(model_calls),
        "cost_usd": _reported_cost(tree, model_calls),
    }
    fields |= _words(tree, speakers, steps, has_session=bool(fields["session_id"]))
    return parse_trace(fields, limits)


def too_many_spans(limits: Limits) -> LimitError:
    """Return the refusal of a trace with more spans than the limit."""
    return LimitError(f"spans: more than {limits.steps:,} entries (setting limits.steps)", "spans")


def _speakers(tree: Tree) -> list[Operation]:
    """Return the model calls that recorded messages or, failing those, any spans that did."""
    calls = tree.innermost(lambda op: op.span.kind == "LLM" and (op.prompt or op.reply))
    return calls or tree.outermost(lambda op: op.span.kind != "TOOL" and (op.prompt or op.reply))


def _root_first(tree: Tree) -> list[Operation]:
    return [tree.root, *tree.operations]


def _labels(tree: Tree, source: str) -> Object:
    attributes: Object = {}
    for op in reversed(_root_first(tree)):
        attributes |= {**obj(op.attributes.get(RESOURCE)), **op.attributes}
    service = label(attributes.get("service.name")) or "unknown_service"
    named = label(first(attributes, "iris.agent_name", "gen_ai.agent.name"))
    recorder = label(attributes.get("iris.capture.name"))
    complete = decoded(attributes.get("iris.capture.complete"))
    declared = items(complete) or string(complete).replace(",", " ").split()
    capture = {
        "name": recorder,
        "version": label(attributes.get("iris.capture.version")),
        "complete": [field for field in _CAPTURED if field in declared],
    }
    wish = attributes.get("iris.evaluate")
    return {
        "agent_name": (named or source) if service.startswith("unknown_service") else service,
        "framework": label(attributes.get("iris.framework")),
        "session_id": label(first(attributes, *_SESSIONS)),
        "run_id": label(attributes.get("iris.run")),
        "case_key": label(attributes.get("iris.case_key")),
        "expected": string(attributes.get("iris.expected")) or None,
        "capture": capture if recorder else None,
        "evaluate": None if wish is None else str(wish).lower() == "true",
        "eval_type": label(attributes.get("iris.eval_type")),
    }


def _roots(tree: Tree) -> list[Operation]:
    return [op for op in tree.operations if not op.span.parent_span_id]


def _timing(tree: Tree) -> Object:
    start, end = tree.root.span.start_time, tree.root.span.end_time
    if tree.root.span.parent_span_id or len(_roots(tree)) > 1:
        start, end = tree.operations[0].span.start_time, max(op.end for op in tree.operations)
    return {"timestamp": start, "latency_ms": milliseconds(start, end)}


def _reported_cost(tree: Tree, calls: list[ModelCall]) -> float | None:
    """Return the total, unless it is only that of some model calls: pricing adds the others."""
    carriers = tree.innermost(lambda op: op.cost is not None)
    of_calls = {call.span_id for call in calls}
    is_partial = {op.span.span_id for op in carriers} < of_calls
    return round(sum(op.cost or 0 for op in carriers), 10) if carriers and not is_partial else None


def _words(
    tree: Tree, speakers: list[Operation], steps: list[TimedCall], *, has_session: bool
) -> Object:
    in_tool = tree.below(lambda op: op.span.kind == "TOOL")
    own = [op for op in speakers if op not in in_tool]
    replies = [(op.end, text) for op in own for text in said(current_turn(op.reply), "assistant")]
    latest_first = [tree.root, *sorted(tree.operations, key=lambda op: op.end, reverse=True)]
    asked = _declared(_root_first(tree), "iris.input")
    retrieved = Retrieved(tree.operations)
    asked = question(tree) if asked is None else asked
    if asked and any(asked in said(op.prompt, "user") for op in own):
        asked = retrieved.question_in(asked)
    answered = _declared(latest_first, "iris.output")
    answered = answer(tree, [text for _, text in replies]) if answered is None else answered
    times = [step.time for step in steps]
    given = (text for text in _context(own, has_session=has_session) if text != asked)
    context = dict.fromkeys(map(retrieved.removed_from, dict.fromkeys(given)))
    messages: list[Object] = [
        {"role": "user", "content": text} for text in context if text != asked
    ]
    messages += [
        {"role": "assistant", "content": text, "after_step": bisect_left(times, time)}
        for time, text in replies
        if text and text != answered
    ]
    instructed = (op for op in tree.operations if op.span.kind != "TOOL")
    system = dict.fromkeys(text for op in instructed for text in said(op.prompt, "system"))
    models = (op.requested_model for op in [tree.root, *own, *tree.operations])
    metadata = {
        "model": next(filter(None, models), None),
        "system_prompt": retrieved.removed_from("\n\n".join(system)),
        "error": _crash(tree, is_answered=answered is not None),
    }
    return {
        "input": asked,
        "output": answered,
        "messages": messages or None,
        "truncated": _cut(own or [tree.root], answered) or None,
        "metadata": {key: value for key, value in metadata.items() if value} or None,
    }


def _cut(speakers: list[Operation], answered: str | None) -> list[str]:
    is_prompt_cut = any("input" in op.cut_sides for op in speakers)
    is_answer_cut = answered is not None and "output" in speakers[-1].cut_sides
    return ["input"] * is_prompt_cut + ["output"] * is_answer_cut


def _crash(tree: Tree, *, is_answered: bool) -> str | None:
    """Return the error that ended the run: the last agent's, root's or model call's."""
    in_tool = tree.below(lambda op: op.span.kind == "TOOL")
    agents = tree.outermost(lambda op: op.is_agent and op not in in_tool)
    # A span around the agent's own may end well, although the agent raised.
    inner = [] if is_answered else tree.innermost(lambda op: op.is_agent and op not in in_tool)
    ends = [
        *sorted(inner, key=lambda op: op.end)[-1:],
        *sorted(agents, key=lambda op: op.end)[-1:],
        max(_roots(tree), key=lambda op: op.end, default=tree.root),
    ]
    # A span whose parent has yet to arrive may have been retried.
    ends = [op for op in ends if op.is_agent or not op.span.parent_span_id]
    if not is_answered and _roots(tree):
        # A stream hands its error to the caller, and the spans around the model call end well.
        asked = (op for op in tree.operations if op.span.kind == "LLM" and op not in in_tool)
        ends += sorted((op for op in asked if not op.is_lookup), key=lambda op: op.end)[-1:]
    errors = (span_error(op, "The run ended in an error.") for op in ends if op.span.kind != "TOOL")
    return next(filter(None, errors), None)


def _declared(operations: list[Operation], key: str) -> str | None:
    values: Iterator[Any] = (op.attributes.get(key) for op in operations)
    return next((as_text(value) for value in values if value is not None), None)


def _context(speakers: list[Operation], *, has_session: bool) -> Iterator[str]:
    """Yield what else the model was given, so that rules do not take it for invented.

    That is the filled-in prompt and, where no session holds them, earlier turns.
    """
    for op in speakers:
        yield from said(op.prompt, "user") + said(op.prompt, "aside")
    for op in speakers[:1] if not has_session else ():
        for event in op.prompt[: len(op.prompt) - len(current_turn(op.prompt))]:
            if isinstance(event, Returned) and event.output:
                yield as_text(event.output)
            elif isinstance(event, Said) and event.role == "assistant" and event.text:
                yield event.text
