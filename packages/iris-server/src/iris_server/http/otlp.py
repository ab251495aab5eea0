"""`POST /v1/traces` and `/v1/logs`: OTLP over HTTP, in protobuf or JSON."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from litestar import Request, Response, post
from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.enums import ScopeType
from litestar.exceptions import HTTPException
from litestar.params import RawBody
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from pydantic import Field

from iris_core.errors import IrisError, LimitError
from iris_core.model.base import CamelWire, Wire, always_written
from iris_core.readers.loose import items, objects
from iris_core.readers.spans import protobuf
from iris_core.readers.spans.decode import spans_in

from ..services.decoding import decode_request
from ..services.recording import Logged
from ..services.replies import StoredOne
from ..services.runtime import Runtime
from ..services.spans import Received, receive_spans
from .binding import TheRuntime
from .guard import INGEST

_TRACES, _LOGS = "/v1/traces", "/v1/logs"
# The keys under which each signal's JSON nests its records.
_NESTING = {
    _TRACES: ("resourceSpans", "scopeSpans", "spans"),
    _LOGS: ("resourceLogs", "scopeLogs", "logRecords"),
}
_PROTOBUF = "application/x-protobuf"
_JSON = "application/json"
_FULL_TRACES_A_REQUEST = 10
_WANTED = ("input", "output", "token_usage")


class PartialSuccess(CamelWire):
    """The spans or log records that were refused, and the first cause."""

    rejected_spans: int | None = None
    rejected_log_records: int | None = None
    error_message: str


class StoredSpans(StoredOne):
    """The trace that some spans belong to, and what it `lacked`."""

    otel_trace_id: str | None = None
    agent_name: str
    spans: int
    steps: int
    lacked: list[str]

    _nulls = always_written("cost_usd")


class UnjudgedSpans(StoredSpans):
    """A trace that could not be judged as its spans asked."""

    evaluation_error: str

    _nulls = always_written("cost_usd", "evaluation")


class WaitingSpans(Wire):
    """A long trace whose newest spans are stored, and will be merged with the next ones."""

    trace_id: str
    otel_trace_id: str
    status: Literal["waiting"]
    spans: int


class SpanReceipts(Wire):
    """What Iris adds to OTLP's reply."""

    count: int
    evaluate_on_ingest: bool
    stored: list[UnjudgedSpans | StoredSpans | WaitingSpans]


class ExportReply(CamelWire):
    """OTLP's reply in JSON."""

    partial_success: PartialSuccess | None = None
    receipts: SpanReceipts = Field(serialization_alias="iris-eval")


@post(_TRACES, status_code=200, opt=INGEST, sync_to_thread=True)
def export_spans(
    runtime: TheRuntime, request: Request[Any, Any, Any], body: RawBody
) -> Response[ExportReply]:
    """Take OpenTelemetry spans, as OTLP in protobuf or JSON."""
    return _export(runtime, request, body, _TRACES)


@post(_LOGS, status_code=200, opt=INGEST, sync_to_thread=True)
def export_logs(
    runtime: TheRuntime, request: Request[Any, Any, Any], body: RawBody
) -> Response[ExportReply]:
    """Take the log records that hold a model call's messages, and join them to its span."""
    return _export(runtime, request, body, _LOGS)


def _export(
    runtime: Runtime, request: Request[Any, Any, Any], body: bytes, path: str
) -> Response[ExportReply]:
    iris, media_type = runtime.iris, _media_type(request.headers.get("content-type", ""))
    if media_type not in (_PROTOBUF, _JSON):
        raise HTTPException(f"Content-Type should be {_PROTOBUF} or {_JSON}", status_code=415)
    record = (_from_protobuf if media_type == _PROTOBUF else _from_json)(runtime, body, path)
    try:
        received = receive_spans(iris, spans_in(record, iris.settings.limits))
    except LimitError as error:
        raise HTTPException(str(error), status_code=413) from None
    warning = received.first_fault or next(iter(received.unjudged.values()), "")
    if media_type == _PROTOBUF:
        binary: Any = protobuf.response(received.rejected_spans, warning)
        return Response(binary, media_type=_PROTOBUF)
    counted = {
        "rejected_log_records" if path == _LOGS else "rejected_spans": received.rejected_spans
    }
    partial = PartialSuccess(error_message=warning, **counted)
    waiting = [
        WaitingSpans(trace_id=held.trace_id, otel_trace_id=i, status="waiting", spans=held.total)
        for i, held in received.held.items()
    ]
    entries = [_entry(i, logged, received) for i, logged in received.by_sent_id.items()]
    receipts = SpanReceipts(
        count=len(entries) + len(waiting),
        evaluate_on_ingest=iris.server.otel.evaluate_on_ingest,
        stored=[*entries, *waiting],
    )
    return Response(ExportReply(partial_success=partial if warning else None, receipts=receipts))


def _media_type(header: str) -> str:
    return header.partition(";")[0].strip().lower()


def _from_protobuf(runtime: Runtime, body: bytes, path: str) -> dict[str, Any]:
    request = protobuf.parse_request(body, logs=path == _LOGS)
    _check_span_count(runtime, protobuf.span_count(request))
    return protobuf.as_record(request)


def _from_json(runtime: Runtime, body: bytes, path: str) -> dict[str, Any]:
    sent, (outer, middle, inner) = decode_request(body, runtime), _NESTING[path]
    batches = sent.get(outer, None if sent else []) if isinstance(sent, dict) else None
    if not isinstance(batches, list):
        raise IrisError(
            f'the body should be an OTLP request, {{"{outer}": [...]}}. '
            "Send Iris's own traces to /api/v1/traces."
        )
    scopes = (scope for batch in objects(batches) for scope in objects(batch.get(middle)))
    _check_span_count(runtime, sum(len(items(scope.get(inner))) for scope in scopes))
    return {outer: batches}


def _check_span_count(runtime: Runtime, count: int) -> None:
    """An empty span takes two bytes, so the size of the body bounds too little."""
    if count > (most := _FULL_TRACES_A_REQUEST * runtime.iris.settings.limits.steps):
        setting = f"{_FULL_TRACES_A_REQUEST} times the setting limits.steps"
        raise HTTPException(f"more than {most:,} spans in one request ({setting})", status_code=413)


def _entry(sent_id: str, logged: Logged, received: Received) -> StoredSpans:
    trace, fault = logged.trace, received.unjudged.get(logged.trace.external_id)
    return (UnjudgedSpans if fault else StoredSpans).of(
        logged,
        evaluation=None if fault else logged.evaluation,
        evaluation_error=fault,
        otel_trace_id=sent_id,
        agent_name=trace.agent_name,
        spans=len(trace.spans or ()),
        steps=len(trace.tool_calls or ()),
        lacked=[name for name in _WANTED if getattr(trace, name) is None],
    )


@dataclass
class OtlpRefusals:
    """Gives every refusal on the route, a guard's too, the `Status` body that OTLP asks for."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP or scope["path"].rstrip("/") not in _NESTING:
            await self.app(scope, receive, send)
            return
        is_binary = _media_type(Headers.from_scope(scope).get("content-type", "")) == _PROTOBUF
        refusal: Message | None = None

        async def send_as_status(message: Message) -> None:
            nonlocal refusal
            if message["type"] == "http.response.start" and message["status"] >= 400:
                refusal = message
            elif refusal and message["type"] == "http.response.body":
                body = _status(json.loads(message["body"])["error"], is_binary=is_binary)
                headers = MutableScopeHeaders.from_message(refusal)
                headers["content-type"] = _PROTOBUF if is_binary else _JSON
                headers["content-length"] = str(len(body))
                await send(refusal)
                await send({**message, "body": body})
            else:
                await send(message)

        await self.app(scope, receive, send_as_status)


def _status(message: str, *, is_binary: bool) -> bytes:
    # `error` is where the rest of the API, and so the Python client, keeps it.
    as_json = {"message": message, "error": message}
    return protobuf.status(message) if is_binary else json.dumps(as_json).encode()
