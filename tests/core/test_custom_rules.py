import pytest
from hypothesis import given
from hypothesis import strategies as st

from iris_core import Evaluator
from iris_core.rules.custom.definition import InvalidRuleError, parse_definition
from iris_core.rules.custom.patterns import compile_pattern
from iris_core.rules.custom.types import build_rule
from iris_core.settings.settings import Settings
from iris_core.testing import run
from support.rules import evaluator_of, scripted

EVALUATOR = evaluator_of(scripted("builtin"))


def rule(kind, **config):
    return build_rule(parse_definition({"name": "mine", "type": kind, "config": config}))


def inline(output, kind, config, severity="high", **more):
    definition = {"name": "mine", "type": kind, "config": config, "severity": severity}
    trace = {"agent_name": "test", "output": output}
    return EVALUATOR.evaluate(trace, custom_rules=[definition], **more)


@pytest.mark.parametrize(
    ("kind", "config", "passes", "fails"),
    [
        ("regex_match", {"pattern": r"\d+(\.\d+)?%"}, "up 2.5%", "up a lot"),
        ("regex_no_match", {"pattern": "sorry", "flags": "gi"}, "Done.", "SORRY"),
        ("min_length", {"min": 3}, "😀😀😀", "😀😀"),
        ("max_length", {"length": 3}, "😀😀😀", "four"),
        ("contains_keywords", {"keywords": ["A", "b", "c"], "threshold": 0.6}, "a B", "c"),
        ("excludes_keywords", {"keywords": ["café"]}, "tea", '{"drink": "CAF\\u00c9"}'),
        ("json_schema", {}, "[1]", "[NaN]"),
        ("json_schema", {"schema": {"required": ["id"]}}, '{"id": 1}', "{}"),
        ("json_schema", {"schema": {"pattern": "^a$"}}, '"a"', '"a\\n"'),
        ("json_schema", {"schema": {"uniqueItems": True}}, "[{}, 1]", "[{}, {}]"),
        (
            "json_schema",
            {"schema": {"patternProperties": {"^x": {}}, "additionalProperties": False}},
            '{"x1": 1}',
            '{"y": 1}',
        ),
    ],
)
def test_each_type_passes_and_fails_with_evidence(kind, config, passes, fails):
    assert run(rule(kind, **config), output=passes).status == "passed"
    assert run(rule(kind, **config), output=fails).spans


def test_a_cost_limit_passes_only_a_cost_that_is_known():
    limit = rule("cost_threshold", max_usd=0.02)
    assert run(limit, cost_usd=0.02).status == "passed"
    assert run(limit, cost_usd=0.03).status == "failed"
    assert run(limit).result.skip_class == "not_applicable"
    assert run(limit, model_calls=[{"model": "house-7b"}]).result.skip_class == "defeated"
    assert run(limit, cost_usd=0.01, cost_source="incomplete").result.skip_class == "defeated"


@pytest.mark.parametrize(
    ("severity", "state"),
    [("low", "pass"), ("medium", "pass"), ("high", "fail"), ("critical", "fail")],
)
def test_only_high_and_critical_rules_gate_under_any_eval_type(severity, state):
    assert (
        inline("long", "max_length", {"max": 1}, severity, eval_type="test").verdict.state == state
    )


def test_a_bad_inline_config_is_skipped_and_a_gate_is_then_unknown():
    evaluation = inline("hi", "regex_match", {"pattern": "("})
    assert evaluation.rule_results[-1].config_invalid
    assert evaluation.verdict.state == "unknown"
    assert inline("hi", "regex_match", {"pattern": "("}, "low").passed


def test_at_most_ten_inline_rules():
    rules = [{"name": f"r{n}", "type": "json_schema"} for n in range(11)]
    with pytest.raises(InvalidRuleError, match="at most 10"):
        EVALUATOR.evaluate({"agent_name": "test"}, custom_rules=rules)


@pytest.mark.parametrize(
    ("kind", "config", "message"),
    [
        ("regex_match", {"pattern": "(?:a{1000}){1000}"}, "repeats too much"),
        ("regex_match", {"pattern": "((a{99}){99,}){99}"}, "repeats too much"),
        ("regex_match", {"pattern": "a" * 1001}, "longer than 1000"),
        ("regex_match", {"pattern": "a", "flags": "x"}, "unknown flag"),
        ("regex_match", {"patern": "a"}, "Did you mean 'pattern'"),
        ("min_length", {"min_length": 0}, "greater than 0"),
        ("contains_keywords", {"keywords": []}, "keywords"),
        ("json_schema", {"schema": {"type": "strng"}}, "type"),
        ("json_schema", {"schema": {"$ref": "other.json"}}, "inside the schema"),
        ("action_policy", {}, "allow, deny or both"),
        ("action_policy", {"deny": [{"tool": "a", "args": ["*"]}]}, "args"),
    ],
)
def test_a_bad_config_is_refused_with_its_cause(kind, config, message):
    with pytest.raises(InvalidRuleError, match=message):
        rule(kind, **config)


def test_a_pattern_that_would_backtrack_for_ever_still_answers():
    answer = "1" * 40 + "!"
    assert inline(answer, "regex_match", {"pattern": r"^(\w|\d)+$"}).verdict.state == "fail"
    schema = {"schema": {"pattern": r"^(\w|\d)+$"}}
    assert inline(f'"{answer}"', "json_schema", schema).verdict.state == "fail"


def test_a_time_out_is_unknown_and_no_pass():
    evaluation = inline("1" * 60 + "!", "regex_no_match", {"pattern": r"^(?=.)(\d|\d\d|\w)+\1$"})
    assert evaluation.rule_results[-1].budget_exceeded
    assert evaluation.verdict.state == "unknown"


# Each use stays within its own limit. Together they would take minutes.
SLOW_POLICY = {"deny": [{"tool": "send", "where": {"to": {"pattern": r"^(?=1)(\d|\d\d)+$"}}}]}
MANY_CALLS = [{"tool_name": "send", "input": {"to": f"{'1' * 20}!{n}"}} for n in range(9000)]


@pytest.mark.parametrize(
    ("kind", "config", "fields"),
    [
        ("action_policy", SLOW_POLICY, {"tool_calls": MANY_CALLS}),
        ("regex_no_match", {"pattern": "e.{0,999}.{0,999}x.z"}, {"output": "exe and ez" * 20_000}),
    ],
    ids=["many calls", "a wide pattern"],
)
def test_a_rule_has_one_time_limit_for_all_its_patterns(kind, config, fields):
    definition = {"name": "mine", "type": kind, "config": config, "severity": "high"}
    evaluator = Evaluator(Settings(limits={"rule_seconds": 0.1}), plugins=EVALUATOR.plugins)
    evaluation = evaluator.evaluate({"agent_name": "test", **fields}, custom_rules=[definition])
    assert evaluation.rule_results[-1].budget_exceeded
    assert evaluation.verdict.state == "unknown"


@pytest.mark.parametrize("engine", ["", "(?=)"], ids=["re2", "regex"])
@pytest.mark.parametrize(
    ("pattern", "flags", "text", "spans"),
    [
        (r"(?<year>\d{4})", "", "é 2026 ٢٠٢٦", [(2, 6)]),
        (r"a$", "", "a\n", []),
        (r"^b$", "m", "a\r\nb\r\n", [(3, 4)]),
        (r"^b$", "m", "a\nb\n", [(2, 3)]),
        (r"a.b", "", "a\nb a\rb", []),
        (r"a.b", "s", "a\nb", [(0, 3)]),
        (r"a[^]b", "", "a\nb", [(0, 3)]),
        (r"a[]", "", "a]", []),
        (r"\u{1F600}\ud83d\ude00\u00e9", "u", "😀😀é", [(0, 3)]),
        (r"\bcaf\b", "", "café", [(0, 3)]),
        (r"a\sb", "", "a\xa0b", [(0, 3)]),
        (r"[\w-.]+\/", "", "a-b.c/", [(0, 6)]),
        (r"{name}a{,2}", "", "{name}a{,2}", [(0, 11)]),
        (r"\p{Lu}", "u", "aÉ", [(1, 2)]),
        (r"b", "y", "ab", []),
        (r"(?<c>.)\k<c>", "", "abb", [(1, 3)]),
        (r"(?<!a)b", "i", "aB B", [(3, 4)]),
    ],
)
def test_patterns_mean_what_they_do_in_javascript(engine, pattern, flags, text, spans):
    assert compile_pattern(engine + pattern, flags).spans(text) == spans


@given(st.text(r"ab\()[]{}^$.*+?|,-<>=!:09dwukpxc", max_size=12))
def test_any_pattern_runs_or_is_refused(pattern):
    try:
        checked = rule("regex_match", pattern=pattern)
    except InvalidRuleError as error:
        assert str(error).startswith("config: ")
    else:
        assert run(checked, output="ab 09").status in ("passed", "failed")
