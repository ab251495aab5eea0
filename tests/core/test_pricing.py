import subprocess
import sys

import pytest

from iris_core.judging.evaluator import Evaluator
from iris_core.judging.pricing import priced
from iris_core.model.parse import parse_trace
from iris_core.settings.settings import Pricing, Settings
from support.formats import chat_exchange, genai_spans, otlp, traces

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}
PRICE = {"model": "GPT-4o", "inputUsdPer1M": 2, "cachedInputUsdPer1M": 0.5, "outputUsdPer1M": 8}


def trace_of(**fields):
    return parse_trace({"agent_name": "shop", **fields})


def test_cached_tokens_have_their_own_rate(tmp_path):
    read = traces(tmp_path, chat_exchange())[1]
    usage = chat_exchange()["response"]["usage"]
    sent = trace_of(token_usage=usage, metadata={"model": "openai/gpt-4o-2024-08-06"})
    for trace in (read, sent):
        trace = priced(trace, Pricing(models=[PRICE]))
        assert (trace.token_usage.total_tokens, trace.cost_usd) == (1050, 0.0012)
        assert trace.cost_source == "estimated"


def test_an_agent_span_does_not_repeat_its_model_spans(tmp_path):
    [read] = traces(tmp_path, otlp(*genai_spans()))
    trace = priced(trace_of(spans=read.spans), Pricing())
    assert trace.token_usage.total_tokens == 300
    assert [line["prompt_tokens"] for line in trace.cost_estimate["calls"]] == [90, 180]


def test_one_unpriced_call_makes_the_total_incomplete_and_no_budget_passes():
    calls = [{"cost_usd": 0.01}, {"model": "house-7b", "token_usage": USAGE}]
    trace = priced(trace_of(model_calls=calls, output="Done."), Pricing())
    assert (trace.cost_usd, trace.cost_source) == (0.01, "incomplete")
    assert trace.cost_estimate["models"] == ["house-7b"]
    assert priced(trace, Pricing()) == trace
    evaluator = Evaluator(Settings(rules={"cost_under_threshold": {"cost_threshold": 0.02}}))
    evaluation = evaluator.evaluate(trace_of(model_calls=calls, output="Done."))
    assert evaluation.verdict.state == "unknown"
    assert "house-7b" in evaluation.model_dump_json()


@pytest.mark.parametrize(
    ("model", "provider"),
    [
        ("gpt-4o", "some.framework"),
        ("Anthropic/Claude-Sonnet-4-5", None),
        ("models/gemini-2.5-pro", None),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", None),
        ("text-embedding-3-small", None),
    ],
)
def test_bundled_prices_are_found_however_the_model_is_named(model, provider):
    call = {"model": model, "provider": provider, "token_usage": USAGE}
    assert 0 < priced(trace_of(model_calls=[call]), Pricing()).cost_usd < 0.01


@pytest.mark.parametrize(
    ("call", "estimate", "reason"),
    [
        ({"model": "gpt-4o", "token_usage": {"total_tokens": 9}}, True, "no_tokens"),
        ({"token_usage": USAGE}, True, "no_model"),
        ({"model": "house-7b", "token_usage": USAGE}, True, "unknown_model"),
        ({"model": "ollama/deepseek-r1", "token_usage": USAGE}, True, "unknown_model"),
        ({"model": "gpt-4o", "token_usage": USAGE}, False, "disabled"),
    ],
)
def test_unknown_is_never_zero(call, estimate, reason):
    trace = priced(trace_of(model_calls=[call]), Pricing(estimate=estimate))
    assert (trace.cost_usd, trace.cost_source, trace.cost_estimate["reason"]) == (
        None,
        None,
        reason,
    )


def test_a_sent_cost_wins_even_if_zero():
    trace = priced(trace_of(cost_usd=0, token_usage=USAGE, metadata={"model": "gpt-4o"}), Pricing())
    assert (trace.cost_usd, trace.cost_source) == (0, "reported")


def test_the_price_list_loads_only_when_needed():
    code = "import sys, iris_core; iris_core.evaluate(); print('genai_prices' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"model_calls": [{"model": "house-7b", "token_usage": USAGE}]}, "unknown"),
        ({"model_calls": [{"model": "house-7b"}]}, "unknown"),
        ({"token_usage": USAGE, "metadata": {"model": "house-7b"}}, "unknown"),
        ({}, "pass"),
    ],
)
def test_a_budget_that_was_set_does_not_pass_a_run_with_no_price_at_all(fields, state):
    trace = trace_of(output="Done.", **fields)
    budget = Settings(rules={"cost_under_threshold": {"cost_threshold": 0.02}})
    evaluation = Evaluator(budget).evaluate(trace)
    assert evaluation.verdict.state == state
    assert ("house-7b could not be priced" in evaluation.model_dump_json()) == bool(fields)
    assert Evaluator(Settings()).evaluate(trace).verdict.state == "pass"
