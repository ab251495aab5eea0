import json
from itertools import permutations

import grpc
import httpx
import pytest
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from iris_core.readers.spans.decode import spans_in
from iris_server.services.spans import receive_spans
from support.formats import TRACE_ID, lone_calls, otlp, span, steps, traces
from support.postgres import postgres_server, postgres_url  # noqa: F401
from support.serving import LEAK
from support.stores import iris, stored_traces  # noqa: F401

TRACES = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
LOGS = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"


def send(api, *requests):
    for request in requests:
        answer = api.post("/v1/logs" if "resourceLogs" in request else "/v1/traces", json=request)
        assert "partialSuccess" not in answer.raise_for_status().json()


def test_spans_and_logs_of_a_loop_make_one_turn_in_any_order(api, tmp_path):
    orders = list(permutations(range(4)))
    for run, order in enumerate(orders):
        requests = lone_calls(run)
        send(api, *(requests[n] for n in order), requests[order[0]])  # One is sent again.
    [from_file] = traces(tmp_path, *lone_calls(0))
    found = stored_traces()
    assert len(found) == len(orders)
    for trace in (from_file, *found):
        assert (trace.input, trace.output) == ("Where is order A7?", "It is in Lyon.")
        assert steps(trace) == [("track", {"order": "A7"}, "In Lyon", None)]
        assert (trace.token_usage.prompt_tokens, trace.latency_ms) == (20, 3000)
    assert api.get("/api/v1/traces?verdict=pass").json()["total"] == len(orders)


def test_runs_that_match_word_for_word_stay_apart(api, tmp_path):
    requests = [request for run in range(3) for request in lone_calls(run, call_id="call_1")]
    send(api, *requests)
    assert len(stored_traces()) == len(traces(tmp_path, *requests)) == 3


def test_what_cannot_be_placed_is_named_in_the_reply(api):
    def warning(path, request):
        return api.post(path, json=request).json().get("partialSuccess", {}).get("errorMessage")

    def logs(**record):
        return {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}

    assert warning("/v1/logs", logs(body={"stringValue": "Started"}, traceId=TRACE_ID)) is None
    assert "names no span" in warning("/v1/logs", logs(eventName="gen_ai.choice"))
    odd = span(1, None, 0, 1, {"gen_ai.operation.name": "ponder", "output.value": "Hm"})
    assert "span kind 'ponder'" in warning("/v1/traces", otlp(odd))


def test_grpc_has_the_same_keys_and_limits(start, iris_home):
    iris_home.mkdir()
    (iris_home / "config.json").write_text(json.dumps({"limits": {"traceBytes": 50_000}}))
    server = start("dashboard", "--port", 0, "--grpc-port", 0, IRIS_API_KEY="sesame")
    address = server.logged(r"gRPC is at (127\.0\.0\.1:\d+)\n")[1]
    key, options = (("authorization", "Bearer sesame"),), (("grpc.enable_http_proxy", 0),)
    exporter = OTLPSpanExporter(address, insecure=True, headers=key, channel_options=options)
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    provider.get_tracer("shop").start_span("turn", attributes={"iris.output": LEAK}).end()
    provider.shutdown()
    found = httpx.get(f"{server.api_url}/api/v1/traces?verdict=fail", headers=key, trust_env=False)
    assert found.json()["total"] == 1

    with grpc.insecure_channel(address, options) as channel:
        assert channel.unary_unary(LOGS)(b"", metadata=key) == b""
        for request, metadata, code in [
            (b"", (), "UNAUTHENTICATED"),
            (b"", (("authorization", "Bearer barley"),), "PERMISSION_DENIED"),
            (b"\xff", key, "INVALID_ARGUMENT"),
            (bytes(60_000), key, "RESOURCE_EXHAUSTED"),
        ]:
            with pytest.raises(grpc.RpcError) as refusal:
                channel.unary_unary(TRACES)(request, metadata=metadata)
            assert refusal.value.code().name == code


def test_each_database_keeps_the_links(iris):  # noqa: F811
    for request in reversed(lone_calls(0)):
        receive_spans(iris, spans_in(request, iris.settings.limits))
    [trace] = stored_traces()
    assert (trace.output, len(trace.model_calls)) == ("It is in Lyon.", 2)
