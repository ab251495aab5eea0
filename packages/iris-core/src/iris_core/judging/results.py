"""Run one rule, and turn whatever it yields or raises into a `RuleResult`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeVar

from ..model.evaluation import MAX_EVIDENCE, Finding, MeasuredValue, Notice, RuleResult
from ..model.evidence import CountEvidence, Evidence, PatternEvidence, ToolCallEvidence
from ..model.vocabulary import Need, RuleOutcome
from ..rules.docs import docs_of
from ..rules.rule import Measurement, Outcome, Skip
from ..rules.ruleset import ActiveRule
from ..rules.time_limit import DEFAULT_SECONDS, TimeLimit
from ..subject.subject import Subject
from .risk import uncertainty

_MAX_ERROR_LENGTH = 300
_OUT_OF_TIME = Skip("a pattern ran out of time", defeated=True)
_STEP_SOURCE = re.compile(r"tool_\w+\[(\d+)\]")
_ABSENT = {
    Need.OUTPUT: "answer",
    Need.INPUT: "input",
    Need.EXPECTED: "expected answer",
    Need.TOOL_CALLS: "tool calls",
    Need.TOOL_OUTPUTS: "tool results",
    Need.TOOLS_CATALOGUE: "catalogue of tools",
    Need.COST: "cost",
    Need.TOKENS: "token usage",
    Need.CITATIONS: "citations",
}

_Remark = TypeVar("_Remark", Finding, Notice)


def run_rule(active: ActiveRule, subject: Subject, seconds: float = DEFAULT_SECONDS) -> RuleResult:
    """Judge the subject. A crash is a skip of class `error`, never a pass."""
    if active.unusable:
        return _skipped(active, active.unusable, "config_invalid")
    if lacked := active.rule.meta.needs - subject.available:
        needs = [need for need in _ABSENT if need in lacked]
        reason = f"the trace records no {' and no '.join(_ABSENT[need] for need in needs)}"
        return _skipped(active, reason, "not_applicable", lacked=[need.value for need in needs])
    try:
        with TimeLimit(seconds):
            return _judged(active, subject)
    except (Exception, SystemExit) as error:
        detail = str(error) if len(str(error)) <= _MAX_ERROR_LENGTH else "(a long message)"
        return broken(active, f"raised {type(error).__name__}: {detail}")


def broken(active: ActiveRule, why: str) -> RuleResult:
    """Return the result of a rule that did not finish."""
    owner = f" of the pack {active.pack}" if active.pack else ""
    return _skipped(active, f"the rule{owner} {why}", "error")


def _outcomes(active: ActiveRule, subject: Subject) -> Iterator[Outcome]:
    try:
        yield from active.rule.check(subject)
    except TimeoutError:
        yield _OUT_OF_TIME


def _judged(active: ActiveRule, subject: Subject) -> RuleResult:
    findings: list[Finding] = []
    notices: list[Notice] = []
    measured: Measurement | None = None
    skip: Skip | None = None
    for outcome in _outcomes(active, subject):
        if isinstance(outcome, Finding):
            findings.append(outcome)
        elif isinstance(outcome, Notice):
            notices.append(outcome)
        elif isinstance(outcome, Measurement):
            measured = outcome
        elif isinstance(outcome, Skip):
            skip = skip if skip and skip.defeated else outcome
        else:
            wanted = "Finding, Notice, Measurement or Skip"
            raise TypeError(f"check yielded a {type(outcome).__name__}, not a {wanted}")
    if skip and not findings:
        why: RuleOutcome = "defeated" if skip.defeated else "not_applicable"
        why = "timed_out" if skip is _OUT_OF_TIME else why
        warnings = [notice for notice in notices if notice.message != skip.reason]
        return _skipped(active, skip.reason, why, warnings=_capped(warnings) or None)
    # What was found stands, even if the rest of the trace could not be judged.
    if skip and skip.defeated:
        notices.insert(0, Notice(message=f"There may be more: {skip.reason}"))
    if not (findings or notices or measured):
        return _result(active)
    findings.sort(key=lambda finding: bool(finding.advisory))
    is_promoted = active.critical and active.critical_source == "config"
    only_advises = bool(findings and findings[0].advisory) and not is_promoted
    score = float(not findings) if measured is None or measured.score is None else measured.score
    return _result(
        active,
        outcome="fail" if findings else "pass",
        role="advisory" if only_advises else active.role,
        critical=active.critical and not only_advises,
        score=round(min(1.0, max(0.0, float(score))), 4),
        message=_message(findings, notices, measured),
        value=measured
        and MeasuredValue(stat=measured.stat, unit=measured.unit, value=measured.value),
        facts=_facts(active, subject, findings, measured) or None,
        findings=_capped(findings) or None,
        warnings=_capped(notices) or None,
        fix=(docs_of(type(active.rule)).fix or None) if findings else None,
        uncertainty=uncertainty(active) if findings else None,
    )


def _message(findings: list[Finding], notices: list[Notice], measured: Measurement | None) -> str:
    if findings:
        more = f" (and {len(findings) - 1:,} more)" if len(findings) > 1 else ""
        return findings[0].message + more
    if measured and not notices:
        return f"{measured.stat}: {measured.value:g} {measured.unit}"
    return f"Passed with a warning: {notices[0].message}"


def _capped(remarks: list[_Remark]) -> list[_Remark]:
    """Keep the first 25, and let one more say how many were left out."""
    kept, rest = remarks[:MAX_EVIDENCE], remarks[MAX_EVIDENCE:]
    if rest:
        # A secret is masked through its span, so those past the cap must still be listed.
        secrets = [span for remark in rest for span in remark.evidence if span.secret]
        more = {"message": f"{len(rest):,} more are not listed", "evidence": secrets, "link": None}
        kept.append(rest[0].model_copy(update=more))
    return kept


def _facts(
    active: ActiveRule, subject: Subject, findings: list[Finding], measured: Measurement | None
) -> list[Evidence]:
    evidence: list[Evidence] = []
    if measured and measured.threshold is not None:
        is_set = bool(active.rule.model_fields_set)
        source: Any = "rule" if active.origin == "custom" else "config" if is_set else "default"
        evidence.append(
            CountEvidence(
                stat=measured.stat,
                unit=measured.unit,
                value=measured.value,
                threshold=measured.threshold,
                threshold_source=source,
            )
        )
    if not findings:
        return evidence
    spans = [span for finding in findings[:MAX_EVIDENCE] for span in finding.evidence]
    signals = Counter(finding.signal for finding in findings if finding.signal)
    steps = {
        int(step[1]): span.label
        for span in spans
        if span.trace_id is None and (step := _STEP_SOURCE.fullmatch(span.source))
    }
    evidence += [PatternEvidence(name=name, count=count) for name, count in signals.items()]
    evidence += [
        ToolCallEvidence(index=index, tool_name=subject.steps[index].name, label=label)
        for index, label in steps.items()
    ]
    return evidence[:MAX_EVIDENCE]


def _skipped(active: ActiveRule, reason: str, outcome: RuleOutcome, **more: Any) -> RuleResult:
    said = {"message": f"Skipped: {reason}", "skip_reason": str(reason)}
    return _result(active, outcome=outcome, score=0.0, saw=[], **said, **more)


def _result(active: ActiveRule, **changes: Any) -> RuleResult:
    # A copy costs far less than validating the rule's own fields again.
    quiet = active.quiet_result
    return quiet.model_copy(update={"classes": [*quiet.classes], "saw": [*quiet.saw], **changes})
