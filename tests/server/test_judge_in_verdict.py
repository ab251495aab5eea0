"""`expect` and the judge as ordinary rule results, through each door."""

import json
import threading

import pytest
from click.testing import CliRunner

from iris_core.cli.app import iris as program
from support.models import GOOD, GPT, Status
from support.serving import CLEAN, LEAK, SSN

BAD = '{"score": 0.1, "rationale": "It never apologises."}'
POLITE = {"agent_name": "bot", "input": "Help", "output": CLEAN, "expect": {"rubric": "Apologise"}}
RULE = '[[custom_rules]]\nname = "done"\ntype = "llm_judge"\nseverity = "high"\nconfig = {%s}\n'


@pytest.fixture
def check(model, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IRIS_OPENAI_BASE_URL", f"{model.url}/v1")
    monkeypatch.setenv("IRIS_JUDGE_MODEL", GPT)

    def check(*traces, rule=None, command=("check", "--report", "json")):
        if rule:
            (tmp_path / "iris.toml").write_text(RULE % rule)
        (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, traces)))
        done = CliRunner().invoke(program, [*command, "runs.jsonl"], catch_exceptions=False)
        return [json.loads(line)["verdict"] for line in done.stdout.splitlines()]

    return check


def test_a_rubric_gates_and_an_unchanged_case_is_paid_for_once(check, model, iris_home):
    model.replies = [BAD]
    for _ in range(2):
        for verdict in check(POLITE, POLITE):
            assert (verdict["state"], verdict["by"]) == ("fail", ["rubric"])
            assert "It never apologises" in verdict["reason"]
    assert len(model.requests) == 1
    assert not any(b"apolog" in file.read_bytes() for file in iris_home.glob("judge-cache/*"))
    check(POLITE | {"output": "Sorry."})
    assert len(model.requests) == 2


def test_the_judge_sees_the_calls_and_no_secret(check, model):
    calls = [{"name": "refund", "arguments": {"amount": 26}, "result": "ok"}]
    check(
        {**POLITE, "expect": None, "output": LEAK, "tool_calls": calls},
        rule='template = "accuracy"',
    )
    [sent] = model.requests
    assert "amount: 26" in sent.prompt
    assert SSN not in sent.prompt


@pytest.mark.parametrize("command", [("check", "--report", "json"), ("ingest",)])
def test_requests_overlap(check, model, command):
    all_arrived = threading.Barrier(4, timeout=30)
    model.replies = [lambda _: [all_arrived.wait(), GOOD][1]]
    verdicts = check(*(POLITE | {"input": f"Help {n}"} for n in range(4)), command=command)
    assert [verdict["state"] for verdict in verdicts] == ["pass"] * 4


@pytest.mark.parametrize(
    ("variable", "value", "reply", "reason"),
    [
        ("IRIS_JUDGE_MODEL", "", GOOD, "Set IRIS_JUDGE_MODEL"),
        ("IRIS_OPENAI_BASE_URL", "", GOOD, "judge is off"),
        ("IRIS_LLM_JUDGE_MAX_COST_USD_PER_EVAL", "0.0001", GOOD, "was not sent"),
        ("IRIS_LLM_JUDGE_DAILY_BUDGET_USD", "0.0001", GOOD, "left of today's"),
        ("IRIS_JUDGE_MODEL", GPT, Status(500), "answered 500"),
        ("IRIS_JUDGE_MODEL", GPT, "Fine by me.", "no verdict"),
    ],
)
def test_no_judge_or_no_answer_is_unknown(
    check, model, monkeypatch, variable, value, reply, reason
):
    monkeypatch.setenv(variable, value)
    model.replies = [reply]
    [verdict] = check(POLITE)
    assert verdict["state"] == "unknown"
    assert reason in verdict["reason"]
    assert reply != GOOD or not model.requests


def test_a_sample_is_the_same_each_time(check, model):
    model.replies = [BAD]
    traces = [{"agent_name": "bot", "output": f"{CLEAN} Case {n}."} for n in range(20)]
    first = check(*traces, rule='rubric = "Apologise", sample_rate = 0.3')
    assert 0 < len(model.requests) == sum(v["state"] == "fail" for v in first) < 12
    assert check(*traces) == first


def test_a_project_cannot_choose_the_model(check, model):
    assert check(POLITE, rule='rubric = "x", model = "gpt-5"') == []
    assert not model.requests


def test_a_trace_that_the_judge_fails_is_stored_as_a_failure(serve, model):
    model.replies = [BAD]
    api = serve(judge=model.settings(model=GPT))
    trace_id = api.post("/api/v1/traces", json=POLITE).json()["trace_id"]
    [found] = api.get("/api/v1/traces?verdict=fail").json()["traces"]
    assert (found["trace_id"], found["expect"]) == (trace_id, POLITE["expect"])


def test_a_model_that_thinks_gets_low_effort_and_room(check, model, monkeypatch, iris_home):
    monkeypatch.setenv("IRIS_ANTHROPIC_BASE_URL", model.url)
    for name in ("claude-sonnet-5", "claude-haiku-4-5-20251001"):
        monkeypatch.setenv("IRIS_JUDGE_MODEL", name)
        assert check(POLITE)[0]["state"] == "pass"
    new, old = (sent.body for sent in model.requests)
    assert (new["output_config"]["effort"], new["max_tokens"]) == ("low", 1536)
    assert ("effort" in old["output_config"], old["max_tokens"]) == (False, 512)


@pytest.mark.parametrize(
    ("made", "options", "by"),
    [
        ("axb", {}, []),
        ("ba", {}, ["tool_sequence"]),
        ("axxb", {}, ["step_budget"]),
        ("axxb", {"step_budget": 4, "tolerance": 1}, []),
        ("axb", {"mode": "strict"}, ["tool_sequence"]),
        ("ba", {"mode": "unordered"}, []),
        ("bba", {"mode": "unordered"}, ["tool_sequence"]),
        ("bxa", {"mode": "subset"}, []),
        ("b", {"mode": "superset"}, []),
        ("x", {"mode": "superset"}, ["tool_sequence"]),
        ("ab", {"args": "exact"}, ["tool_sequence"]),
    ],
)
def test_evaluate_output_takes_an_expected_trajectory(mcp, made, options, by):
    calls = [{"tool_name": name, "input": {"to": {"id": 1, "n": n}}} for n, name in enumerate(made)]
    wanted = [{"tool_name": "a", "input": {"to": {"id": 1}}}, {"tool_name": "b"}]
    trajectory = {"tool_calls": wanted, **options}
    reply = mcp.call(
        "evaluate_output", output="Here.", tool_calls=calls, expected_trajectory=trajectory
    )
    assert reply["verdict"]["by"] == by


def test_log_trace_takes_expect(mcp):
    reply = mcp.call("log_trace", agent_name="bot", output=CLEAN, expect={"contains": ["$26"]})
    assert reply["evaluation"]["verdict"]["by"] == ["expected_answer"]


def test_a_secret_in_an_expectation_is_not_stored(serve):
    api = serve(storage={"redact": "critical_spans"})
    where = {"ssn": {"pattern": f"SSN {SSN}"}}
    expect = {"matches": f"SSN is {SSN}", "never": {"tool": "find", "where": where}}
    stored = api.post("/api/v1/traces", json={**POLITE, "output": LEAK, "expect": expect})
    trace_id = stored.raise_for_status().json()["trace_id"]
    assert SSN not in api.get(f"/api/v1/traces/{trace_id}").raise_for_status().text
