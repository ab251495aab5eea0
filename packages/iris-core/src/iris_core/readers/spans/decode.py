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
from ..loose import (
    Object,
    count,
    decoded,
    dig,
    digest,
    first,
    items,
    label,
    moment,
    obj,
    objects,
    string,
)
from ..notices import unplaced
from .conventions import DROPPED, RESOURCE, RESOURCE_KEYS, agent_kind
from .dialects import standard_attributes
from .logs import LOG_RECORD

_HEX = re.compile(r"(?:0x)?([0-9a-fA-F]{32}|[0-9a-fA-F]{16})")
_BASE64 = re.compile(r"[\w+/-]{22}==|[\w+/-]{11}=", re.ASCII)
_OTLP_KINDS = ("INTERNAL", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER")
_STATUSES = ("UNSET", "OK", "ERROR")
_ENVELOPES = ("resourceSpans", "resource_spans", "batches")
_LOG_ENVELOPES = ("resourceLogs", "resource_logs")
_LISTS = ("spans", "data")
_LOG_TIMES = (
    *("timeUnixNano", "time_unix_nano", "timestamp"),
    *("observedTimeUnixNano", "observed_time_unix_nano", "observed_timestamp"),
)
_CONTENT_IN_LOGS = ("prompt", "response", "response_text", "function_args", "tool_parameters")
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
    if any(key in record for key in (*_ENVELOPES, *_LOG_ENVELOPES)):
        return True
    dumped = objects(first(record, *_LISTS))[:1] or [record]
    has_attributes = any(key.partition(".")[0] == "attributes" for key in dumped[0])
    return has_attributes and _trace_id(dumped[0]) is not None


def spans_in(record: Any, limits: Limits) -> Iterator[Located | InvalidTraceError]:
    """Yield each span of a decoded OTLP/JSON request or span dump, or why it cannot be used."""
    record = obj(record)
    if not record.keys().isdisjoint(_ENVELOPES):
        for batch in objects(first(record, *_ENVELOPES)):
            resource = _resource(batch.get("resource"))
            for scope in objects(first(batch, *_SCOPES)):
                for span in items(scope.get("spans")):
                    yield _located(obj(span), resource, limits)
    elif not record.keys().isdisjoint(_LOG_ENVELOPES):
        for batch in objects(first(record, *_LOG_ENVELOPES)):
            resource = _resource(batch.get("resource"))
            for scope in objects(first(batch, "scopeLogs", "scope_logs")):
                for n, log in enumerate(objects(first(scope, "logRecords", "log_records"))):
                    yield from _logged(log | {"body": _value(log.get("body"))}, n, resource, limits)
    else:
        for n, span in enumerate(map(obj, items(first(record, *_LISTS)) or [record])):
            resource = _resource(span.get("resource"))
            if "body" in span and "name" not in span:
                yield from _logged(span, n, resource, limits)
            else:
                yield _located(_unflattened(span), resource, limits)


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
    if kind := string(raw.get("span_kind")):  # Phoenix keeps it apart, and may nest the rest.
        attributes = {"openinference.span.kind": kind, **_dotted(attributes)}
    if dropped := count(first(raw, "droppedAttributesCount", "dropped_attributes_count")):
        attributes[DROPPED] = dropped
    name = string(raw.get("name"))
    status = raw.get("status") or {
        "code": raw.get("status_code"),
        "message": raw.get("status_message"),
    }
    start = moment(first(raw, *_STARTS))
    fields = {
        "span_id": span_id,
        "parent_span_id": _id(parent or dig(raw, "parentSpanContext", "spanId")),
        "name": name,
        "kind": agent_kind(standard_attributes(name, attributes))
        or _named(raw.get("kind"), _OTLP_KINDS),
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


def _logged(
    log: Object, position: int, resource: Object, limits: Limits
) -> Iterator[Located | InvalidTraceError]:
    """Yield a record of a model call's content. An application's other logs are passed over."""
    attributes, body = _attributes(log.get("attributes")), log.get("body")
    name = string(first(log, "eventName", "event_name") or attributes.get("event.name"))
    if not name.startswith("gen_ai."):
        if name and not attributes.keys().isdisjoint(_CONTENT_IN_LOGS):
            unplaced("log event", name)
        return
    trace_id, span_id = _trace_id(log), _id(first(log, "spanId", "span_id"))
    if trace_id is None or span_id is None:
        yield InvalidTraceError(f"a log record {name[:60]} names no span, so it cannot be placed")
        return
    time = next((log[key] for key in _LOG_TIMES if moment(log.get(key))), None)
    fields = attributes | (obj(decoded(body)) or ({"content": body} if body else {}))
    own = {LOG_RECORD: _nanoseconds(time), "otel.log_position": position, RESOURCE: resource}
    span = {
        "span_id": digest(span_id, name, time, fields)[:16],
        "parent_span_id": span_id,
        "name": name,
        "start_time": moment(time),
        "attributes": own,
        "events": [{"name": name, "timestamp": moment(time), "attributes": fields}],
    }
    try:
        yield Located(trace_id, checked_span(span, limits))
    except InvalidTraceError as error:
        yield error


def _nanoseconds(time: Any) -> int:
    if str(time).isdecimal():
        return int(time)
    return round(found.timestamp() * 1e6) * 1000 if (found := moment(time)) else 0


def _unflattened(row: Object) -> Object:
    """A table of spans, as Phoenix exports it, has a column for each attribute."""
    if "attributes" in row:
        return row
    filled = {key: value for key, value in row.items() if value not in (None, "")}
    prefix = "attributes."
    attributes = {k.removeprefix(prefix): v for k, v in filled.items() if k.startswith(prefix)}
    own = {key.removeprefix("context."): value for key, value in filled.items()}
    lists = {
        k: decoded(v)
        for k, v in attributes.items()
        if k.endswith(("messages", "documents", "tools"))
    }
    return own | {"attributes": attributes | lists, "events": decoded(filled.get("events"))}


def _dotted(attributes: Object, prefix: str = "") -> Object:
    """Spell nested objects and lists of them as OpenInference's keys, such as `llm.tools.0.x`."""
    flat: Object = {}
    for key, value in attributes.items():
        is_content = key.endswith(("value", "metadata", "json_schema", "arguments", "content"))
        inner = dict(enumerate(value)) if objects(value) else value
        if isinstance(inner, dict) and inner and not is_content:
            flat |= _dotted({str(k): item for k, item in inner.items()}, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _context(raw: Object) -> Object:
    return obj(first(raw, "context", "spanContext", "_spanContext"))


def _trace_id(raw: Object) -> str | None:
    return _id(
        first(raw, "traceId", "trace_id", "context.trace_id")
        or first(_context(raw), "traceId", "trace_id")
    )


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
