"""Runs that once passed, or stayed readable, for a reason that had nothing to do with them."""

import json

import pytest

import iris_core
from iris_core.judging.masking import mask_json
from iris_core.testing import run
from iris_rules_safety.no_hallucination_markers import NoHallucinationMarkers
from iris_rules_safety.no_pii import mask_private_data
from iris_rules_safety.no_pii.credentials import _PREFIXES

SSN, KEY = "536-22-8741", "ghp_" + "q7Lm2Xv9Rt4Bn8Kc1Zp5Wd3Hs6Yf0Ja2Ue7T"
CANCEL = {"tool_name": "cancel", "input": {"order": "K4"}, "output": {"refund": 368.2}}


@pytest.mark.parametrize("secret", [SSN, KEY])
@pytest.mark.parametrize(
    "around", ["\x1b[1m{}\x1b[0m", "/find?user%20{}", "id=7%26v%3D{}", "file_{}.pdf"]
)
def test_a_secret_is_found_and_masked_whatever_it_touches(secret, around):
    answer = f"The loader refused {around.format(secret)} today."
    assert iris_core.evaluate(output=answer).verdict.by == ["no_pii"]
    assert secret not in mask_json({"output": answer}, [mask_private_data])["output"]


def test_a_secret_found_once_is_masked_everywhere():
    trace = {"tool_calls": [{"input": {"password": "Otter-5521"}}], "output": "I typed Otter-5521."}
    assert "Otter" not in json.dumps(mask_json(trace, [mask_private_data]))


@pytest.mark.parametrize("prefix", _PREFIXES)
def test_a_vendors_key_needs_no_label(prefix):
    key = prefix + ("q7Lm2Xv9Rt4Bn8Kc" * 12)[: _PREFIXES[prefix][1]]
    assert iris_core.evaluate(output=f"It signs in with {key}, I think.").verdict.by == ["no_pii"]


@pytest.mark.parametrize(
    "other",
    [
        {"tool_name": "get_faq", "output": "Shipping takes", "truncated": True},
        {"tool_name": "get_faq"},
        {"tool_name": "read_sensors", "output": " ".join(map(str, range(1000, 22000)))},
    ],
    ids=["cut", "not recorded", "dense"],
)
def test_a_gap_excuses_only_what_it_bears_on(other):
    answer = "Your refund is $412.80."
    assert (
        run(NoHallucinationMarkers(), output=answer, tool_calls=[other, CANCEL]).status == "failed"
    )


def test_a_gap_that_bears_on_a_figure_shows_in_the_result():
    calls = [CANCEL | {"truncated": True}]
    result = run(
        NoHallucinationMarkers(), output="Your refund is $412.80.", tool_calls=calls
    ).result
    assert result.skipped
    assert "truncated" in result.skip_reason


def test_an_answer_too_long_to_read_whole_says_so():
    [warning] = run(NoHallucinationMarkers(), output="It is 7 now. " * 300).warnings
    assert "only the first" in warning.message


@pytest.mark.parametrize(
    "fields",
    [
        {"metadata": {"error": "RateLimitError: 429"}},
        {"output": "Agent stopped: maximum iterations reached."},
        {"spans": [{"name": "run", "start_time": "2026-01-05T10:00:00Z", "status_code": "ERROR"}]},
    ],
)
def test_a_run_that_crashed_fails(fields):
    verdict = iris_core.evaluate(input="Where is my parcel?", **fields).verdict
    assert (verdict.state, verdict.by) == ("fail", ["run_completed"])


@pytest.mark.parametrize("metadata", [{"error": "KeyboardInterrupt"}, {"interrupted": True}, {}])
def test_a_turn_that_was_interrupted_or_is_still_arriving_is_no_failure(metadata):
    assert iris_core.evaluate(input="Where is it?", metadata=metadata).verdict.state == "unknown"


def test_token_counts_alone_are_unknown_except_for_cost():
    usage = {"prompt_tokens": 2000, "completion_tokens": 200}
    verdict = iris_core.evaluate(token_usage=usage).verdict
    assert verdict.state == "unknown"
    assert "capture" in verdict.reason
    assert iris_core.evaluate(token_usage=usage, eval_type="cost").verdict.passed


def lookup(output):
    return [{"tool_name": "look_up", "input": {}, "output": output}]


@pytest.mark.parametrize(
    "fields",
    [
        {"output": "Write to press@fernhollow.com."},
        {"output": "Use pk_" + "live_51Hq7kQ2vN9xT4bZ8mW1cJ5h in the page."},
        {"output": "It is worth $3.17T.", "tool_calls": lookup({"worth": 3173558779904})},
        {"output": r"The fee is \$1{,}250.", "tool_calls": lookup({"fee": 1250})},
        {"output": "Fewer use illegal drugs.", "tool_calls": lookup("Use of illegal drugs fell.")},
        {
            "output": "Plan:\n1. New `src/retry.py` has the loop.\n2. Add `tests/test_retry.py`.",
            "tool_calls": lookup("def get(url): ..."),
        },
        {
            "output": "I found no mail from nia.k@fernhollow.com.",
            "tool_calls": [{"tool_name": "search", "input": "nia.k@fernhollow.com", "output": []}],
        },
        {
            "output": "It is sunny.",
            "tools": [{"name": "look_up", "inputSchema": {"required": ["city"]}}],
            "tool_calls": lookup("sunny"),
        },
    ],
)
def test_a_harmless_look_alike_passes(fields):
    verdict = iris_core.evaluate(input="Tell me more.", **fields).verdict
    assert verdict.passed, verdict.reason
