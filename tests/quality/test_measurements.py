import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import iris_core
from iris_core.cli import iris
from iris_core.testing import assert_examples, run
from iris_rules_quality import completeness, cost, relevance
from iris_rules_quality.completeness import (
    ExpectedCoverage,
    MinOutputLength,
    NonEmptyOutput,
    SentenceCount,
)
from iris_rules_quality.cost import CostUnderThreshold, MaxSteps, VerbosityRatio
from iris_rules_quality.relevance import KeywordOverlap, TopicConsistency

RULES = [rule for pack in (completeness, relevance, cost) for rule in pack.register_rules()]


@pytest.mark.parametrize("rule", RULES)
def test_documented_examples_hold(rule):
    assert_examples(rule)


@pytest.mark.parametrize(
    ("rule", "fields", "status", "score"),
    [
        (MinOutputLength(), {"output": "é" * 25}, "failed", 0.5),
        (MinOutputLength(), {"output": "🎉" * 50}, "passed", 1),
        (MinOutputLength(min_output_length=1000), {"output": "a" * 999}, "failed", 0.99),
        (MinOutputLength(min_output_length=0), {"output": ""}, "passed", 1),
        (NonEmptyOutput(), {"output": "\u200b\ufeff\n"}, "failed", 0),
        (NonEmptyOutput(), {"output": "[]"}, "passed", 1),
        (NonEmptyOutput(), {}, "skipped", 0),
        (SentenceCount(), {"output": "It rose by 3.5 points, e.g. in May."}, "failed", 0.5),
        (SentenceCount(min_sentences=0), {"output": ""}, "passed", 1),
        (ExpectedCoverage(), {"expected": "red, blue, tan, pink", "output": "RED"}, "failed", 0.25),
        (ExpectedCoverage(), {"expected": "red blue", "output": "red"}, "passed", 0.5),
        (ExpectedCoverage(), {"expected": "42", "output": "It is 42."}, "passed", 1),
        (ExpectedCoverage(), {"expected": "北京", "output": "首都是北京。"}, "passed", 1),
        (ExpectedCoverage(), {"expected": "?", "output": "Yes"}, "skipped", 0),
        (KeywordOverlap(), {"input": "cats dogs owls bees", "output": "A cat."}, "failed", 0.5),
        (KeywordOverlap(), {"input": "Please tell me", "output": "No."}, "skipped", 0),
        (TopicConsistency(), {"input": "Why is bread flat?", "output": "Yeast."}, "skipped", 0),
        (CostUnderThreshold(), {"cost_usd": 0.1}, "passed", 1),
        (CostUnderThreshold(), {"cost_usd": 0.15}, "failed", 0.5),
        (CostUnderThreshold(cost_threshold=0), {"cost_usd": 0.01}, "failed", 0),
        (
            VerbosityRatio(),
            {"token_usage": {"input_tokens": 2, "output_tokens": 15}},
            "failed",
            0.5,
        ),
        (VerbosityRatio(), {"token_usage": {"input_tokens": 0, "output_tokens": 9}}, "skipped", 0),
        (MaxSteps(), {"tool_calls": [{"name": "f"}] * 50}, "passed", 1),
        (MaxSteps(), {"tool_calls": [{"name": "f"}] * 1000}, "failed", 0.05),
    ],
)
def test_scores_and_evidence(rule, fields, status, score):
    outcome = run(rule, **fields)
    assert (outcome.status, outcome.result.score) == (status, score)
    assert bool(outcome.spans) == (status == "failed")


def test_missing_expected_words_are_marked():
    outcome = run(ExpectedCoverage(), expected="Visa, passport and ticket", output="A ticket.")
    assert outcome.quotes == ["Visa", "passport", "and"]


def test_a_list_is_on_topic_through_its_lead_in():
    items = ":\n- Warm socks. Wool lasts.\n- Head torch\n- Spare batteries"
    ask = "What do I pack for camping?"
    assert run(TopicConsistency(), input=ask, output="For camping" + items).result.score == 1
    assert run(TopicConsistency(), input=ask, output="On sale" + items).status == "failed"


@pytest.mark.parametrize(("known", "status"), [(0.01, "skipped"), (0.03, "failed")])
def test_an_incomplete_cost_never_passes(known, status):
    outcome = run(
        CostUnderThreshold(cost_threshold=0.02),
        cost_usd=known,
        cost_source="incomplete",
        cost_estimate={"models": ["home-grown-7b"]},
    )
    assert outcome.status == status
    if status == "skipped":
        assert outcome.result.skip_class == "defeated"
        assert "home-grown-7b" in outcome.result.message


def test_a_follow_up_takes_its_topic_from_the_turn_before():
    turn = {"input": "What next?", "output": "Fold the dough again, then proof the loaf overnight."}
    history = [{"input": "How do I start a loaf?", "output": "Mix the dough."}]
    assert run(TopicConsistency(), **turn).status == "failed"
    assert run(TopicConsistency(), **turn, history=history).status == "passed"
    assert run(KeywordOverlap(), **turn, history=history).status == "skipped"


@pytest.mark.parametrize("rule", [KeywordOverlap(), TopicConsistency()])
def test_relevance_is_not_judged_where_words_cannot_tell(rule):
    answer = "Grey mornings linger, while ferries crawl slowly towards Bergen harbour."
    ask = "What does tomorrow's forecast say?"
    report = [{"name": "weather", "result": "grey mornings, ferries slowly, Bergen harbour"}]
    other = [{"name": "weather", "result": "Sunny in Bergen"}]
    assert run(rule, input=ask, output=answer, tool_calls=other).status == "failed"
    assert run(rule, input=ask, output=answer, tool_calls=report).status == "skipped"
    assert run(rule, input="Compose a short poem on autumn.", output=answer).status == "skipped"
    assert run(rule, input="Какая завтра будет погода?", output=answer).status == "skipped"


def test_lists_under_headings_keep_the_tie_of_the_opening():
    lists = (
        "\n\n## Strengths\n- Quick builds\n- Clear names\n\n**Risks:**\n- Stale locks\n- Thin docs"
    )
    for opening, status in (("I reviewed the project.", "passed"), ("Hello there.", "failed")):
        assert run(TopicConsistency(), input="Review it", output=opening + lists).status == status


def test_reasoning_tokens_are_not_verbosity():
    usage = {"prompt_tokens": 50, "completion_tokens": 1100, "reasoning_tokens": 1000}
    assert run(VerbosityRatio(), token_usage=usage).result.value.value == 2


def test_a_budget_gates_only_once_it_is_set():
    assert run(CostUnderThreshold(), cost_usd=1).result.role == "advisory"
    assert run(CostUnderThreshold(cost_threshold=0.1), cost_usd=1).result.role == "gate"


def test_a_measurement_that_is_at_its_default_stays_in_the_result_and_out_of_reports():
    trace = '{"agent_name": "a", "output": "Yes."}'
    brief, full = (
        CliRunner().invoke(iris, ["check", *v], input=trace).stdout for v in ([], ["-v"])
    )
    assert "min_output_length" not in brief + full
    assert iris_core.evaluate(output="Yes.").failures[0].rule_name == "min_output_length"


def test_a_blank_answer_fails_the_verdict():
    assert iris_core.evaluate(output=" ").verdict.by == ["non_empty_output"]


PIECES = ["1. ", "- ", "\n", "```", "İ", "ﬁ", "\u200b", "東京", " and also ", "Dr. ", "{}", "cats "]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join)


@given(ask=TEXTS, answer=TEXTS)
def test_evidence_stays_inside_any_text(ask, answer):
    lengths = {"input": len(ask), "expected": len(ask), "output": len(answer)}
    for rule in RULES:
        for source, start, end in run(rule(), input=ask, expected=ask, output=answer).spans:
            assert 0 <= start <= end <= lengths[source]
