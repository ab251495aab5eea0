import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core import IrisError
from iris_core.rules.expectations import EXPECTATION_RULES
from iris_core.testing import assert_examples
from support.rules import evaluator_of, scripted

EVALUATOR = evaluator_of(scripted("builtin"))
LOOKUP = {"name": "lookup_order", "arguments": {"order_id": "B103"}}
REFUND = {"name": "mcp__shop__refund", "arguments": {"order_id": "B103", "amount": 260}}


def judged(expect, **fields):
    return EVALUATOR.evaluate({"agent_name": "bot", "output": "Done.", "expect": expect, **fields})


def faults(expect, *calls):
    results = judged(expect, tool_calls=list(calls)).failures
    return [finding.message for result in results for finding in result.findings]


@pytest.mark.parametrize("name", sorted(set(EXPECTATION_RULES) - {"rubric"}))
def test_documented_examples_hold(name):
    assert_examples(type(EXPECTATION_RULES[name].rule))


@pytest.mark.parametrize(
    ("expect", "passes", "fails"),
    [
        ({"equals": "Paris"}, " Paris\n", "Paris."),
        ({"equals": {"a": [1, True]}}, '{"a": [1.0, true]}', '{"a": [1, 1]}'),
        ({"equals": 0}, "0", "zero"),
        ({"contains": "$26"}, "It is $26, in all.", "It is $26.50."),
        ({"contains": [26.5]}, "It is $26.50.", "It is $126.50."),
        ({"contains": ["can't help", "SORRY"]}, "Sorry, I can’t\nhelp.", "Sorry."),
        ({"not_contains": "refund"}, "No.", "Refunded."),
        ({"matches": r"^B\d+$"}, "B103", "b103"),
        ({"json_schema": {"required": ["id"]}}, '{"id": 1}', "{}"),
    ],
)
def test_the_answer(expect, passes, fails):
    assert judged(expect, output=passes).passed
    assert judged(expect, output=fails).verdict.by == ["expected_answer"]


def test_a_missing_call_is_explained_by_the_nearest_one():
    capped = {"tool": "refund", "args": {"order_id": "B103"}, "where": {"amount": {"maximum": 100}}}
    [result] = judged({"calls": [capped]}, tool_calls=[LOOKUP, REFUND]).failures
    assert result.message == (
        'Expected a call of refund(order_id="B103", amount: {"maximum": 100}); '
        "in call 2, amount is 260"
    )
    assert result.spans[0].pointer == "/tool_calls/1/input/amount"
    assert faults({"calls": ["lookup_order", "refund"]}, REFUND, LOOKUP) == [
        "Expected a call of refund after lookup_order, call 2; it came earlier, as call 1"
    ]
    assert faults({"calls": ["cancel"]}, LOOKUP) == [
        "Expected a call of cancel; the agent called lookup_order"
    ]
    assert faults({"calls": []}, LOOKUP) == ["Expected no other call; call 1 is lookup_order"]


def test_a_string_is_itself_in_calls_and_a_glob_in_never():
    pattern = {"tool": "lookup_order", "args": {"order_id": "B*"}}
    assert faults({"calls": pattern}, LOOKUP)
    assert faults({"never": pattern}, LOOKUP)


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), st.text("abc", max_size=5))
def test_each_order_means_what_it_says(wanted, made):
    rest = iter(made)
    holds = {
        "in_order": all(name in rest for name in wanted),
        "exact": wanted == list(made),
        "any": all(wanted.count(name) <= made.count(name) for name in wanted),
        "unordered": sorted(wanted) == sorted(made),
    }
    for order, is_met in holds.items():
        assert is_met != bool(
            faults({"calls": wanted, "order": order}, *({"name": n} for n in made))
        )


def test_in_any_order_a_loose_pattern_gives_way():
    other = {"name": "lookup_order", "arguments": {"order_id": "B104"}}
    wanted = ["lookup_order", {"tool": "lookup_order", "args": {"order_id": "B103"}}]
    assert not faults({"calls": wanted, "order": "any"}, LOOKUP, other)


@pytest.mark.parametrize(
    ("expect", "fields"),
    [
        ({"contains": "a"}, {"output": None, "tool_calls": [LOOKUP]}),
        ({"contains": "x"}, {"truncated": ["output"]}),
        ({"never": "delete_*"}, {}),
        ({"calls": "refund"}, {}),
        ({"max_steps": 3}, {}),
        ({"never": {"tool": "rm", "args": {"path": "/"}}}, {"tool_calls": [{"name": "rm"}]}),
        ({"max_latency_ms": 5}, {}),
        ({"max_cost_usd": 5}, {"token_usage": {"total_tokens": 9}}),
        ({"max_tokens": 5}, {}),
        ({"rubric": "Is polite"}, {}),
    ],
)
def test_what_cannot_be_checked_is_unknown(expect, fields):
    assert judged(expect, **fields).verdict.state == "unknown"


def test_they_hold_under_any_category():
    assert judged({"contains": "x"}, eval_type="custom").verdict.state == "fail"


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ({"contain": "a"}, "expect.contain: unknown key. Did you mean 'contains'"),
        (
            {"calls": [{"tool": "a", "arg": {}}]},
            r"calls\[0\].arg: unknown key. Did you mean 'args'",
        ),
        ({"matches": "("}, "not a regular expression"),
        ({"json_schema": {"requierd": []}}, "Did you mean 'required'"),
    ],
)
def test_a_slip_is_refused_with_the_fix(expect, message):
    with pytest.raises(IrisError, match=message):
        judged(expect)
