"""What judgments and citation checks share: their caveats, and their form as an evaluation."""

import uuid
from datetime import UTC, datetime
from typing import Any

from iris_core.judging.summary import tally_of
from iris_core.model.base import Wire
from iris_core.model.evaluation import Coverage, Evaluation, QuestionCoverage, RuleResult, Verdict
from iris_core.model.evidence import Evidence
from iris_core.model.vocabulary import CUSTOM_CATEGORY, Kind
from iris_core.rules.ruleset import digest

from .material import Gathered


class Caveat(Wire):
    """Something that a caller should know about a result."""

    code: str
    field: str
    message: str


def narrowed(field: str, message: str) -> Caveat:
    """Say that an argument asked for more than is allowed."""
    return Caveat(code="IRIS_ARGUMENT_NARROWED", field=field, message=message)


def lowest_cap(field: str, asked: float | None, allowed: float) -> tuple[float, list[Caveat]]:
    """Return the cap in force: a caller can lower the operator's, and never raise it."""
    if asked is None or asked <= allowed:
        return allowed if asked is None else asked, []
    return allowed, [narrowed(field, f"The operator's cap of ${allowed:g} applies.")]


def judge_result(
    name: str,
    passed: bool | None,
    score: float | None,
    message: str,
    question: str | None,
    evidence: list[Evidence],
) -> RuleResult:
    """Return a judge's word as a rule's result. `passed` is None if nothing could be judged."""
    return RuleResult(
        rule_name=name,
        outcome="not_applicable" if passed is None else "pass" if passed else "fail",
        score=score or 0.0,
        message=message,
        kind=Kind.JUDGMENT,
        role="gate",
        question=question,
        skip_reason=message if passed is None else None,
        facts=evidence or None,
        uncertainty={"basis": "unmeasured", "why": "a language model's opinion"},
    )


def as_evaluation(
    result: RuleResult, reason: str, material: Gathered, trace_id: str | None, **setup: Any
) -> Evaluation:
    """Return an evaluation that `result` alone decides. `setup` is all that shaped the question."""
    made_by = {
        "ruleset_hash": digest(result.rule_name),
        "config_hash": digest(setup),
        "thresholds": {"default": setup["threshold"]},
        "corpus_version": None,
        "judged_at": datetime.now(UTC),
    }
    answered = QuestionCoverage(
        id=result.question or "", status="unjudged" if result.skipped else "judged"
    )
    return Evaluation(
        id=str(uuid.uuid4()),
        eval_type=CUSTOM_CATEGORY,
        verdict=_verdict(result, reason),
        score=result.score,
        rule_results=[result],
        coverage=Coverage(
            inputs=material.by_rules.coverage.inputs,
            questions=[answered] if result.question else [],
        ),
        provenance=material.by_rules.provenance.model_copy(update=made_by),
        reference_trace_id=trace_id,
        **tally_of([result]),
    )


def _verdict(result: RuleResult, reason: str) -> Verdict:
    if result.skipped:
        return Verdict(state="unknown", basis="no_rules", by=[], reason=reason)
    if result.passed:
        return Verdict(state="pass", basis="clean", by=[], reason=reason)
    by = [result.rule_name]
    return Verdict(state="fail", basis="policy_gate", by=by, reason=reason)
