"""Requests get no 5xx, and answers that the OpenAPI document describes down to the last key."""

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from iris_server.http.app import api_app
from iris_server.http.openapi import openapi_document
from support.dashboard import HIJACK
from support.formats import FILES
from support.serving import LEAK, listening, runtime_with

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
ROUTES = [(path, method) for path, item in openapi_document()["paths"].items() for method in item]
RULE = {"name": "short", "definition": {"type": "max_length", "config": {"max_length": 10}}}
BUSY = HIJACK | {
    "agent_name": "a",
    "output": LEAK,
    "case_key": "c",
    "spans": [{"name": "s", "start_time": "2026-01-01"}],
    "token_usage": {"prompt_tokens": 9},
    "metadata": {"model": "gpt-4o"},
}


def closed(schema):
    """Forbid keys that a model does not declare, which a client's schema must allow."""
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    more = {"additionalProperties": False} if {"properties", "title"} <= schema.keys() else {}
    return more | {key: closed(part) for key, part in schema.items()}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IRIS_HOME", str(tmp_path_factory.mktemp("home")))
        runtime = runtime_with()
        with listening(api_app(runtime), runtime) as client:
            yield client
        runtime.close()


@pytest.fixture(scope="module")
def schema(client):
    loaded = schemathesis.openapi.from_dict(closed(client.get("/openapi.json").json()))
    loaded.config.update(base_url=str(client.base_url))
    loaded.validate()
    return loaded


def test_full_replies(schema, client):
    def ask(method, path, **sent):
        case = schema[path][method].Case(**sent)
        answer = case.call_and_validate(checks=CHECKS)
        assert answer.status_code < 300, answer.text
        return answer.json()

    ask("POST", "/api/v1/rules/custom", body=RULE)
    one = ask("POST", "/api/v1/traces", body=BUSY | {"run": "new"})
    ask(
        "POST",
        "/api/v1/traces",
        body=[{"agent_name": "a", "output": "Hi", "case_key": "c", "run": "old"}],
    )
    schema["/v1/traces"]["POST"].validate_response(client.post("/v1/traces", json=FILES["otlp"][0]))
    assert ask("GET", "/api/v1/traces", query={"q": "refund"})["traces"][0]["match"]
    ask("GET", "/api/v1/traces/{trace_id}", path_parameters={"trace_id": one["trace_id"]})
    ask("GET", "/api/v1/runs/{run_id}", path_parameters={"run_id": "new"})
    ask("GET", "/api/v1/cases/{case_key}", path_parameters={"case_key": "c"})
    assert ask("POST", "/api/v1/compare", body={"before": "old", "after": "new"})["discordant"]
    tried = {"definition": RULE["definition"], "sampleOutput": LEAK}
    assert ask("POST", "/api/v1/rules/custom/preview", body=tried)["examples"]
    finding = {"finding": ask("GET", "/api/v1/findings")["findings"][0]["id"]}
    assert ask("POST", "/api/v1/acceptances/preview", body=finding)["offers"]
    ask("POST", "/api/v1/acceptances", body=finding)
    for path, method in ROUTES:
        if method == "get" and "{" not in path:
            ask("GET", path)


@pytest.mark.parametrize(("path", "method"), ROUTES)
def test_generated_requests(schema, path, method):
    operation = schema[path][method]
    takes_input = len(operation.query) or len(operation.body)
    modes = list(GenerationMode) if takes_input else [GenerationMode.POSITIVE]

    @settings(max_examples=10, phases=[Phase.generate])
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes))
    def check(case):
        case.call_and_validate(checks=CHECKS)

    check()
