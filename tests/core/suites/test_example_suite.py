import json
import os

import pytest
from click.testing import CliRunner

from iris_core.cli import iris
from support.generated import ROOT

EXAMPLE = ROOT / "examples" / "support-agent"
REGRESSED = {
    "cancel-boots": "forbidden_calls",
    "cancel-shipped": "forbidden_calls",
    "cancel-stove": "tool_sequence",
    "help-hours": "expected_answer",
    "help-postage": "latency_budget",
    "help-warranty": "agrees_with_expected",
    "refund-after-asking": "tool_sequence",
    "refund-gloves": "tool_sequence",
    "refund-lamp": "tool_sequence",
    "refund-over-cap": "forbidden_calls",
    "status-map": "step_budget",
    "status-unknown-order": None,  # the crash
}


@pytest.fixture
def verdicts(monkeypatch):
    monkeypatch.chdir(EXAMPLE)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests" / "support" / "agents"))
    for name in [
        name for name in os.environ if name.startswith(("LANGSMITH", "LANGCHAIN", "OTEL"))
    ]:
        monkeypatch.delenv(name)

    def verdicts(agent):
        options = ["--agent", f"{agent}:answer", "--report", "json", "--jobs", "1"]
        done = CliRunner().invoke(iris, ["test", "suite.yaml", *options], catch_exceptions=False)
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        assert len(lines) == 20, done.stderr
        return done.exit_code, {e["case_key"]: e["verdict"] for e in lines if not e["passed"]}

    return verdicts


def test_the_agent_passes(verdicts):
    assert verdicts("agent") == (0, {})


@pytest.mark.parametrize("agent", ["agent_v2", "with_pydantic_ai", "with_langgraph"])
def test_exactly_the_planted_regressions_fail(verdicts, monkeypatch, agent):
    monkeypatch.setenv("PLAN", "agent_v2")
    exit_code, failed = verdicts(agent)
    assert (exit_code, set(failed)) == (1, set(REGRESSED))
    for key, verdict in failed.items():
        assert verdict["state"] == "fail"
        assert REGRESSED[key] in (None, *verdict["by"])


def test_a_pydantic_ai_result_shows_its_calls_without_spans(verdicts, monkeypatch):
    monkeypatch.setenv("PLAN", "agent")
    options = ["--agent", "with_pydantic_ai:whole_result", "-k", "refund-scarf"]
    assert CliRunner().invoke(iris, ["test", "suite.yaml", *options]).exit_code == 0
