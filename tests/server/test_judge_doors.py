"""The judge and citations by MCP, HTTP and the command line."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner

from iris_core.cli.app import iris as program
from iris_server.mcp.server import create_server
from support.models import GOOD, GPT, KEY, SUPPORTED, Status
from support.serving import CLEAN, connected, runtime_with

ASKED = {"output": CLEAN, "template": "accuracy", "model": GPT}
URL = "https://a.example/x"
CITING = {
    "agent_name": "a",
    "output": f"Sales rose ({URL}).",
    "tool_calls": [{"tool_name": "fetch", "input": {"url": URL}, "output": "Sales rose."}],
}


@pytest.fixture
def judging(model):
    runtime = runtime_with(judge=model.settings())
    with closing(runtime), connected(create_server(runtime)) as caller:
        yield caller


@pytest.fixture
def run(model, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IRIS_OPENAI_BASE_URL", f"{model.url}/v1")

    def run(*arguments, model=GPT, stdin=None):
        return CliRunner().invoke(program, ["judge", "--model", model, *arguments], input=stdin)

    return run


def test_off_until_configured(mcp, api):
    assert len(mcp.ask("list_tools").tools) == 12
    for error in (
        mcp.error("evaluate_with_llm_judge", **ASKED),
        mcp.error("verify_citations", output=CLEAN, model=GPT),
    ):
        assert error["code"] == "IRIS_JUDGE_NOT_ENABLED"
        assert "IRIS_OPENAI_API_KEY" in error["message"]
    assert api.post("/api/v1/judge", json=ASKED).status_code == 409
    capabilities = api.get("/api/v1/capabilities").json()
    assert "IRIS_ANTHROPIC_API_KEY" in capabilities["judge"]["howToEnable"]
    assert not capabilities["judge"]["enabled"]
    assert not capabilities["citations"]["fetchAllowed"]


def test_capabilities_and_health_say_when_it_is_on(serve, model):
    api = serve(judge=model.settings(maxCostUsd=0.1), citations={"domains": ["a.example"]})
    answer = api.get("/api/v1/capabilities")
    assert KEY not in answer.text
    assert answer.json()["judge"]["providers"] == ["anthropic", "openai"]
    assert answer.json()["judge"]["costCapUsd"] == 0.1
    assert answer.json()["citations"]["domainsRestricted"]
    assert api.get("/api/v1/health").json()["judge"] == {"enabled": True, "provider": "anthropic"}


def test_a_judgment_by_mcp(judging, model):
    answer = '{"score": 0.2, "rationale": "lists a, ] only"}'
    model.replies = [f'<think>maybe {{"score": 1}}</think>\n```json\n{answer}\n```']
    reply = judging.call("evaluate_with_llm_judge", **ASKED, max_cost_usd=5)
    assert (reply["score"], reply["rationale"], reply["passed"]) == (0.2, "lists a, ] only", False)
    assert reply["warnings"][0]["code"] == "IRIS_ARGUMENT_NARROWED"
    assert judging.read(f"iris://evaluations/{reply['id']}")["score"] == 0.2


def test_errors_by_mcp(judging, model):
    def error(**changes):
        return judging.error("evaluate_with_llm_judge", **ASKED | changes)

    assert error(base_url=model.url)["code"] == "IRIS_INVALID_ARGUMENT"
    assert "rubric or a template" in error(template=None)["message"]
    assert error(model="mystery-9")["code"] == "IRIS_JUDGE_UNKNOWN_MODEL"
    assert error(max_cost_usd=0)["code"] == "IRIS_BUDGET_EXCEEDED"
    assert not model.requests
    model.replies = [Status(429, headers={"retry-after": "90"})]
    expected = {"code": "IRIS_PROVIDER_ERROR", "kind": "rate_limit", "retryAfterMs": 90_000}
    assert expected.items() <= error().items()


def test_many_citations_fit_one_reply(judging, model):
    model.replies = [json.dumps({"supported": True, "rationale": "Because. " * 80})]
    trace_id = judging.call("log_trace", **CITING)["trace_id"]
    output = f"Sales rose ({URL}). " * 3 + "Costs fell (https://b.example/y). " * 47
    reply = judging.call(
        "verify_citations", trace_id=trace_id, output=output, model=GPT, max_citations=50
    )
    assert len(json.dumps(reply, separators=(",", ":"), ensure_ascii=False).encode()) < 10_000
    assert len(reply["citations"]) + reply["citations_not_shown"] == 50
    assert reply["total_supported"] == 3


def test_both_routes(serve, model):
    api = serve(judge=model.settings())
    stored = {"trace_id": api.post("/api/v1/traces", json=CITING).json()["trace_id"], "model": GPT}
    model.replies = [GOOD, SUPPORTED, Status(429, headers={"retry-after": "90"})]
    assert api.post("/api/v1/judge", json=stored | {"template": "safety"}).json()["passed"]
    assert api.post("/api/v1/citations/verify", json=stored).json()["total_supported"] == 1
    evaluations = api.get(f"/api/v1/traces/{stored['trace_id']}").json()["evals"]
    assert [evaluation["kind"] for evaluation in evaluations] == ["citations", "judge", "rules"]
    assert api.post("/api/v1/judge", json=ASKED | {"max_cost_usd": 0}).status_code == 402
    busy = api.post("/api/v1/judge", json=ASKED)
    assert (busy.status_code, busy.json()["kind"]) == (502, "rate_limit")
    assert busy.headers["retry-after"] == "90"


def test_waiting_for_a_model_holds_no_worker(serve, model):
    api, all_asked = serve(judge=model.settings()), threading.Barrier(10, timeout=60)
    model.replies = [lambda _: (all_asked.wait(), GOOD)[1]]
    with ThreadPoolExecutor(10) as pool:
        answers = pool.map(lambda _: api.post("/api/v1/judge", json=ASKED), range(10))
        assert {answer.status_code for answer in answers} == {200}


def test_the_command_judges_a_file_and_goes_on_past_errors(run, model):
    model.replies = [GOOD, Status(500), '{"score": 0.1, "rationale": "Bad \\u001b[2J"}']
    result = run("--template", "accuracy", stdin=f"{json.dumps(CITING)}\n" * 3)
    assert result.exit_code == 1
    assert "pass  <stdin>:1  accuracy 0.9 (passes at 0.7)  gpt-4o-mini  $0.0002" in result.stdout
    assert "Bad \\x1b[2J" in result.stdout
    assert "1 passed, 1 failed, 1 without a verdict." in result.stderr


def test_the_command_checks_citations(run, model):
    model.replies = [SUPPORTED]
    result = run("--citations", stdin=json.dumps(CITING))
    assert (result.exit_code, f"supported: {URL}" in result.stdout) == (0, True)
    result = run("--citations", "--output", CITING["output"], "--report", "json")
    assert (result.exit_code, json.loads(result.stdout)["passed"]) == (2, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--output", "x"], "one of --template"),
        (["--template", "acuracy", "--output", "x"], "--template: should be 'accuracy'"),
        (["--template", "safety", "--trace-id", "0" * 32], "No stored trace"),
        (["--template", "safety", "missing.jsonl"], "missing.jsonl"),
        (["--citations", "--output", "x", "--max-cost-usd", "nan"], "--max-cost-usd"),
    ],
)
def test_the_command_explains_a_mistake(run, arguments, message):
    result = run(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("IRIS_LLM_JUDGE_MAX_COST_USD_PER_EVAL", "nan"),
        ("IRIS_LLM_JUDGE_DAILY_BUDGET_USD", "-1"),
        ("IRIS_ANTHROPIC_BASE_URL", "localhost:8080"),
        ("IRIS_OPENAI_API_KEY", f"“{KEY}”"),
        ("IRIS_CITATION_DOMAINS", "https://a.example/"),
    ],
)
def test_a_bad_variable_is_named(run, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    result = run("--template", "safety", "--output", CLEAN)
    assert (result.exit_code, variable in result.stderr, KEY in result.stderr) == (2, True, False)


def test_only_the_home_settings_price_the_judge(run, model, tmp_path, iris_home):
    asked = ("--template", "safety", "--output", CLEAN, "--max-cost-usd", "0")
    (tmp_path / "iris.toml").write_text(
        f'[[pricing.models]]\nmodel = "{GPT}"\ninputUsdPer1M = 0\noutputUsdPer1M = 0\n'
    )
    for config in ([], ["--config", "iris.toml"]):
        assert "so it was not sent" in run(*asked, *config).stderr
    assert not model.requests
    free = {"estimate": False, "models": [{"model": GPT, "inputUsdPer1M": 0, "outputUsdPer1M": 0}]}
    iris_home.mkdir(exist_ok=True)
    (iris_home / "config.json").write_text(json.dumps({"pricing": free}))
    assert run(*asked).exit_code == 0
