"""Run a ruleset on a subject. Pure: the caller brings the id, the time and any judge."""

from collections.abc import Callable, Sequence
from datetime import datetime

from ..model.evaluation import Evaluation, Provenance, RuleResult
from ..model.vocabulary import ALL_CATEGORIES, CONTENT, UNMASKED, Need
from ..rules.custom.llm_judge import Criteria, Grader, JudgedRule, grades
from ..rules.ruleset import ActiveRule, Ruleset, digest
from ..subject.subject import Subject
from ..version import VERSION
from .accepting import apply_acceptances
from .masking import Masker, mask_results
from .results import run_rule
from .summary import categories_of, coverage_of, interpretations_of, score_of, tally_of
from .verdict import compose

RunAll = Callable[[Sequence[ActiveRule], Subject], list[RuleResult]]


def judge(
    subject: Subject,
    ruleset: Ruleset,
    *,
    evaluation_id: str,
    now: datetime,
    eval_type: str = ALL_CATEGORIES,
    maskers: Sequence[Masker] = (),
    grader: Grader | None = None,
    run_all: RunAll | None = None,
) -> Evaluation:
    """Run the rules of `eval_type` and of the trace's `expect`, and compose their verdict."""
    rules, seconds = ruleset.selected(eval_type), ruleset.rule_seconds
    local = [active for active in rules if not active.asks_judge]
    results = run_all(local, subject) if run_all else [run_rule(a, subject, seconds) for a in local]
    expected = _expected(subject, results)
    results += [run_rule(active, subject, seconds) for active in expected if not active.asks_judge]
    results += _graded([a for a in (*rules, *expected) if a.asks_judge], subject, results, grader)
    mask_results(results, subject, maskers)
    if ruleset.acceptances:
        apply_acceptances(results, subject, ruleset.acceptances, maskers)
    missing = _missing_evidence(subject, ruleset)
    if not missing and _lacks_content(subject, ruleset, eval_type):
        missing = [CONTENT]
    if subject.trace.hides_own_words:
        missing.append(UNMASKED)
    verdict = compose(results, ruleset, missing)
    return Evaluation(
        id=evaluation_id,
        eval_type=eval_type,
        verdict=verdict,
        score=score_of(results) or 0.0,
        rule_results=results,
        coverage=coverage_of(results, subject.available, ruleset),
        provenance=_provenance(subject, ruleset, now),
        categories=categories_of(results, ruleset) if eval_type == ALL_CATEGORIES else None,
        interpretations=list(interpretations_of(results, verdict, ruleset)) or None,
        run_id=subject.trace.run_id,
        **tally_of(results),
    )


def _expected(subject: Subject, others: list[RuleResult]) -> list[ActiveRule]:
    if subject.trace.expect is None:
        return []
    from ..rules.expectations import rules_for  # here, to keep start-up quick

    return rules_for(subject.trace.expect, subject.trace, others)


def _graded(
    rules: list[ActiveRule], subject: Subject, others: list[RuleResult], grader: Grader | None
) -> list[RuleResult]:
    """These come last, so that what the others found secret is not sent to the judge."""
    asked = (a.rule.criteria(subject) for a in rules if isinstance(a.rule, JudgedRule))
    if grader and (criteria := [c for c in dict.fromkeys(asked) if isinstance(c, Criteria)]):
        subject.once(grades).update(zip(criteria, grader(criteria, subject, others), strict=True))
    return [run_rule(active, subject) for active in rules]


def _lacks_content(subject: Subject, ruleset: Ruleset, eval_type: str) -> bool:
    """Whether rules that read were asked for, and a pass would rest on counts alone."""
    if Need.OUTPUT in subject.available or Need.TOOL_OUTPUTS in subject.available:
        return False
    asked = (active for active in ruleset.rules if eval_type in (ALL_CATEGORIES, active.category))
    reads = any(Need.OUTPUT in active.rule.meta.needs for active in asked)
    return reads and all(step.input is None for step in subject.steps)


def _missing_evidence(subject: Subject, ruleset: Ruleset) -> list[str]:
    trace = subject.trace
    held = {need.value for need in subject.available}
    promised = trace.capture.complete if trace.capture else []
    # A recorder that saw no call, and says so, has left nothing out.
    if not subject.steps and (trace.tool_calls is not None or "tool_calls" in promised):
        held |= {"tool_calls", "tool_outputs"}
    elif not subject.steps:
        promised = [name for name in promised if name != "tool_outputs"]
    required = [*(need.value for need in ruleset.settings.required_evidence), *promised]
    return [name for name in dict.fromkeys(required) if name not in held]


def _provenance(subject: Subject, ruleset: Ruleset, now: datetime) -> Provenance:
    settings, tools = ruleset.settings, subject.trace.tools
    # Only numbers are recorded: other settings, such as an allow-list, can hold personal data.
    per_rule = {
        name: numbers
        for name, values in ruleset.chosen_settings.items()
        if (numbers := {key: n for key, n in values.items() if isinstance(n, int | float)})
    }
    return Provenance(
        iris_version=VERSION,
        ruleset_hash=ruleset.ruleset_hash,
        config_hash=ruleset.config_hash,
        packs_hash=ruleset.packs_hash,
        thresholds={"default": settings.default_threshold, "perRule": per_rule},
        corpus_version=ruleset.corpus_version,
        judged_at=now,
        tools_hash=digest(sorted(tool.model_dump_json() for tool in tools)) if tools else None,
        composer={
            "defaultsGate": settings.defaults_gate,
            "falsePassCost": settings.false_pass_cost,
            "onCriticalSkipped": settings.on_critical_skipped,
            **({"prior": settings.prior} if settings.prior else {}),
        },
    )
