"""OTLP's binary encoding."""

import base64
from collections.abc import Iterable
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTracePartialSuccess,
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from ...errors import IrisError

Request = ExportTraceServiceRequest | ExportLogsServiceRequest


def parse_request(content: bytes, *, logs: bool = False) -> Request:
    """Decode an export request of spans or of log records, or raise `IrisError`."""
    kind = ExportLogsServiceRequest if logs else ExportTraceServiceRequest
    try:
        return kind.FromString(content)
    except DecodeError:
        raise IrisError(
            f"the body is no {kind.__name__} in protobuf. For JSON, send "
            "Content-Type: application/json."
        ) from None


def span_count(request: Request) -> int:
    """Return how many spans or log records a request holds."""
    if isinstance(request, ExportLogsServiceRequest):
        return sum(len(s.log_records) for batch in request.resource_logs for s in batch.scope_logs)
    return sum(len(scope.spans) for batch in request.resource_spans for scope in batch.scope_spans)


def as_record(request: Request) -> dict[str, Any]:
    """Return what the span reader takes. `MessageToDict` would take most of a request's time."""
    if isinstance(request, ExportLogsServiceRequest):
        return {
            "resourceLogs": [
                {
                    "resource": {"attributes": _attributes(batch.resource.attributes)},
                    "scopeLogs": [{"logRecords": logs}],
                }
                for batch in request.resource_logs
                if (logs := [_log(log) for scope in batch.scope_logs for log in scope.log_records])
            ]
        }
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
    """Encode the answer to a request that was taken. That for logs has the same bytes."""
    partial = ExportTracePartialSuccess(rejected_spans=rejected_spans, error_message=message)
    answer = ExportTraceServiceResponse(partial_success=partial if message else None)
    return answer.SerializeToString()


def status(message: str) -> bytes:
    """Encode a `google.rpc.Status`, which like this message keeps its text in field 2."""
    return ExportTracePartialSuccess(error_message=message).SerializeToString()


def status_message(content: bytes) -> str:
    """Decode what `status` encoded."""
    return ExportTracePartialSuccess.FromString(content).error_message


def _span(span: Span) -> dict[str, Any]:
    return {
        "traceId": span.trace_id.hex(),
        "spanId": span.span_id.hex(),
        "parentSpanId": span.parent_span_id.hex(),
        "name": span.name,
        "kind": span.kind,
        "droppedAttributesCount": span.dropped_attributes_count,
        "startTimeUnixNano": span.start_time_unix_nano,
        "endTimeUnixNano": span.end_time_unix_nano,
        "status": {"code": span.status.code, "message": span.status.message},
        "attributes": _attributes(span.attributes),
        "events": [
            {"name": e.name, "time": e.time_unix_nano, "attributes": _attributes(e.attributes)}
            for e in span.events
        ],
    }


def _log(log: LogRecord) -> dict[str, Any]:
    return {
        "traceId": log.trace_id.hex(),
        "spanId": log.span_id.hex(),
        "eventName": log.event_name,
        "timeUnixNano": log.time_unix_nano or log.observed_time_unix_nano,
        "attributes": _attributes(log.attributes),
        "body": {"decoded": _value(log.body)},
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
