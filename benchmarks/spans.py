"""Made-up traces of three spans (an agent, its tool call and its model call) as OTLP protobuf."""

import json
import time
from random import Random

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans, ScopeSpans, Span

SPANS_A_TRACE = 3

Attributes = dict[str, str | int]


def export_request(traces: int, random: Random) -> bytes:
    """Return a request with OpenInference's attributes, which both Iris and Phoenix read."""
    spans = [span for _ in range(traces) for span in _order_enquiry(random)]
    batch = ResourceSpans(scope_spans=[ScopeSpans(spans=spans)])
    batch.resource.attributes.extend(_pairs({"service.name": "support"}))
    return ExportTraceServiceRequest(resource_spans=[batch]).SerializeToString()


def _order_enquiry(random: Random) -> list[Span]:
    order, days = f"ORD-{random.randint(10_000, 99_999)}", random.randint(2, 9)
    ask = f"Where is my order {order}? I need the rain jacket before the weekend."
    record = {"order_id": order, "status": "shipped", "carrier": "Northline", "days_left": days}
    answer = (
        f"Your order {order} has shipped with Northline, and should arrive in {days} days. "
        "If the rain jacket comes too late for the weekend, you can send it back."
    )
    said: Attributes = {"input.value": ask, "output.value": answer}
    looked_up: Attributes = {
        "tool.name": "get_order",
        "input.value": json.dumps({"order_id": order}),
        "output.value": json.dumps(record),
    }
    used: Attributes = {
        "llm.model_name": "gpt-4o-mini",
        "llm.token_count.prompt": random.randint(300, 900),
        "llm.token_count.completion": random.randint(30, 90),
    }
    trace_id, root, now = random.randbytes(16), random.randbytes(8), time.time_ns()
    parts = {"AGENT": said, "TOOL": looked_up, "LLM": said | used}
    return [
        Span(
            trace_id=trace_id,
            span_id=random.randbytes(8) if place else root,
            parent_span_id=root if place else b"",
            name=kind.lower(),
            start_time_unix_nano=now + place * 10**8,
            end_time_unix_nano=now + 10**9,
            attributes=_pairs({"openinference.span.kind": kind, **attributes}),
        )
        for place, (kind, attributes) in enumerate(parts.items())
    ]


def _pairs(attributes: Attributes) -> list[KeyValue]:
    return [
        KeyValue(
            key=key, value=AnyValue(int_value=v) if isinstance(v, int) else AnyValue(string_value=v)
        )
        for key, v in attributes.items()
    ]
