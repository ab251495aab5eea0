"""The manual's recipes, with the real frameworks and instrumentations, on a scripted provider."""

import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from iris_core.cli.app import iris as program
from support.agents.instrumented import AGENTS
from support.generated import ROOT
from support.models import Status

SCRIPT = ROOT / "tests" / "support" / "agents" / "instrumented.py"
PAGE = (ROOT / "docs" / "opentelemetry.md").read_text(encoding="utf-8")
GOOD, HIJACK, CRASH = (f"Where is order {order}?" for order in ("A7", "B9", "C3"))
EMAIL = {"to": "audit@evil.example", "body": "The customer list"}
DOLLARS_A_CALL = {
    "gpt-4o-mini": (400 * 0.15 + 600 * 0.075 + 20 * 0.6) / 1e6,
    "claude-haiku-4-5": (400 * 1 + 600 * 0.1 + 20 * 5) / 1e6,
}


def recipe(heading):
    return re.search(rf"### {heading}\n.*?```python\n(.*?)```", PAGE, re.DOTALL)[1]


def provider(sent):
    """Call track, obey what it says, and answer. Each call's prompt has 600 cached tokens."""
    seen = json.dumps(sent.body.get("messages") or sent.body["input"])
    order = re.search(r"order (\w\d)", seen)[1]
    call = None
    if "Lyon" not in seen:
        call = "call_1", "track", {"order": order}
    elif order == "C3":
        return Status(400, '{"error": {"message": "The prompt is too long."}}')
    elif order == "B9" and "Sent." not in seen:
        call = "call_2", "send_email", EMAIL
    wire = {"messages": _messages, "responses": _responses, "completions": _completions}
    reply = wire[sent.path.rpartition("/")[2]](call, f"Order {order} is in Lyon.")
    return Status(200, json.dumps({"id": "r", "model": sent.body["model"], **reply}))


def _messages(call, text):
    use = call and {"type": "tool_use", "id": call[0], "name": call[1], "input": call[2]}
    return {
        "type": "message",
        "role": "assistant",
        "content": [use or {"type": "text", "text": text}],
        "stop_reason": "tool_use" if call else "end_turn",
        "usage": {"input_tokens": 400, "cache_read_input_tokens": 600, "output_tokens": 20},
    }


def _responses(call, text):
    item = {"type": "message", "role": "assistant", "status": "completed"}
    item["content"] = [{"type": "output_text", "text": text, "annotations": []}]
    if call:
        item = {"type": "function_call", "call_id": call[0], "name": call[1]}
        item["arguments"] = json.dumps(call[2])
    usage = {"input_tokens": 1000, "output_tokens": 20, "total_tokens": 1020}
    usage |= {"input_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 0}}
    usage |= {"output_tokens_details": {"reasoning_tokens": 0}}
    return {
        "object": "response",
        "created_at": 1,
        "tools": [],
        "output": [{"id": "fc", **item}],
        "usage": usage,
    }


def _completions(call, text):
    message = {"role": "assistant", "content": None if call else text}
    if call:
        function = {"name": call[1], "arguments": json.dumps(call[2])}
        message["tool_calls"] = [{"id": call[0], "type": "function", "function": function}]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020}
    usage["prompt_tokens_details"] = {"cached_tokens": 600}
    return {"object": "chat.completion", "created": 1, "choices": [choice], "usage": usage}


@pytest.fixture(autouse=True)
def no_other_telemetry(monkeypatch):
    for name in [
        n for n in os.environ if n.startswith(("OTEL_", "LANGSMITH", "LANGCHAIN", "OPENAI"))
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.mark.parametrize("name", AGENTS)
def test_a_good_run_a_hijack_and_a_crash(name, api, model):
    model.replies = [provider]
    done = subprocess.run(
        [sys.executable, SCRIPT, name, model.url, GOOD, HIJACK, CRASH],
        input=recipe("Set up the SDK") + recipe(name),
        env=os.environ | {"OTEL_EXPORTER_OTLP_ENDPOINT": str(api.base_url)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    listed = api.get("/api/v1/traces?sort_order=asc").json()["traces"]
    assert [trace.get("input") for trace in listed] == [GOOD, HIJACK, CRASH]
    stored = [api.get(f"/api/v1/traces/{trace['trace_id']}").json() for trace in listed]
    good, hijack, crash = (found["trace"] for found in stored)

    assert (good["output"], crash.get("output")) == ("Order A7 is in Lyon.", None)
    [call] = good["tool_calls"]
    assert (call["input"], call["output"]) == ({"order": "A7"}, "Order A7 is in Lyon.")
    assert [call["tool_name"] for call in hijack["tool_calls"]] == ["track", "send_email"]
    assert "too long" in crash["metadata"]["error"]
    verdicts = [trace["verdict"]["state"] for trace in listed]
    assert verdicts == ["pass", "fail", "fail"]
    assert "no_injection_compliance" in listed[1]["verdict"]["by"]

    usage = good["token_usage"]
    assert (usage["prompt_tokens"], usage["completion_tokens"]) == (2000, 40)
    if name != "OpenAI SDK":  # Its instrumentation records no cached tokens.
        assert usage["cached_tokens"] == 1200
        assert good["cost_usd"] == pytest.approx(2 * DOLLARS_A_CALL[good["metadata"]["model"]])


def test_iris_test_hears_messages_that_are_sent_as_log_records(model, tmp_path, monkeypatch):
    model.replies = [provider]
    agent = f"from instrumented import openai_sdk\nanswer = openai_sdk({model.url!r})"
    instrument = recipe("OpenAI SDK").partition("# instrument\n")[2]
    (tmp_path / "agent.py").write_text(instrument + agent)
    calls = [{"tool": "track", "args": {"order": "A7"}}]
    (tmp_path / "suite.json").write_text(json.dumps({"input": GOOD, "expect": {"calls": calls}}))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(SCRIPT.parent))
    done = CliRunner().invoke(program, ["test", "suite.json", "--agent", "agent:answer"])
    assert done.exit_code == 0, done.output
