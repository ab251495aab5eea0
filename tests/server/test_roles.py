"""Every route and tool, with a key of each role."""

import hashlib
import json
import re

import httpx2
import pytest
from mcp import MCPError
from mcp.client.streamable_http import streamable_http_client
from prometheus_client.parser import text_string_to_metric_families

from iris_server.http.app import api_app
from iris_server.mcp.catalog import TOOLS
from support.dashboard import Page, evaluate, store, store_many
from support.serving import LEAK, SSN, connected, runtime_with

ROLES = ("ingest", "read", "admin")
KEYS = [{"id": r, "keyHash": hashlib.sha256(r.encode()).hexdigest(), "role": r} for r in ROLES]
del KEYS[-1]["role"]  # as every key was before there were roles
OPEN = {
    "GET /api/v1/health",
    "GET /sign-in",
    "POST /sign-in",
    "POST /sign-out",
    "GET /static/{version}/{name}",
}
SAID = f"SSN {SSN}"
RULE = {"type": "excludes_keywords", "config": {"keywords": [SAID]}}


def as_role(client, role):
    client.headers["authorization"] = f"Bearer {role}"
    return client


@pytest.fixture
def api(serve):
    return as_role(serve(security={"apiKeys": KEYS}), "admin")


@pytest.fixture
def ids(api):
    fields = dict.fromkeys(("agent_name", "input", "session_id"), SAID) | {
        "output": LEAK,
        "case_key": "case",
        "tool_calls": [{"tool_name": "look", "input": {"who": SAID}, "output": SAID}],
        "spans": [{"name": SAID, "start_time": "2026-01-01", "attributes": {"note": SAID}}],
    }
    api.post("/api/v1/rules/custom", json={"name": "r", "description": SAID, "definition": RULE})
    store(api, **fields | {"case_key": SAID}, run=SAID)
    trace_id = store(api, **fields, run="run")
    return {
        "trace_id": trace_id,
        "evaluation_id": evaluate(LEAK).id,
        "run_id": "run",
        "case_key": "case",
    }


def every_route():
    runtime = runtime_with()
    for route in api_app(runtime).app.app.routes:
        yield from (f"{method} {route.path_format}" for method in route.methods - {"OPTIONS"})
    runtime.close()


def is_allowed(role, route):
    if role == "ingest":
        return route in ("POST /api/v1/traces", "POST /v1/traces", "POST /v1/logs")
    is_reading = route.startswith("GET") or route == "POST /api/v1/compare"
    return role == "admin" or (is_reading and route not in ("GET /rules/new", "GET /accept"))


@pytest.mark.parametrize("role", ROLES)
def test_every_route_and_tool(api, serve, ids, role):
    routes = set(every_route()) - OPEN
    assert len(routes) > 50
    for route in sorted(routes):
        method, path = route.split()
        path = re.sub(r"\{(\w+)\}", lambda name: ids.get(name[1], "x"), path)
        params = {} if path.startswith("/api") else {"reveal": 1, "q": "refund", "name": "r"}
        answer = as_role(api, role).request(method, path, params=params)
        assert (answer.status_code != 403) == is_allowed(role, route), route
        assert answer.status_code < 500, route
        if role != "admin":
            assert SSN not in answer.text, route
            assert not re.search(r'method="post" action="(?!/sign-out)', answer.text), route

    port = serve(mcp=True, security={"apiKeys": KEYS})
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {role}"}, trust_env=False)
    expected = {
        "ingest": {"log_trace"},
        "read": {"get_traces", "list_rules", "compare_runs", "compare_traces"},
        "admin": set(TOOLS),
    }
    with connected(streamable_http_client(f"{port.base_url}/mcp", http_client=http)) as mcp:
        assert {tool.name for tool in mcp.ask("list_tools").tools} == expected[role]
        replies = {tool: mcp.result(tool).content[0].text for tool in TOOLS}
        assert {t for t, text in replies.items() if "IRIS_FORBIDDEN" not in text} == expected[role]
        assert SSN not in json.dumps(replies)
        if role == "ingest":
            with pytest.raises(MCPError, match="can only send traces"):
                mcp.read("iris://audit")


def test_a_reader_cannot_spell_out_a_secret_by_searching(api, ids):
    def found(role, search):
        return as_role(api, role).get("/api/v1/traces", params={"q": search}).json()["total"]

    assert [
        found("admin", f"{SSN[:6]}*"),
        found("read", f"{SSN[:6]}*"),
        found("read", "refund"),
    ] == [2, 0, 2]
    assert not Page(api, f"/search?q={SSN}").texts("[aria-label=Evaluations]")
    assert api.get(f"/traces/export?q={SSN}").text == ""


def test_a_browser_keeps_its_keys_role(api, ids):
    del api.headers["authorization"]
    assert api.post("/sign-in", data={"key": "ingest"}).status_code == 403
    assert api.post("/sign-in", data={"key": "read"}).status_code == 303
    assert "Reveal" not in Page(api, f"/traces/{ids['trace_id']}").text()
    assert api.post(f"/traces/{ids['trace_id']}/delete").status_code == 403


def test_metrics_need_a_key_and_have_bounded_labels(api):
    store_many(
        api, [{"output": LEAK, "cost_usd": 2}] * 3 + [{"agent_name": f"a{n}"} for n in range(80)]
    )
    families = text_string_to_metric_families(as_role(api, "read").get("/metrics").text)
    values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert (
        values["iris_traces", "support", "fail"]
        == values["iris_findings", "support", "no_pii", "open"]
        == 3
    )
    assert (values["iris_cost_usd", "support"], values["iris_traces", "(other)", "pass"]) == (6, 31)
    assert values["iris_ingested_traces_total", "created"] == 83
    assert values["iris_queue_length", "alerts"] == values["iris_judge_spend_usd",] == 0
    assert api.get("/metrics", headers={"authorization": "x"}).status_code == 401
