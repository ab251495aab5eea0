"""The layers of the verdict. The first that fails wins, else the first that is unknown."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ..model.evaluation import Layer, Risk, RuleResult, Verdict
from ..model.vocabulary import CONTENT, UNMASKED, Basis, State
from ..rules.ruleset import Ruleset
from .risk import assess_risk, fired_classes

_MASKED = "Secrets in the agent's own words were masked, so only the original can pass."
_NO_CONTENT = (
    "The trace has no answer and no tool call to read. Send `output` and `tool_calls`, or turn on "
    "content capture in your tracer (docs/opentelemetry.md); `--eval-type cost` judges cost alone."
)


class _Objection(NamedTuple):
    basis: Basis
    state: State
    by: list[str]
    reason: str


def compose(
    results: Sequence[RuleResult], ruleset: Ruleset, missing: Sequence[str] = ()
) -> Verdict:
    """Decide. `missing` lists the inputs that were required of the trace and are absent."""
    objections = list(_objections(results, ruleset, missing))
    risk = assess_risk(results, ruleset.by_name, ruleset.settings.false_pass_cost)
    if risk and risk.p_bad > risk.tau:
        objections.append(_over_loss(risk, results))
    objections.sort(key=lambda objection: objection.state != "fail")
    winner = objections[0] if objections else _clean(results, risk)
    if winner.basis not in ("risk_over_loss", "clean"):
        risk = None
    return Verdict(
        state=winner.state,
        basis=winner.basis,
        by=winner.by,
        reason=winner.reason,
        risk=risk,
        confidence=_confidence(risk) if risk else None,
        also=[Layer(basis=o.basis, state=o.state, by=o.by) for o in objections[1:]] or None,
    )


def could_not_answer(result: RuleResult) -> bool:
    """Whether a rule that can fail a verdict by itself had a question and no answer."""
    is_decisive = result.role in ("gate", "veto")
    return is_decisive and result.skip_class in ("defeated", "config_invalid", "error")


def _objections(
    results: Sequence[RuleResult], ruleset: Ruleset, missing: Sequence[str]
) -> Iterator[_Objection]:
    broken = {problem.name: problem.message for problem in ruleset.problems}
    broken |= {r.rule_name: _no_answer(r) for r in results if r.outcome == "error"}
    unanswered = {r.rule_name: _no_answer(r) for r in results if could_not_answer(r)}
    if all(result.skipped for result in results) and not broken and not unanswered:
        reason = _NO_CONTENT if CONTENT in missing else "No rule could run on what the trace holds."
        yield _Objection("no_rules", "unknown", [], reason)
    layers: dict[Basis, str] = {"policy_gate": "gate", "detector_veto": "veto"}
    for basis, role in layers.items():
        if fired := [result for result in results if result.role == role and result.fired]:
            yield _Objection(basis, "fail", [r.rule_name for r in fired], _sentence(fired))
    state = ruleset.settings.on_critical_skipped
    if state == "pass" and any(not result.skipped for result in results):
        unanswered = {}
    if silent := broken | unanswered:
        state = "fail" if state == "fail" and unanswered else "unknown"
        reason = f"Not every check could answer: {next(iter(silent.values())).rstrip('.')}."
        yield _Objection("critical_unknown", state, list(silent), reason)
    if missing:
        reason = f"The trace lacks required evidence: {', '.join(missing)}."
        reason = _NO_CONTENT if list(missing) == [CONTENT] else reason
        reason = _MASKED if list(missing) == [UNMASKED] else reason
        yield _Objection("required_evidence_missing", "unknown", list(missing), reason)


def _over_loss(risk: Risk, results: Sequence[RuleResult]) -> _Objection:
    chances = {name: chance for name, chance in risk.per_class.items() if chance}
    ranked = sorted(chances, key=chances.__getitem__, reverse=True)
    by = [name for name in ranked if chances[name] > 0.5] or ranked[:1]
    fired = [result for result in results if result.role == "risk" and result.fired]
    fired.sort(key=lambda result: -max(chances.get(name, 0) for name in fired_classes(result)))
    odds = f"; the chance of a real fault is {_percent(risk.p_bad)}, over the {risk.tau:.0%} limit"
    return _Objection("risk_over_loss", "fail", by, _sentence(fired, odds))


def _clean(results: Sequence[RuleResult], risk: Risk | None) -> _Objection:
    ran = sum(not result.skipped for result in results)
    reason = f"Nothing that decides a verdict was found by the {ran} rules that ran."
    if ran == 1:
        reason = "Nothing that decides a verdict was found by the one rule that ran."
    if risk and risk.p_bad:
        reason = (
            f"The chance that a finding is real is {_percent(risk.p_bad)}, "
            f"within the {risk.tau:.0%} limit."
        )
    return _Objection("clean", "pass", [], reason)


def _confidence(risk: Risk) -> Literal["decisive", "marginal"]:
    return "marginal" if risk.lo <= risk.tau <= risk.hi else "decisive"


def _sentence(fired: Sequence[RuleResult], ending: str = "") -> str:
    names = ", ".join(result.rule_name for result in fired[1:])
    also = f"; also {names}" if names else ""
    return f"{fired[0].message.rstrip('.')} ({fired[0].rule_name}{also}){ending}."


def _no_answer(result: RuleResult) -> str:
    return f"{result.rule_name}: {result.skip_reason}"


def _percent(chance: float) -> str:
    return f"{min(chance, 0.99):.0%}"
