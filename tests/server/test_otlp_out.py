import json
import socket
import threading
from contextlib import closing

import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from iris_server.otel import exporter
from support.formats import genai_spans, otlp
from support.models import Status
from support.serving import CLEAN, LEAK, SSN, runtime_with
from support.stores import log

TAKEN = Status(200, "{}")
TURN = {
    "input": "Where is my refund?",
    "output": CLEAN,
    "session_id": "talk",
    "token_usage": {"prompt_tokens": 90, "completion_tokens": 10},
    "tool_calls": [
        {"tool_name": "find", "input": {"id": 7}, "error": "timed out", "latency_ms": 5},
        {"tool_name": "find", "input": {"id": 7}, "output": "approved"},
    ],
}


@pytest.fixture
def collector(model, monkeypatch):
    monkeypatch.setattr(exporter, "_RETRY_SECONDS", (0, 0))
    model.replies = [TAKEN]
    return model


def exporting(endpoint, **more):
    return closing(runtime_with(otel={"endpoint": endpoint, **more}).iris)


def spans_at(collector):
    batches = (sent.body["resourceSpans"][0] for sent in collector.requests)
    return [span for batch in batches for span in batch["scopeSpans"][0]["spans"]]


def test_a_trace_and_its_verdict_arrive_masked(collector):
    with exporting(collector.url, headers="x-team=a%20b", serviceName="gate") as iris:
        [logged] = log(iris, TURN | {"output": LEAK})
    [sent] = collector.requests
    assert (sent.path, sent.headers["x-team"]) == ("/v1/traces", "a b")
    request = ParseDict(sent.body, ExportTraceServiceRequest())
    assert request.resource_spans[0].resource.attributes[0].value.string_value == "gate"
    assert SSN not in json.dumps(sent.body)

    turn, *below = spans_at(collector)
    assert (turn["name"], turn["traceId"]) == ("invoke_agent support", logged.trace.trace_id)
    assert [(s["name"], s["parentSpanId"], "status" in s) for s in below] == [
        ("execute_tool find", turn["spanId"], True),
        ("execute_tool find", turn["spanId"], False),
        ("iris.verdict", turn["spanId"], True),
    ]
    assert {"key": "iris.verdict", "value": {"stringValue": "fail"}} in below[-1]["attributes"]


def test_another_iris_reads_back_what_was_sent(api, tmp_path, monkeypatch):
    monkeypatch.setenv("IRIS_HOME", str(tmp_path / "sender"))
    with exporting(f"{api.base_url}/v1/traces") as iris:
        log(iris, TURN)
    [trace] = api.get("/api/v1/traces").json()["traces"]
    assert all(trace[field] == TURN[field] for field in ("input", "output", "session_id"))
    assert all(
        call.items() <= read.items()
        for call, read in zip(TURN["tool_calls"], trace["tool_calls"], strict=True)
    )
    assert trace["token_usage"]["total_tokens"] == 100


def test_a_traces_own_spans_keep_their_parents(collector):
    timed = {"start_time": "2026-06-01T10:00:00Z", "attributes": {"n": 2**70, "odd": [{"a": 1}]}}
    spans = [
        {"span_id": "a", "name": "plan", **timed},
        {"span_id": "b", "parent_span_id": "a", "name": "look", "kind": "TOOL", **timed},
    ]
    with exporting(collector.url) as iris:
        log(iris, {"spans": spans})
    turn, plan, look, _ = spans_at(collector)
    assert (plan["parentSpanId"], look["parentSpanId"]) == (turn["spanId"], plan["spanId"])
    ParseDict(collector.requests[0].body, ExportTraceServiceRequest())


def test_only_what_is_new_is_sent(collector):
    with exporting(collector.url) as iris:
        for _ in range(2):
            log(iris, {"external_id": "e", "run": "r"}, evaluate=False)
        log(iris, {"external_id": "e", "run": "r"})
    assert [s["name"] for s in spans_at(collector)] == ["invoke_agent support", "iris.verdict"]


def test_spans_are_not_sent_back_to_a_collector(collector, serve):
    api = serve(otel={"endpoint": collector.url})
    arrived = threading.Event()
    collector.replies = [lambda _: arrived.set() or TAKEN]
    api.post("/v1/traces", json=otlp(*genai_spans()))
    own = api.post("/api/v1/traces", json={"agent_name": "a", "output": CLEAN}).json()
    arrived.wait()
    assert {span["traceId"] for span in spans_at(collector)} == {own["trace_id"]}


@pytest.mark.parametrize(("status", "requests"), [(503, 2), (400, 1)])
def test_only_a_passing_fault_is_retried(collector, caplog, status, requests):
    done = threading.Event()
    collector.replies = [
        lambda _: (requests == 1 and done.set()) or Status(status),
        lambda _: done.set() or TAKEN,
    ]
    with exporting(collector.url) as iris:
        log(iris, TURN)
        done.wait()
    assert len(collector.requests) == requests
    assert ("it answered 400" in caplog.text) == (status == 400)


def test_a_dead_collector_fails_no_write_and_is_reported_once(caplog):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}"
        with exporting(endpoint, headers="x-key=hunter2") as iris:
            assert [log(iris, TURN)[0].outcome for _ in range(3)] == ["created"] * 3
    assert caplog.text.count("cannot be reached") == 1
    assert "did not get 3 of 3 traces" in caplog.text
    assert "hunter2" not in caplog.text


def test_writes_go_on_while_the_collector_hangs_and_the_queue_is_bounded(
    collector, caplog, monkeypatch
):
    monkeypatch.setattr(exporter, "_QUEUE_TRACES", 2)
    hanging, released = threading.Event(), threading.Event()
    collector.replies = [lambda _: hanging.set() or (released.wait() and TAKEN)]
    with exporting(collector.url) as iris:
        log(iris, TURN)
        hanging.wait()
        assert len(log(iris, *[TURN] * 5)) == 5
        released.set()
    assert caplog.text.count("the queue is full") == 1
    assert "did not get 3 of 6 traces" in caplog.text


def test_the_collector_says_how_long_to_wait_and_what_it_refused(collector, caplog, monkeypatch):
    monkeypatch.setattr(exporter, "_RETRY_SECONDS", (600, 600))
    done = threading.Event()
    partial = {"partialSuccess": {"rejectedSpans": "2", "errorMessage": f"bad value {SSN}"}}
    collector.replies = [
        Status(429, headers={"retry-after": "0"}),
        lambda _: done.set() or Status(200, json.dumps(partial)),
    ]
    with exporting(collector.url) as iris:
        log(iris, TURN)
        assert done.wait(60)
    assert len(collector.requests) == 2
    assert "it refused 2 spans ('bad value ***********')" in caplog.text
