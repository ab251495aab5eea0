"""From OTLP/JSON, or an SDK's own dump, to spans that carry all that assembling them needs."""

import base64
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from ...errors import InvalidTraceError
from ...model.limits import Limits
from ...model.trace import TraceSpan
from ...model.validation import explain
from ..loose import Object, count, dig, first, items, label, moment, obj, objects, string
from .conventions import RESOURCE, RESOURCE_KEYS, agent_kind

_HEX = re.compile(r"(?:0x)?([0-9a-fA-F]{32}|[0-9a-fA-F]{16})")
_BASE64 = re.compile(r"[\w+/-]{22}==|[\w+/-]{11}=", re.ASCII)
_OTLP_KINDS = ("INTERNAL", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER")
_STATUSES = ("UNSET", "OK", "ERROR")
_ENVELOPES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timestamp")
_ENDS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_EVENT_TIMES = ("timeUnixNano", "time_unix_nano", "timestamp", "time")


class Located(NamedTuple):
    """A span and the id of its trace."""

    trace_id: str
    span: TraceSpan


def holds_spans(record: Object) -> bool:
    """Whether an object is an OTLP export request, a dumped span or a list of those."""
    if any(key in record for key in _ENVELOPES):
        return True
    dumped = objects(record.get("spans"))[:1] or [record]
    return "attributes" in dumped[0] and _trace_id(dumped[0]) is not None


def spans_in(record: Any, limits: Limits) -> Iterator[Located | InvalidTraceError]:
    """Yield each span of a decoded OTLP/JSON request or span dump, or why it cannot be used."""
    record = obj(record)
    if not record.keys().isdisjoint(_ENVELOPES):
        for batch in objects(first(record, *_ENVELOPES)):
            resource = _resource(batch.get("resource"))
            for scope in objects(first(batch, *_SCOPES)):
                for span in items(scope.get("spans")):
                    yield _located(obj(span), resource, limits)
    else:
        for span in map(obj, items(record.get("spans")) or [record]):
            yield _located(span, _resource(span.get("resource")), limits)


def checked_span(fields: Object, limits: Limits) -> TraceSpan:
    """Validate a span's fields, or raise `InvalidTraceError`."""
    if fields["start_time"] is None:
        raise InvalidTraceError(
            f"span {fields['span_id']}: its start time is missing or unreadable"
        )
    try:
        return TraceSpan.model_validate(fields, context=limits)
    except ValidationError as error:
        raise InvalidTraceError(f"span {fields['span_id']}: {explain(error, TraceSpan)}") from None


def _located(raw: Object, resource: Object, limits: Limits) -> Located | InvalidTraceError:
    trace_id = _trace_id(raw)
    span_id = _id(first({**_context(raw), **raw}, "spanId", "span_id", "id"))
    if trace_id is None or span_id is None:
        return InvalidTraceError(f"a span has no {'spanId' if trace_id else 'traceId'}")
    parent = first(raw, "parentSpanId", "parent_span_id", "parent_id", "parentId")
    attributes = {**_attributes(raw.get("attributes")), "otel.span_id": span_id}
    status = raw.get("status")
    start = moment(first(raw, *_STARTS))
    fields = {
        "span_id": span_id,
        "parent_span_id": _id(parent or dig(raw, "parentSpanContext", "spanId")),
        "name": string(raw.get("name")),
        "kind": agent_kind(attributes) or _named(raw.get("kind"), _OTLP_KINDS),
        "start_time": start,
        "end_time": moment(first(raw, *_ENDS)),
        "status_code": _named(first(obj(status), "code", "status_code") or status, _STATUSES),
        "status_message": string(first(obj(status), "message", "description")) or None,
        "attributes": {**attributes, RESOURCE: resource} if resource else attributes,
        "events": [
            {
                "name": string(first(event, "name", "event_name")),
                "timestamp": moment(first(event, *_EVENT_TIMES)) or start,
                "attributes": _attributes(event.get("attributes")),
            }
            for event in objects(first(raw, "events", "span_events"))
        ],
    }
    try:
        return Located(trace_id, checked_span(fields, limits))
    except InvalidTraceError as error:
        return error


def _context(raw: Object) -> Object:
    return obj(first(raw, "context", "spanContext", "_spanContext"))


def _trace_id(raw: Object) -> str | None:
    return _id(first(raw, "traceId", "trace_id") or first(_context(raw), "traceId", "trace_id"))


def _id(value: Any) -> str | None:
    text = label(value) or ""
    # Hex comes first, because it is valid base64 too.
    if digits := _HEX.fullmatch(text):
        text = digits[1].lower()
    elif _BASE64.fullmatch(text):
        text = base64.b64decode(text, altchars=b"-_").hex()
    return text if text.strip("0") else None


def _named(value: Any, names: tuple[str, ...]) -> str:
    """Read an enum given by number or by name, such as 2, `ERROR` or `STATUS_CODE_ERROR`."""
    if (number := count(value)) is not None and number < len(names):
        return names[number]
    return next((name for name in names if string(value).upper().endswith(name)), names[0])


def _resource(resource: Any) -> Object:
    """Keep only what assembling reads, since every span gets a copy."""
    attributes = _attributes(obj(resource).get("attributes", resource))
    kept = {key: attributes[key] for key in RESOURCE_KEYS if key in attributes}
    return {key: _short(value) for key, value in kept.items()}


def _short(value: Any) -> Any:
    if isinstance(value, list):
        return [label(item) for item in value[:8]]
    return value if isinstance(value, bool) else label(value)


def _attributes(attributes: Any) -> Object:
    if isinstance(attributes, dict):
        return attributes
    return {string(pair.get("key")): _value(pair.get("value")) for pair in objects(attributes)}


def _value(wrapped: Any) -> Any:
    if not isinstance(wrapped, dict):
        return wrapped
    kind, value = next(iter(wrapped.items()), ("", None))
    if kind.startswith("array"):
        return [_value(item) for item in items(dig(value, "values"))]
    if kind.startswith("kvlist"):
        return _attributes(items(dig(value, "values")))
    if kind.startswith("int") and re.fullmatch(r"-?[0-9]{1,20}", string(value)):
        return int(string(value))
    return value
