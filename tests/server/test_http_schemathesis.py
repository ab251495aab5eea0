"""Requests generated from the OpenAPI document get no 5xx, and answers that it describes."""

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from iris_server.http.api import ENDPOINTS
from iris_server.http.app import api_app
from support.serving import CLEAN, listening, runtime_with

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IRIS_HOME", str(tmp_path_factory.mktemp("home")))
        runtime = runtime_with()
        with listening(api_app(runtime), runtime) as client:
            client.post("/api/v1/traces", json={"agent_name": "a", "output": CLEAN, "run": "0"})
            loaded = schemathesis.openapi.from_url(f"{client.base_url}/openapi.json")
            loaded.validate()
            yield loaded
        runtime.close()


@pytest.mark.parametrize("endpoint", ENDPOINTS, ids=lambda endpoint: endpoint.run.__name__)
def test_generated_requests(schema, endpoint):
    operation = schema[endpoint.path][endpoint.method]
    modes = list(GenerationMode) if endpoint.query or endpoint.body else [GenerationMode.POSITIVE]

    @settings(max_examples=10, phases=[Phase.generate])
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes))
    def check(case):
        case.call_and_validate(checks=CHECKS)

    check()
