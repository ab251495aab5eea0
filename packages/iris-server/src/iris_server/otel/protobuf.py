"""OTLP's binary encoding."""

import base64
from collections.abc import Iterable
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTracePartialSuccess,
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from iris_core.errors import IrisError


def parse_request(content: bytes) -> ExportTraceServiceRequest:
    """Decode an export request, or raise `IrisError`."""
    try:
        return ExportTraceServiceRequest.FromString(content)
    except DecodeError:
        raise IrisError(
            "the body is no ExportTraceServiceRequest in protobuf. For JSON, send "
            "Content-Type: application/json."
        ) from None


def span_count(request: ExportTraceServiceRequest) -> int:
    """Return how many spans a request holds."""
    return sum(len(scope.spans) for batch in request.resource_spans for scope in batch.scope_spans)


def as_record(request: ExportTraceServiceRequest) -> dict[str, Any]:
    """Return what the span reader takes. `MessageToDict` would take most of a request's time."""
    return {
        "resourceSpans": [
            {
                "resource": {"attributes": _attributes(batch.resource.attributes)},
                "scopeSpans": [{"spans": spans}],
            }
            for batch in request.resource_spans
            if (spans := [_span(span) for scope in batch.scope_spans for span in scope.spans])
        ]
    }


def response(rejected_spans: int, message: str) -> bytes:
    """Encode the answer to a request that was taken, in whole or in part."""
    partial = ExportTracePartialSuccess(rejected_spans=rejected_spans, error_message=message)
    answer = ExportTraceServiceResponse(partial_success=partial if message else None)
    return answer.SerializeToString()


def status(message: str) -> bytes:
    """Encode a `google.rpc.Status`, which like this message keeps its text in field 2."""
    return ExportTracePartialSuccess(error_message=message).SerializeToString()


def _span(span: Span) -> dict[str, Any]:
    return {
        "traceId": span.trace_id.hex(),
        "spanId": span.span_id.hex(),
        "parentSpanId": span.parent_span_id.hex(),
        "name": span.name,
        "kind": span.kind,
        "startTimeUnixNano": span.start_time_unix_nano,
        "endTimeUnixNano": span.end_time_unix_nano,
        "status": {"code": span.status.code, "message": span.status.message},
        "attributes": _attributes(span.attributes),
        "events": [
            {"name": e.name, "time": e.time_unix_nano, "attributes": _attributes(e.attributes)}
            for e in span.events
        ],
    }


def _attributes(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(wrapped: AnyValue) -> Any:
    match wrapped.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return [_value(item) for item in wrapped.array_value.values]
        case "kvlist_value":
            return _attributes(wrapped.kvlist_value.values)
        case "bytes_value":
            return base64.b64encode(wrapped.bytes_value).decode()
        case scalar:
            return getattr(wrapped, scalar)
