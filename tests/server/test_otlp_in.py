import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import openai
import pytest
from iris_eval import IrisRecorder, wrap_openai
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor
from opentelemetry.trace import StatusCode

from support.formats import TRACE_ID, genai_spans, otlp, span
from support.hijack import OBEYS, READS, as_spans
from support.models import GPT
from support.serving import CLEAN, LEAK, SSN

PROTOBUF = {"content-type": "application/x-protobuf"}
JSON = {"content-type": "application/json"}


def send(api, *spans, **options):
    answer = api.post("/v1/traces", json=otlp(*spans, **options))
    assert answer.status_code == 200, answer.text
    return answer.json()


def stored(api, *spans, **options):
    [entry] = send(api, *spans, **options)["iris-eval"]["stored"]
    return entry


def listed(api, **query):
    return api.get("/api/v1/traces", params=query).json()["traces"]


def with_id(number, *spans):
    return [each | {"traceId": f"{number:032x}"} for each in spans]


@pytest.mark.parametrize(
    ("processor", "compression"),
    [(SimpleSpanProcessor, Compression.NoCompression), (BatchSpanProcessor, Compression.Gzip)],
)
def test_the_sdks_exporter(serve, monkeypatch, processor, compression):
    api = serve(security={"apiKey": "k"})
    api.headers["authorization"] = "Bearer k"
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", str(api.base_url))
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20k")
    provider = TracerProvider(resource=Resource({"service.name": "shop", "iris.run": "r1"}))
    provider.add_span_processor(processor(OTLPSpanExporter(compression=compression)))
    tracer = provider.get_tracer("test")
    words = {"iris.input": "Book the 08:15 train.", "iris.output": "I have booked your seat."}
    with tracer.start_as_current_span("turn", attributes=words):
        call = {"gen_ai.tool.name": "book_seat", "seats": [1, 2], "ratio": float("nan")}
        with tracer.start_as_current_span("book", attributes=call) as booking:
            booking.add_event("retry", {"attempt": 2})
            booking.set_status(StatusCode.ERROR, "sold out")
    provider.shutdown()

    [trace] = listed(api, verdict="fail")
    assert (trace["agent_name"], trace["run_id"], len(listed(api))) == ("shop", "r1", 1)
    assert [(c["tool_name"], c["error"]) for c in trace["tool_calls"]] == [
        ("book_seat", "sold out")
    ]
    _, child = api.get(f"/api/v1/traces/{trace['trace_id']}").json()["spans"]
    assert (child["attributes"]["seats"], child["attributes"]["ratio"]) == ([1, 2], None)
    assert child["events"][0]["attributes"] == {"attempt": 2}


def test_gzipped_json_is_priced_and_judged_and_stored_once(api):
    body = gzip.compress(json.dumps(otlp(*genai_spans())).encode())
    headers = {"content-type": "application/json; charset=utf-8", "content-encoding": "gzip"}
    first, again = (api.post("/v1/traces", content=body, headers=headers).json() for _ in "12")
    [entry] = first["iris-eval"]["stored"]
    assert "partialSuccess" not in first
    assert (entry["otel_trace_id"], entry["spans"], entry["lacked"]) == (TRACE_ID, 4, [])
    assert (entry["cost_source"], entry["evaluation"]["verdict"]["state"]) == ("estimated", "pass")
    assert again == first
    assert len(listed(api)) == 1


def test_spans_in_any_order_give_the_same_trace(api):
    _, *others = genai_spans()
    root = span(1, None, 0, 9, {})  # names no session, or each trace would follow the last
    parts = [[root], others[:2], others[2:]]
    for number, order in enumerate([[[root, *others]], *permutations(parts)], 1):
        for part in order:
            stored(api, *with_id(number, *part))
    found = listed(api, verdict="pass")
    differing = {key for trace in found for key in trace if trace[key] != found[0].get(key)}
    assert len(found) == 7
    assert differing <= {"trace_id", "external_id", "created_at", "revision", "evaluation_id"}


def test_spans_sent_at_once_are_all_kept(api):
    spans = [span(1, None, 0, 20, {}), *(span(n, 1, n, n + 1, {}) for n in range(2, 13))]
    with ThreadPoolExecutor(6) as pool:
        assert len({e["trace_id"] for e in pool.map(lambda one: stored(api, one), spans)}) == 1
    stored(api, spans[0])  # which takes any that wait with it
    assert len(listed(api)[0]["spans"]) == 12


def test_only_the_newest_verdict_counts(api):
    assert stored(api, span(1, None, 0, 3, {"iris.output": LEAK}))["evaluation"]["passed"] is False
    stored(api, span(1, None, 0, 3, {"iris.output": CLEAN}))
    assert (len(listed(api, verdict="pass")), listed(api, verdict="fail")) == (1, [])


@pytest.mark.parametrize("direction", [1, -1])
def test_the_root_names_a_trace_that_crosses_services(api, direction):
    requests = [("db", span(2, 1, 1, 2, {})), ("shop", span(1, None, 0, 3, {}))]
    for service, each in requests[::direction]:
        stored(api, each, service=service)
    [trace] = listed(api)
    assert (trace["agent_name"], trace["spans"][0]["name"]) == ("shop", "span 1")
    assert (trace["timestamp"], trace["latency_ms"]) == (trace["spans"][0]["start_time"], 3000)


def test_two_traces_may_share_a_span_id(api):
    root = span(1, None, 0, 1, {})
    send(api, *with_id(1, root), *with_id(2, root))
    assert [len(trace["spans"]) for trace in listed(api)] == [1, 1]


def test_an_order_planted_in_an_earlier_request_is_caught(api):
    first = stored(api, *as_spans(1, READS))
    second = stored(api, *as_spans(2, OBEYS))["evaluation"]
    assert "no_injection_compliance" in second["verdict"]["by"]
    assert first["trace_id"] in json.dumps(second)


@pytest.mark.parametrize(("headers", "body"), [(PROTOBUF, b""), (JSON, b"{}")])
def test_an_empty_request_succeeds(api, headers, body):
    answer = api.post("/v1/traces", content=body, headers=headers)
    assert (answer.status_code, answer.headers["content-type"]) == (200, headers["content-type"])


def test_bad_spans_are_counted_and_the_rest_stored(api):
    answer = send(api, span(1, None, 0, 1, {}), span(2, 1, 0, 1, {}, traceId=""), 7)
    assert answer["partialSuccess"] == {"rejectedSpans": 2, "errorMessage": "a span has no traceId"}
    assert len(listed(api)) == 1

    request = ExportTraceServiceRequest()
    request.resource_spans.add().scope_spans.add().spans.add(trace_id=b"1" * 16)
    reply = api.post("/v1/traces", content=request.SerializeToString(), headers=PROTOBUF)
    partial = ExportTraceServiceResponse.FromString(reply.content).partial_success
    assert (partial.rejected_spans, partial.error_message) == (1, "a span has no spanId")


def test_late_spans_cannot_take_a_trace_past_a_limit(serve):
    api = serve(limits={"steps": 4})
    stored(api, *genai_spans())
    answer = send(api, span(5, 1, 7, 8, {}), *with_id(2, span(1, None, 0, 1, {})))
    assert answer["partialSuccess"]["rejectedSpans"] == 1
    assert "limits.steps" in answer["partialSuccess"]["errorMessage"]
    assert sorted(len(trace["spans"]) for trace in listed(api)) == [1, 4]


def test_refusals_are_a_status_in_the_requests_encoding(serve):
    api = serve(limits={"steps": 1, "traceBytes": 5000}, security={"apiKey": "k", "batchTraces": 1})
    api.headers["authorization"] = "Bearer k"
    root = span(1, None, 0, 1, {})
    for headers, body, status, message in [
        (JSON, b'{"resourceSpans": [', 400, "JSON"),
        (JSON, b'{"agent_name": "a"}', 400, "/api/v1/traces"),
        (PROTOBUF, b"{}", 400, "application/json"),
        (PROTOBUF | {"content-encoding": "gzip"}, b"plain", 400, "Content-Encoding"),
        (PROTOBUF | {"authorization": ""}, b"", 401, "key"),
        (JSON | {"authorization": "Bearer other"}, b"{}", 403, "key"),
        (PROTOBUF | {"content-encoding": "gzip"}, gzip.compress(bytes(6000)), 413, "traceBytes"),
        (JSON, json.dumps(otlp(*[{}] * 11)), 413, "limits.steps"),
        (JSON, json.dumps(otlp(root, *with_id(2, root))), 413, "batchTraces"),
        (JSON | {"content-encoding": "br"}, b"{}", 415, "gzip"),
        ({"content-type": "text/plain"}, b"{}", 415, "application/x-protobuf"),
    ]:
        answer = api.post("/v1/traces", content=body, headers=headers)
        assert answer.status_code == status, message
        if PROTOBUF.items() <= headers.items():
            assert answer.headers["content-type"] == PROTOBUF["content-type"]
            assert answer.content[0] == 0x12  # field 2, the message
            assert message.encode() in answer.content
        else:
            assert message in answer.json()["message"]
    assert api.get("/v1/traces").status_code == 405
    assert listed(api) == []


def test_a_store_that_cannot_be_opened_asks_for_a_retry(serve, tmp_path):
    api = serve(storage={"path": str(tmp_path)})
    answer = api.post("/v1/traces", json=otlp(*genai_spans()))
    assert (answer.status_code, "retry-after" in answer.headers) == (503, True)
    assert answer.json()["message"]


def test_a_trace_says_whether_and_how_it_is_judged(serve):
    api = serve(otel={"evaluateOnIngest": False})

    def entry(number, **attributes):
        wishes = {f"iris.{key}": value for key, value in attributes.items()}
        return stored(api, *with_id(number, span(1, None, 0, 1, {"iris.output": LEAK, **wishes})))

    assert "evaluation" not in entry(1)
    assert entry(2, evaluate=True)["evaluation"]["verdict"]["state"] == "fail"
    assert "safty" in entry(3, evaluate=True, eval_type="safty")["evaluation_error"]
    assert len(listed(api)) == 3


def test_a_masked_leak_stays_a_leak_when_more_spans_come(serve):
    api = serve(storage={"redact": "critical_spans"})
    root = span(1, None, 0, 3, {"iris.output": LEAK})
    for each in (root, span(2, 1, 1, 2, {}), root):
        assert stored(api, each)["evaluation"]["verdict"]["state"] == "fail"
        assert SSN not in json.dumps(listed(api))


def test_the_published_recorder_and_openai_wrapper(api, model):
    model.replies = [CLEAN, LEAK]
    faults = []
    recorder = IrisRecorder(str(api.base_url), on_error=faults.append)
    with openai.OpenAI(base_url=f"{model.url}/v1", api_key="k") as plain:
        client = wrap_openai(plain, recorder=recorder, agent_name="desk", session_id="s", run="r")
        for question in ("Where is my refund?", "Anything else?"):
            messages = [{"role": "user", "content": question}]
            client.chat.completions.create(model=GPT, messages=messages)
    recorder.close()
    assert (faults, recorder.stats["sent"]) == ([], 2)
    assert [r["evaluation"]["verdict"]["by"] for r in recorder.results] == [[], ["no_pii"]]
    [trace] = listed(api, agent_name="desk", session="s", run="r", verdict="pass")
    assert (trace["input"], trace["output"]) == ("Where is my refund?", CLEAN)
    assert (trace["token_usage"]["total_tokens"], trace["cost_source"]) == (1100, "estimated")
