import math

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from iris_core import Kind, Severity
from support.rules import evaluator_of, judged, scripted

POLICY = scripted("policy", Kind.POLICY)
BUDGET = scripted("budget", Kind.POLICY, threshold="limit")
GAUGE = scripted("gauge", Kind.MEASUREMENT, threshold="limit")
VETO = scripted("veto", severity=Severity.CRITICAL)
SHARP = scripted("sharp", classes=["loop"])
BLUNT = scripted("blunt", classes=["stub"])
VAGUE = scripted("vague", classes=["drift"])
UNMEASURED = scripted("unmeasured")
GRAVE = scripted("grave", severity=Severity.HIGH)
COUNTS = {"sharp": (19, 0, 1, 20), "blunt": (12, 4, 8, 16), "vague": (12, 4, 8, 16)}
RULES = (POLICY, BUDGET, GAUGE, VETO, SHARP, BLUNT, VAGUE, UNMEASURED, GRAVE)


def verdict(output, rules=None, **chosen):
    evaluator = evaluator_of(*RULES, counts=COUNTS, eval=chosen, rules=rules or {})
    return judged(evaluator, output).verdict


@pytest.mark.parametrize(
    ("output", "chosen", "state", "basis", "by"),
    [
        ("fine", {}, "pass", "clean", []),
        (None, {}, "unknown", "no_rules", []),
        ("policy", {}, "fail", "policy_gate", ["policy"]),
        ("budget", {}, "pass", "clean", []),
        ("budget", {"defaultsGate": True}, "fail", "policy_gate", ["budget"]),
        ("budget", {"rules": {"budget": {"limit": 1}}}, "fail", "policy_gate", ["budget"]),
        ("gauge", {"rules": {"gauge": {"limit": 3}}}, "pass", "clean", []),
        ("gauge", {"criticalRules": ["gauge"]}, "fail", "detector_veto", ["gauge"]),
        ("veto", {}, "fail", "detector_veto", ["veto"]),
        ("veto", {"nonCriticalRules": ["veto"]}, "pass", "clean", []),
        ("veto", {"disabledRules": ["veto"]}, "pass", "clean", []),
        ("veto?", {}, "unknown", "critical_unknown", ["veto"]),
        ("policy?", {}, "unknown", "critical_unknown", ["policy"]),
        ("veto?", {"onCriticalSkipped": "fail"}, "fail", "critical_unknown", ["veto"]),
        ("veto?", {"onCriticalSkipped": "pass"}, "pass", "clean", []),
        ("veto veto?", {}, "fail", "detector_veto", ["veto"]),
        ("sharp?", {}, "pass", "clean", []),
        ("gauge!", {}, "unknown", "critical_unknown", ["gauge"]),
        ("gauge!", {"onCriticalSkipped": "pass"}, "unknown", "critical_unknown", ["gauge"]),
        ("gauge! sharp", {}, "fail", "risk_over_loss", ["loop"]),
        ("fine", {"requiredEvidence": ["cost"]}, "unknown", "required_evidence_missing", ["cost"]),
        ("sharp", {}, "fail", "risk_over_loss", ["loop"]),
        ("sharp", {"advisoryRules": ["sharp"]}, "pass", "clean", []),
        ("sharp", {"falsePassCost": 0}, "pass", "clean", []),
        ("blunt", {}, "pass", "clean", []),
        ("blunt", {"falsePassCost": 3}, "fail", "risk_over_loss", ["stub"]),
        ("blunt", {"prior": 0.5}, "fail", "risk_over_loss", ["stub"]),
        ("blunt vague", {}, "fail", "risk_over_loss", ["stub"]),
        ("unmeasured", {}, "pass", "clean", []),
        ("grave", {}, "fail", "detector_veto", ["grave"]),
    ],
)
def test_each_layer_decides_and_says_why(output, chosen, state, basis, by):
    found = verdict(output, **chosen)
    assert (found.state, found.basis, found.by) == (state, basis, by)
    assert found.passed == (state == "pass")
    assert found.reason.endswith(".")


def test_a_failure_outranks_an_unknown_and_the_rest_are_listed():
    found = verdict("veto? sharp policy", requiredEvidence=["input"])
    assert found.basis == "policy_gate"
    assert found.risk is None
    outranked = ["risk_over_loss", "critical_unknown", "required_evidence_missing"]
    assert [layer.basis for layer in found.also] == outranked


def test_risk_follows_the_published_formula():
    sensitivity, false_alarms = 12.5 / 21, 4.5 / 21
    chance = sensitivity * 0.2 / (sensitivity * 0.2 + false_alarms * 0.8)
    risk = verdict("blunt vague").risk
    assert risk.per_class == {"loop": 0, "stub": round(chance, 4), "drift": round(chance, 4)}
    assert risk.p_bad == round(1 - (1 - chance) ** 2, 4)


def test_a_call_that_was_promised_and_not_recorded_is_missing_evidence():
    evaluator = evaluator_of(POLICY)
    capture = {"name": "recorder", "complete": ["input", "tool_calls", "tool_outputs"]}
    assert judged(evaluator, "fine", input="hi", capture=capture).verdict.state == "pass"
    found = judged(evaluator, "fine", input="hi", capture=capture, tool_calls=[{"name": "read"}])
    assert (found.verdict.state, found.verdict.by) == ("unknown", ["tool_outputs"])


def test_a_rule_that_did_not_decide_is_explained():
    evaluation = judged(evaluator_of(*RULES, counts=COUNTS), "budget gauge blunt")
    keys = {note.rule: note.config_key for note in evaluation.interpretations}
    assert keys == {
        "budget": "rules.budget",
        "gauge": "eval.criticalRules",
        "blunt": "eval.falsePassCost",
    }


def test_the_score_never_decides():
    gauges = [scripted(f"g{n}", Kind.MEASUREMENT) for n in range(9)]
    evaluator = evaluator_of(VETO, *gauges)
    high, low = judged(evaluator, "veto"), judged(evaluator, " ".join(f"g{n}" for n in range(9)))
    assert (high.score, high.passed, low.score, low.passed) == (0.9, False, 0.1, True)


NAMES = ["a", "b", "c", "d"]
DETECTORS = [scripted(name, classes=[kind]) for name, kind in zip(NAMES, "xxyz", strict=True)]
FOUR_COUNTS = st.tuples(*[st.integers(0, 200)] * 4)
ALL_COUNTS = st.fixed_dictionaries(dict.fromkeys(NAMES, FOUR_COUNTS))
FIRED = st.sets(st.sampled_from(NAMES))


def risk_verdict(counts, fired, rules=DETECTORS, **chosen):
    return judged(evaluator_of(*rules, counts=counts, eval=chosen), " ".join(fired)).verdict


@examples(max_examples=25)
@given(ALL_COUNTS, FIRED, st.sampled_from(NAMES))
def test_another_finding_never_lowers_the_risk(counts, fired, another):
    before, after = risk_verdict(counts, fired), risk_verdict(counts, fired | {another})
    assert 0 <= after.risk.lo <= after.risk.p_bad <= after.risk.hi <= 1
    assert after.risk.p_bad >= before.risk.p_bad
    assert before.passed or not after.passed


@examples(max_examples=25)
@given(ALL_COUNTS, FIRED, FOUR_COUNTS, st.permutations(DETECTORS))
def test_a_quiet_rule_or_another_order_changes_nothing(counts, fired, extra, order):
    before = risk_verdict(counts, fired)
    after = risk_verdict(counts | {"new": extra}, fired, [*order, scripted("new")])
    assert after.state == before.state
    for figure in ("p_bad", "lo", "hi"):
        assert math.isclose(getattr(after.risk, figure), getattr(before.risk, figure), abs_tol=1e-4)


@examples(max_examples=25)
@given(ALL_COUNTS, FIRED, st.floats(0, 50), st.floats(0, 50))
def test_a_dearer_miss_never_passes_more(counts, fired, cost, more):
    lenient = risk_verdict(counts, fired, falsePassCost=cost)
    strict = risk_verdict(counts, fired, falsePassCost=cost + more)
    assert lenient.passed or not strict.passed
    assert strict.passed == (strict.risk.p_bad <= strict.risk.tau)
