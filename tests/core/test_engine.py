import json
import re

import pytest

from iris_core import Finding, IrisError, Measurement, Need, Notice, Rule, Severity
from iris_core.judging.masking import mask_json, secret_spans
from support.rules import evaluator_of, judged, scripted

TOKEN = re.compile(r"tok_\w+")


class Leak(Rule, category="safety", needs={Need.OUTPUT}, severity=Severity.CRITICAL):
    """Leaks.

    Fix: Revoke it.
    """

    def check(self, subject):
        for match in TOKEN.finditer(subject.output.text):
            span = subject.output.span(*match.span(), secret=True)
            yield Finding(message="A token", evidence=[span], signal="token")


class Parrot(Rule, category="style", needs={Need.OUTPUT}, question="relevant"):
    def check(self, subject):
        yield Notice(message=f"It said {subject.output.text}")
        yield Measurement("words", "words", 2, threshold=3, score=0.5)


class Crash(Rule, category="style"):
    def check(self, subject):
        raise KeyError(subject.output.text)


class Nonsense(Rule, category="style"):
    def check(self, subject):
        return ["no finding"]


def token_masker(text):
    return (text.span(*match.span(), secret=True) for match in TOKEN.finditer(text.text))


def test_a_rule_without_its_input_is_skipped_and_names_it():
    evaluation = judged(evaluator_of(Parrot, scripted("priced", needs=["cost"])), "hi")
    skipped = evaluation.to_wire()["rule_results"][1]
    assert (skipped["passed"], skipped["score"], skipped["lacked"]) == (False, 0, ["cost"])
    assert (skipped["skipClass"], skipped["state"]) == ("not_applicable", "not_checked")
    assert (evaluation.rules_evaluated, evaluation.rules_skipped, evaluation.score) == (1, 1, 0.5)
    assert evaluation.to_wire()["categories"]["test"]["passed"] is None


@pytest.mark.parametrize("rule", [Crash, Nonsense])
def test_a_broken_rule_names_its_pack_and_never_passes(rule):
    evaluation = judged(evaluator_of(Parrot, rule), "hi")
    assert evaluation.rule_results[1].skip_class == "error"
    assert evaluation.verdict.state == "unknown"
    assert "acme (iris-rules-safety 1.0)" in evaluation.verdict.reason


def test_one_rules_secret_is_masked_in_the_words_of_the_others():
    evaluation = judged(evaluator_of(Leak, Parrot, Crash), "use tok_hunter2")
    assert "hunter2" not in json.dumps(evaluation.to_wire())
    assert evaluation.rule_results[1].warnings[0].message == "It said use ***********"
    assert evaluation.rule_results[0].fix == "Revoke it."


def test_a_masker_hides_secrets_that_no_rule_found():
    evaluation = judged(evaluator_of(Parrot, Crash, maskers=[token_masker]), "use tok_hunter2")
    assert "hunter2" not in json.dumps(evaluation.to_wire())


def test_evidence_is_capped_and_every_secret_can_still_be_masked():
    answer = " ".join(f"tok_{n:04}" for n in range(60))
    evaluation = judged(evaluator_of(Leak), answer)
    assert len(evaluation.rule_results[0].evidence) == 25
    assert evaluation.rule_results[0].message == "A token (and 59 more)"
    assert "tok_" not in mask_json({"output": answer}, [], secret_spans(evaluation))["output"]


def test_masking_covers_keys_and_json_text_and_keeps_lengths():
    sent = {
        "metadata": {"tok_key": None, "note": ["a tok_one"]},
        "output": '{"k": "tok_\\u0074wo"}',
    }
    masked = mask_json(sent, [token_masker])
    assert "tok_" not in json.dumps(masked)
    assert masked["metadata"]["note"] == ["a *******"]
    assert masked["output"] == '{"k": "************"}'


def test_a_broken_masker_hides_everything():
    assert mask_json({"output": "secret"}, [lambda text: 1 / 0]) == {"******": "******"}


def test_eval_type_selects_a_category_and_a_slip_gets_the_nearest():
    evaluator = evaluator_of(Leak, Parrot)
    evaluation = judged(evaluator, "tok_1", eval_type="style")
    assert [result.rule_name for result in evaluation.rule_results] == ["parrot"]
    assert evaluation.passed
    assert evaluation.categories is None
    with pytest.raises(IrisError, match="Did you mean 'safety'"):
        judged(evaluator, "hi", eval_type="safty")


def test_coverage_says_which_questions_were_answered():
    rules = Parrot, scripted("priced", needs=["cost"], question="within_budget")
    coverage = judged(evaluator_of(*rules), "hi").coverage
    status = {question.id: question.status for question in coverage.questions}
    assert (status["relevant"], status["within_budget"]) == ("judged", "unjudged")
    assert status["grounded"] == "not_applicable"
    assert (coverage.inputs["output"], coverage.inputs["cost"]) == (True, False)


def test_hashes_follow_the_rules_and_the_settings():
    def hashes(*rules, **settings):
        provenance = judged(evaluator_of(*rules, **settings), "hi").provenance
        return provenance.ruleset_hash, provenance.config_hash

    rule = scripted("a")
    plain, tuned = hashes(rule), hashes(rule, rules={"a": {"limit": 4}})
    assert plain == hashes(rule)
    assert plain[1] != tuned[1]
    assert plain[0] != tuned[0]
    assert plain[0] != hashes(rule, Leak)[0]


def test_an_evaluation_survives_its_wire_form():
    evaluation = judged(evaluator_of(Leak, Parrot), "tok_1234")
    assert type(evaluation).model_validate(evaluation.to_wire()) == evaluation
