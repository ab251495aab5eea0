"""A stored trace and its verdict as OTLP/JSON spans, in the GenAI conventions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from iris_core.judging.masking import Masker, mask_json, secret_spans
from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import StoredTrace
from iris_core.readers.loose import Object, as_text, dig, digest, moment
from iris_core.version import VERSION

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST_NANOSECOND = 2**63 - 1
_KINDS = {
    "INTERNAL": 1,
    "TOOL": 1,
    "SERVER": 2,
    "CLIENT": 3,
    "LLM": 3,
    "PRODUCER": 4,
    "CONSUMER": 5,
}
_STATUSES = {"UNSET": 0, "OK": 1, "ERROR": 2}


def export_request(spans: Sequence[Object], service_name: str) -> bytes:
    """Return the body of a request."""
    batch = {
        "resource": {"attributes": _attributes({"service.name": service_name})},
        "scopeSpans": [{"scope": {"name": "iris", "version": VERSION}, "spans": spans}],
    }
    return json.dumps({"resourceSpans": [batch]}).encode()


def trace_spans(
    trace: StoredTrace, evaluation: Evaluation | None, maskers: Sequence[Masker]
) -> list[Object]:
    """Return a span for the turn, and below it the trace's own spans or else its tool calls."""
    wire = mask_json(trace.to_wire(), maskers, secret_spans(evaluation))
    start = _nanoseconds(trace.timestamp or trace.created_at)
    below = _own_spans(wire) if trace.spans else _tool_spans(wire, start)
    return [_turn_span(wire, start), *below]


def verdict_span(trace_id: str, evaluation: Evaluation) -> Object:
    """Return a verdict as a span of its own, since it may come later than its trace."""
    verdict, judged_at = evaluation.verdict, _nanoseconds(evaluation.provenance.judged_at)
    attributes = {
        "iris.evaluation_id": evaluation.id,
        "iris.verdict": verdict.state,
        "iris.verdict.basis": verdict.basis,
        "iris.verdict.by": verdict.by,
        "iris.verdict.reason": verdict.reason,
        "iris.fired_rules": [result.rule_name for result in evaluation.failures],
        "iris.score": evaluation.score,
    }
    span = _span(trace_id, ("verdict", evaluation.id), "iris.verdict", judged_at, attributes)
    return span | _status(verdict.reason if verdict.state == "fail" else None)


def _turn_span(trace: Object, start: int) -> Object:
    attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": trace["agent_name"],
        "gen_ai.conversation.id": trace.get("session_id"),
        "gen_ai.request.model": dig(trace, "metadata", "model"),
        "gen_ai.usage.input_tokens": dig(trace, "token_usage", "prompt_tokens"),
        "gen_ai.usage.output_tokens": dig(trace, "token_usage", "completion_tokens"),
        "iris.run": trace.get("run_id"),
        **{
            f"iris.{name}": trace.get(name)
            for name in ("agent_name", "framework", "input", "output", "cost_usd", "case_key")
        },
    }
    name = f"invoke_agent {trace['agent_name']}"
    span = _span(trace["trace_id"], None, name, start, attributes)
    return span | {"parentSpanId": "", "endTimeUnixNano": str(_after(start, trace))}


def _tool_spans(trace: Object, start: int) -> Iterator[Object]:
    """Calls have no times of their own, so each starts where the one before it ended."""
    for index, call in enumerate(trace.get("tool_calls", ())):
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": call["tool_name"],
            "gen_ai.tool.call.id": call.get("call_id"),
            "gen_ai.tool.call.arguments": as_text(call["input"]) if "input" in call else None,
            "gen_ai.tool.call.result": as_text(call["output"]) if "output" in call else None,
        }
        name = f"execute_tool {call['tool_name']}"
        span = _span(trace["trace_id"], index, name, start, attributes)
        start = _after(start, call)
        yield span | {"endTimeUnixNano": str(start)} | _status(call.get("error"))
        start += 1000


def _own_spans(trace: Object) -> Iterator[Object]:
    trace_id, known = trace["trace_id"], {span["span_id"] for span in trace["spans"]}
    for own in trace["spans"]:
        start, parent = _nanoseconds(own["start_time"]), own.get("parent_span_id")
        yield _span(trace_id, own["span_id"], own["name"], start, own["attributes"]) | {
            "parentSpanId": _span_id(trace_id, parent if parent in known else None),
            "kind": _KINDS[own["kind"]],
            "endTimeUnixNano": str(_nanoseconds(own.get("end_time", own["start_time"]))),
            "status": {
                "code": _STATUSES[own["status_code"]],
                "message": own.get("status_message", ""),
            },
            "events": [
                {
                    "name": event["name"],
                    "timeUnixNano": str(_nanoseconds(event["timestamp"])),
                    "attributes": _attributes(event.get("attributes", {})),
                }
                for event in own["events"]
            ],
        }


def _span(trace_id: str, key: object, name: str, start: int, attributes: Object) -> Object:
    """`key` tells a span from the others of its trace, and is None for the turn's."""
    return {
        "traceId": trace_id,
        "spanId": _span_id(trace_id, key),
        "parentSpanId": _span_id(trace_id, None),
        "name": name,
        "kind": _KINDS["INTERNAL"],
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start),
        "attributes": _attributes(attributes),
    }


def _span_id(trace_id: str, key: object) -> str:
    return digest(trace_id, key)[:16]


def _status(error: str | None) -> Object:
    return {"status": {"code": _STATUSES["ERROR"], "message": error}} if error else {}


def _nanoseconds(time: datetime | str) -> int:
    since = ((time if isinstance(time, datetime) else moment(time)) or _EPOCH) - _EPOCH
    return min(max(since // timedelta(microseconds=1) * 1000, 0), _LATEST_NANOSECOND)


def _after(start: int, timed: Object) -> int:
    latency = timed.get("latency_ms")  # text, if it looked like a secret and was masked
    return min(start + int(latency * 1e6 if isinstance(latency, float) else 0), _LATEST_NANOSECOND)


def _attributes(values: Mapping[str, Any]) -> list[Object]:
    return [{"key": key, "value": _value(item)} for key, item in values.items() if item is not None]


def _value(value: Any) -> Object:
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int) and value.bit_length() < 64:
        return {"intValue": str(value)}
    if isinstance(value, float):
        return {"doubleValue": value}
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return {"arrayValue": {"values": [_value(item) for item in value]}}
    return {"stringValue": as_text(value)}
