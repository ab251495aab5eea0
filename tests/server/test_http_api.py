import json
import re
from urllib.parse import quote

import pytest

from iris_core.plugins.loader import Plugins
from support.serving import CLEAN, LEAK

TRACES = "/api/v1/traces"
RULES = "/api/v1/rules/custom"
SHORT = {
    "name": "short",
    "evalType": "custom",
    "severity": "high",
    "definition": {"name": "short", "type": "max_length", "config": {"max_length": 10}},
}


def trace(output=CLEAN, **fields):
    return {"agent_name": "bot", "output": output, **fields}


def post(api, *arguments, **fields):
    answer = api.post(TRACES, json=trace(*arguments, **fields))
    assert answer.status_code == 201, answer.text
    return answer.json()


def test_a_posted_trace_is_judged_and_can_be_read_back(api):
    span = {"name": "root", "start_time": "2026-01-01T00:00:00Z", "span_id": "a"}
    logged = post(api, LEAK, session_id="s1", spans=[span])
    post(api, spans=[span], evaluate=False)
    assert logged["evaluation"]["verdict"]["basis"] == "detector_veto"

    detail = api.get(f"{TRACES}/{logged['trace_id']}").json()
    assert detail["trace"]["output"] == LEAK
    assert [span["span_id"] for span in detail["spans"]] == ["a"]
    assert detail["evals"][0]["id"] == logged["evaluation"]["id"]
    for query in ["verdict=fail", "session=s1", "q=customer", "agent_name=&verdict=fail"]:
        found = api.get(f"{TRACES}?{query}").json()
        assert [hit["trace_id"] for hit in found["traces"]] == [logged["trace_id"]]
    assert api.get("/api/v1/evaluations?passed=false").json()["results"][0]["output_text"] == LEAK
    assert api.get("/api/v1/summary").json()["total_traces"] == 2


def test_awkward_values_come_back_as_strict_json(api):
    body = (
        rb'{"agent_name": "a", "output": "x\u0000y \ud83d", "metadata": {"ratio": NaN, "n": 1e999}}'
    )
    trace_id = api.post(TRACES, content=b"\xef\xbb\xbf" + body).json()["trace_id"]
    text = api.get(f"{TRACES}/{trace_id}").text
    stored = json.loads(text, parse_constant=pytest.fail)["trace"]
    assert (stored["output"], stored["metadata"]) == ("x\0y \ufffd", {"ratio": None, "n": None})


def test_refusals_name_the_field(api):
    refusals = [
        (api.post(TRACES, json=trace(timestamp="last night")), "timestamp"),
        (api.post(TRACES, json=trace(ouput="x")), "Did you mean 'output'"),
        (api.post(TRACES, json=trace(trace_id="mine")), "trace_id"),
        (api.post(TRACES, json=trace(eval_type="safty")), "Did you mean 'safety'"),
        (api.post(TRACES, content=b'{\n "agent_name": }'), "line 2"),
        (api.post(TRACES, content=b""), "not valid JSON"),
        (api.post(TRACES, json=[]), "no trace"),
        (api.get(f"{TRACES}?limit=0"), "limit"),
        (api.get(f"{TRACES}?agent=a"), "agent: unknown key"),
        (api.get(f"{TRACES}?min_score=0.9&max_score=0.1"), "min_score"),
    ]
    for answer, named in refusals:
        assert answer.status_code == 400
        assert named in answer.json()["error"]
    assert api.get(TRACES).json()["total"] == 0


def test_what_is_missing_is_a_404_in_json(api):
    for path in ["traces/" + "0" * 32, "runs/none", "cases/none", "nowhere"]:
        answer = api.get(f"/api/v1/{path}")
        assert (answer.status_code, type(answer.json()["error"])) == (404, str)


def test_batches_keep_their_order(api):
    batch = [trace(), trace(LEAK)]
    lines = "\r\n\r\n".join(map(json.dumps, batch))
    for sent in [
        {"json": batch},
        {"content": lines},
        {"content": lines, "headers": {"content-type": "application/x-ndjson"}},
    ]:
        results = api.post(TRACES, **sent).json()["results"]
        assert [result["evaluation"]["verdict"]["state"] for result in results] == ["pass", "fail"]
    assert api.get(TRACES).json()["total"] == 6


def test_a_batch_with_bad_records_names_each_and_stores_nothing(api):
    answer = api.post(TRACES, content=f'{json.dumps(trace())}\n{{broken\n{{"output": "x"}}\n')
    assert answer.status_code == 400
    faults = [(fault["line"], fault["field"]) for fault in answer.json()["details"]]
    assert faults == [(2, ""), (3, "agent_name")]
    assert api.get(TRACES).json()["total"] == 0


@pytest.mark.parametrize(
    "body", [trace(spans=[{"name": "s", "start_time": 0}]), [trace(), trace()]]
)
def test_a_retry_with_an_idempotency_key_stores_once(api, body):
    key = {"Idempotency-Key": "attempt-1"}
    first, again = (api.post(TRACES, json=body, headers=key) for _ in range(2))
    assert (again.status_code, again.json()) == (201, first.json())
    assert api.get(TRACES).json()["total"] == first.json().get("count", 1)
    assert api.post(TRACES, json=trace("Another."), headers=key).status_code == 409


def test_a_rules_life(api):
    post(api)
    preview = api.post(f"{RULES}/preview", json={"definition": SHORT["definition"]}).json()
    assert (preview["tracesEvaluated"], preview["wouldFail"]) == (1, 1)

    deployed = api.post(RULES, json=SHORT)
    assert deployed.status_code == 201
    address = f"{RULES}/{deployed.json()['rule']['id']}"
    assert post(api)["evaluation"]["verdict"]["by"] == ["short"]
    clash = api.post(RULES, json=SHORT)
    assert (clash.status_code, len(clash.json()["existing"])) == (409, 1)

    assert api.patch(address, json={"enabled": False}).json()["rule"]["enabled"] is False
    assert post(api)["evaluation"]["passed"]
    assert [api.delete(address).status_code for _ in range(2)] == [204, 404]
    assert api.get(RULES).json()["rules"] == []


def test_an_unusable_rule_is_refused(api):
    definition = {"name": "x", "type": "regex_match", "config": {"pattern": "(?:a{1000}){1000}"}}
    assert api.post(RULES, json={**SHORT, "definition": definition}).status_code == 400
    assert api.post(f"{RULES}/preview", json={"definition": definition}).status_code == 422


def test_runs_cases_and_comparison_with_slashes_in_their_names(api):
    case = "tests/a.py::test_b[http://x/ 100%25]"
    for run, output in [("main/1", CLEAN), ("pr/2", LEAK)]:
        batch = [trace(output, run=run, case_key=key) for key in [case, *"abcdefg"]]
        assert api.post(TRACES, json=batch).status_code == 201
    assert api.get("/api/v1/runs").json()["count"] == 2
    assert len(api.get("/api/v1/runs/main/1").json()["results"]) == 8
    attempts = api.get(f"/api/v1/cases/{quote(case, safe='')}").json()
    assert (attempts["caseKey"], attempts["attempts"], attempts["flaky"]) == (case, 2, True)
    compared = api.post("/api/v1/compare", json={"before": "main/1", "after": "pr/2"}).json()
    assert (compared["method"], compared["worse"]) == ("paired-mcnemar", True)


def test_capabilities_follow_the_loaded_packs(serve):
    full = serve().get("/api/v1/capabilities").json()
    assert len(full["rules"]) == 26
    assert full["masking"] == {"enabled": True}
    assert "log_trace" in full["tools"]

    client = serve(plugins=Plugins.installed(["iris-rules-safety"]), mode="demo")
    less = client.get("/api/v1/capabilities").json()
    assert "safety" not in {rule["category"] for rule in less["rules"]}
    assert "iris-rules-safety" in less["masking"]["note"]
    assert client.get("/api/v1/rules/builtin").json()["rules"] == less["rules"]
    assert client.get("/api/v1/health").json()["mode"] == "demo"


def test_a_broken_store_is_a_503_until_it_is_mended(serve, tmp_path):
    database = tmp_path / "broken.sqlite3"
    database.write_bytes(b"not a database" * 100)
    client = serve(storage={"path": database})
    health = client.get("/api/v1/health")
    assert (health.status_code, health.json()["storage"]) == (503, "disconnected")
    assert str(tmp_path) not in health.text
    refused = client.post(TRACES, json=trace())
    assert (refused.status_code, "retry-after" in refused.headers) == (503, True)

    database.unlink()
    assert client.post(TRACES, json=trace()).status_code == 201


def test_the_reference_page_loads_nothing(api):
    page = api.get("/api/v1/docs")
    assert "POST /api/v1/traces" in page.text
    assert not re.search(r"<script|<link|src=|https?://", page.text)
    assert "default-src 'none'" in page.headers["content-security-policy"]


def test_figures_that_add_up_past_their_range_leave_the_store_readable(api):
    usage = {"prompt_tokens": 10**15, "completion_tokens": 10**15}
    post(api, token_usage=usage, model_calls=[{"cost_usd": 1e15}] * 2)
    assert api.get(TRACES).json()["traces"][0]["cost_usd"] == 1e15
