"""What stands beside a verdict: the score, the coverage, and why a finding did not decide."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..model.evaluation import (
    CategoryResult,
    Coverage,
    Interpretation,
    QuestionCoverage,
    RuleResult,
    Verdict,
)
from ..model.vocabulary import QUESTIONS, Kind, Need, State
from ..rules.ruleset import Ruleset
from .verdict import compose, could_not_answer


def score_of(results: Sequence[RuleResult]) -> float | None:
    """Return the weighted mean of the rules that ran, or None if none did."""
    ran = [result for result in results if not result.skipped]
    total = sum(result.weight for result in ran)
    return round(sum(result.score * result.weight for result in ran) / total, 4) if ran else None


def tally_of(results: Sequence[RuleResult]) -> dict[str, Any]:
    """Return the fields of a `Tally`."""
    skipped = [result for result in results if result.skipped]
    return {
        "rules_evaluated": len(results) - len(skipped),
        "rules_skipped": len(skipped),
        "insufficient_data": len(skipped) == len(results),
        "critical_failures": [r.rule_name for r in results if r.critical and r.fired] or None,
        "critical_skipped": [r.rule_name for r in skipped if could_not_answer(r)] or None,
    }


def categories_of(results: Sequence[RuleResult], ruleset: Ruleset) -> dict[str, CategoryResult]:
    """Judge each category as if it had been asked for alone."""
    groups: dict[str, list[RuleResult]] = {}
    for result in results:
        groups.setdefault(result.category or "", []).append(result)
    categories = {}
    for name, group in groups.items():
        score = score_of(group)
        is_quiet = all(r.passed or r.skip_class == "not_applicable" for r in group)
        state: State = "unknown" if score is None or ruleset.problems else "pass"
        if not is_quiet:
            state = compose(group, ruleset).state
        passed = None if score is None else state == "pass"
        categories[name] = CategoryResult(
            score=score, passed=passed, state=state, **tally_of(group)
        )
    return categories


def coverage_of(
    results: Sequence[RuleResult], available: frozenset[Need], ruleset: Ruleset
) -> Coverage:
    """Say what the trace held, and which questions a rule answered."""
    asked: dict[str, list[RuleResult]] = {question: [] for question in QUESTIONS}
    for result in results:
        if result.question:
            asked.setdefault(result.question, []).append(result)
    return Coverage(
        inputs={need.value: need in available for need in Need},
        questions=[_question(question, group) for question, group in asked.items()],
        dormant=list(ruleset.dormant) or None,
    )


def interpretations_of(
    results: Sequence[RuleResult], verdict: Verdict, ruleset: Ruleset
) -> Iterator[Interpretation]:
    """Name what is wrong with the set-up, and say why a rule that fired did not decide."""
    for problem in ruleset.problems:
        yield Interpretation(severity="block", addressee="operator", text=problem.message)
    for warning in ruleset.warnings:
        yield Interpretation(severity="warn", addressee="operator", text=warning)
    for result in results:
        if result.outcome in ("defeated", "timed_out") and not could_not_answer(result):
            text = f"{result.rule_name} could not finish, so it may have missed a fault"
            yield Interpretation(
                severity="warn",
                addressee="operator",
                text=f"{text}: {result.skip_reason}.",
                rule=result.rule_name,
                config_key="eval.criticalRules",
            )
        if result.fired and (result.role == "advisory" or verdict.passed):
            why, key = _why_undecided(result)
            yield Interpretation(
                severity="note",
                addressee="operator",
                text=f"{result.rule_name} fired and did not decide the verdict: {why}.",
                rule=result.rule_name,
                config_key=key,
            )


def _question(question: str, results: list[RuleResult]) -> QuestionCoverage:
    if not results:
        return QuestionCoverage(id=question, status="not_applicable")
    ran = sum(not result.skipped for result in results)
    return QuestionCoverage(
        id=question,
        status="judged" if ran else "unjudged",
        why=None if ran else results[0].skip_reason,
        evaluated=ran,
        of=len(results),
    )


def _why_undecided(result: RuleResult) -> tuple[str, str | None]:
    if result.accepted:
        return "what it found is accepted", "accept"
    if result.role == "risk":
        return "the chance that it is right is within the limit", "eval.falsePassCost"
    if result.origin == "custom":
        return "a custom rule gates only at high or critical severity", None
    if result.critical_source == "config":
        return "the settings demote it", "eval.advisoryRules"
    if result.kind is Kind.POLICY:
        return "a policy gates once you set its threshold", f"rules.{result.rule_name}"
    if result.kind is Kind.MEASUREMENT:
        return "a measurement only scores", "eval.criticalRules"
    return "it only advises", "eval.criticalRules"
