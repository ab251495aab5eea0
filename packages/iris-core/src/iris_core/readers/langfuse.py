"""Langfuse's exports: a downloaded trace, an API reply, or rows of traces and observations."""

import re
from collections.abc import Iterator
from functools import partial

from pydantic.alias_generators import to_snake

from ..errors import InvalidTraceError
from ..model.limits import Limits
from ..model.trace import TokenUsage, Trace, TraceSpan
from .loose import Object, amount, as_text, count, dig, first, label, moment, obj, objects, string
from .messages import Called
from .platforms import arguments_of, span_attributes, unpacked
from .reader import Document, Reader
from .spans.assemble import assemble
from .spans.conventions import Operation
from .spans.decode import checked_span
from .spool import Spool
from .usage import token_usage

_OPERATIONS = {
    "GENERATION": "chat",
    "EMBEDDING": "embeddings",
    "TOOL": "execute_tool",
    "RETRIEVER": "retrieval",
}
_KINDS = {"GENERATION": "LLM", "EMBEDDING": "LLM", "TOOL": "TOOL"}
_TYPES = (*_OPERATIONS, "SPAN", "EVENT", "AGENT", "CHAIN", "EVALUATOR", "GUARDRAIL")
_TOOL_SPAN = re.compile(r"(?:tool(?:[ _-]?call)?[.:/]|execute_tool\b) ?(\S.*)", re.IGNORECASE)
_TRACE_MARKS = ("observations", "projectId", "project_id", "htmlPath", "bookmarked")


class LangfuseReader(Reader):
    """A trace for each Langfuse trace."""

    name = "langfuse"
    joins_files = True

    def recognizes(self, record: Object) -> bool:
        row = next(iter(objects(record.get("data"))), record)
        return "observations" in row or _is_observation(row) or _is_trace(row)

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        with Spool[Object](limits) as spool:
            for document in documents:
                rows = list(_rows(obj(document.value)))
                if not rows or not all(trace_id for trace_id, _ in rows):
                    message = "not a Langfuse trace (with id) or observation (with traceId)"
                    yield document.holding(InvalidTraceError(message))
                for trace_id, row in rows:
                    if trace_id:
                        start = moment(first(row, "start_time", "timestamp"))
                        spool.add(trace_id, row, document, start)
            yield from spool.traces(partial(_trace, limits=limits))


def _is_observation(row: Object) -> bool:
    return row.get("type") in _TYPES and bool(first(row, "startTime", "start_time"))


def _is_trace(row: Object) -> bool:
    return "id" in row and "timestamp" in row and any(mark in row for mark in _TRACE_MARKS)


def _rows(record: Object) -> Iterator[tuple[str | None, Object]]:
    """Yield each trace and observation with its trace's id, and with keys in snake case."""
    for entry in objects(record.get("data")) or [record]:
        trace = obj(entry.get("trace")) or (
            entry if "id" in entry and not _is_observation(entry) else {}
        )
        observations = objects(trace.get("observations") if trace is not entry else None)
        observations += [entry] if _is_observation(entry) else objects(entry.get("observations"))
        if trace:
            yield label(trace.get("id")), {**_snake(trace), "observations": None, "is_trace": True}
        for row in map(_snake, observations):
            yield label(row.get("trace_id") or trace.get("id")), row


def _snake(row: Object) -> Object:
    return {to_snake(key): value for key, value in row.items() if value not in (None, "")}


def _trace(trace_id: str, rows: list[Object], limits: Limits) -> Trace:
    header: Object = {"id": trace_id}
    observations: dict[object, Object] = {}
    for row in rows:
        if row.get("is_trace"):
            header |= row
        else:
            observations.setdefault(label(row.get("id")) or object(), {}).update(row)
    header["start_time"] = header.get("timestamp")
    spans = [_span(row, n, limits) for n, row in enumerate(observations.values() or [header])]
    _mark_untyped_tools(spans)
    first_span = min(spans, key=lambda span: (bool(span.parent_span_id), span.start_time))
    header["start_time"] = first_span.start_time.isoformat()
    header["trace_name"] = header.get("name") or first_span.name
    # What the trace's own row says outranks what is worked out from its observations.
    declared = assemble(trace_id, [_span(header, 0, limits)], limits, "langfuse")
    first_span.attributes["iris.agent_name"] = declared.agent_name
    for key, value in (
        ("session.id", declared.session_id),
        ("iris.input", declared.input),
        ("iris.output", declared.output if _is_answer(header, declared) else None),
    ):
        if value is not None:
            first_span.attributes[key] = value
    return assemble(trace_id, spans, limits, "langfuse")


def _is_answer(header: Object, declared: Trace) -> bool:
    """A graph's whole state is no answer: its observations show which part of it is."""
    output = unpacked(header.get("output"))
    return not isinstance(output, dict) or declared.output != as_text(output)


def _span(row: Object, position: int, limits: Limits) -> TraceSpan:
    kind = string(row.get("type"))
    metadata = obj(unpacked(row.get("metadata")))
    usage = _usage(row)
    cost = amount(dig(unpacked(row.get("cost_details")), "total"))
    found = unpacked(row.get("output")) if kind == "RETRIEVER" else None
    attributes = {
        "gen_ai.operation.name": _OPERATIONS.get(kind),
        "gen_ai.request.model": label(first(row, "model", "provided_model_name")),
        "gen_ai.tool.definitions": _definitions(row),
        "gen_ai.tool.call.id": dig(metadata, "attributes", "gen_ai.tool.call.id"),
        # Langfuse writes a cost of 0 for a model that it has no price for.
        "gen_ai.usage.cost": cost
        or amount(first(row, "total_cost", "calculated_total_cost"))
        or None,
        "input.value": unpacked(row.get("input")),
        "output.value": unpacked(row.get("output")),
        "retrieval.documents.0.document.content": as_text(found) if found else None,
        "session.id": label(row.get("session_id")),
        "iris.agent_name": label(row.get("trace_name")),
    }
    if kind == "TOOL":
        attributes["input.value"] = arguments_of(attributes["input.value"])
    fields = {
        "span_id": label(row.get("id")) or str(position),
        "parent_span_id": label(row.get("parent_observation_id")),
        "name": string(row.get("name")),
        "kind": _KINDS.get(kind, "INTERNAL"),
        "start_time": moment(row.get("start_time")),
        "end_time": moment(row.get("end_time")),
        "status_code": "ERROR" if row.get("level") == "ERROR" else "UNSET",
        "status_message": string(row.get("status_message")) or None,
        "attributes": span_attributes(attributes, usage),
    }
    return checked_span(fields, limits)


def _definitions(row: Object) -> list[Object] | None:
    listed = unpacked(row.get("tool_definitions"))
    by_name = [{"name": name, **obj(unpacked(tool))} for name, tool in obj(listed).items()]
    return by_name or objects(listed) or None


def _usage(row: Object) -> TokenUsage | None:
    """Langfuse's counts are separate buckets, unless their total shows that they overlap."""
    details = obj(unpacked(row.get("usage_details"))) or obj(unpacked(row.get("usage")))
    counts = {key: tokens for key, value in details.items() if (tokens := count(value))}

    def added(*words: str) -> int:
        return sum(tokens for key, tokens in counts.items() if any(word in key for word in words))

    prompt = (
        first(counts, "input", "input_tokens", "prompt_tokens")
        or count(row.get("prompt_tokens"))
        or 0
    )
    completion = (
        first(counts, "output", "output_tokens", "completion_tokens")
        or count(row.get("completion_tokens"))
        or 0
    )
    if counts.get("total") != prompt + completion:
        prompt = max(prompt, added("input", "prompt", "cache"))
        completion = max(completion, added("output", "completion", "reasoning"))
    return token_usage(
        prompt,
        completion,
        cached=added("cached", "cache_read"),
        cache_write=added("cache_creation", "cache_write") or None,
        reasoning=added("reasoning") or None,
        total=counts.get("total"),
    )


def _mark_untyped_tools(spans: list[TraceSpan]) -> None:
    """Older exports record a tool's run as a plain span, named as the model asked for it."""
    replies = (event for span in spans if span.kind == "LLM" for event in Operation(span).reply)
    requested = {event.name for event in replies if isinstance(event, Called)}
    requested -= {span.name for span in spans if span.kind == "TOOL"}
    for span in spans:
        returns_message = dig(span.attributes, "output.value", "type") == "tool"
        named = _TOOL_SPAN.fullmatch(span.name)
        if span.kind == "INTERNAL" and (named or span.name in requested or returns_message):
            span.kind = "TOOL"
            span.attributes["input.value"] = arguments_of(span.attributes.get("input.value"))
        if span.kind == "TOOL" and named:
            span.attributes["gen_ai.tool.name"] = named[1]
