"""The chance that at least one of the detectors' findings is real."""

import math
import random
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..model.evaluation import Risk, RuleResult
from ..rules.accuracy import Counts
from ..rules.ruleset import ActiveRule

_DRAWS = 2000
_ASSUMPTIONS = (
    "Each rule errs on your runs as it did on its pack's labelled cases.",
    "Failure classes are independent, and each has a fixed prior.",
)


class _Fire(NamedTuple):
    counts: Counts
    prior: float


def assess_risk(
    results: Sequence[RuleResult], rules: Mapping[str, ActiveRule], false_pass_cost: float
) -> Risk | None:
    """Combine the measured detectors that fired. Return None if none ran."""
    per_class: dict[str, float | None] = {}
    fires: dict[str, list[_Fire]] = {}
    for result in results:
        if result.role != "risk":
            continue
        for name in result.classes or [result.rule_name]:
            per_class[name] = per_class.get(name) if result.skipped else 0.0
        active = rules[result.rule_name]
        if result.fired and active.counts:
            for name in fired_classes(result):
                fires.setdefault(name, []).append(_Fire(active.counts, active.prior))
    if not fires and all(chance is None for chance in per_class.values()):
        return None
    chances = {name: max(map(_chance, group)) for name, group in fires.items()}
    p_bad = 1 - math.prod(1 - chance for chance in chances.values())
    low, high = _interval(tuple(map(tuple, fires.values()))) if fires else (0.0, 0.0)
    return Risk(
        p_bad=round(p_bad, 4),
        lo=round(min(low, p_bad), 4),
        hi=round(max(high, p_bad), 4),
        tau=round(risk_limit(false_pass_cost), 4),
        per_class=per_class | {name: round(chance, 4) for name, chance in chances.items()},
        assumptions=list(_ASSUMPTIONS),
    )


def risk_limit(false_pass_cost: float) -> float:
    """Return the chance of a real fault above which failing a run costs less than passing it."""
    return 1 / (1 + false_pass_cost)


def fired_classes(result: RuleResult) -> list[str]:
    """Return the failure classes of a rule's findings."""
    default = result.classes[0] if result.classes else result.rule_name
    named = [finding.failure_class or default for finding in result.findings or ()]
    return list(dict.fromkeys(named or [default]))


def uncertainty(active: ActiveRule) -> dict[str, Any]:
    """Say how far a finding of this rule can be trusted."""
    if active.role == "gate" or active.rule.meta.kind == "policy":
        return {"basis": "policy"}
    if active.counts is None or active.proof is None:
        return {"basis": "unmeasured", "why": "its pack ships no counts from `iris proof`"}
    counts, fire = active.counts, _Fire(active.counts, active.prior)
    if active.rule.meta.kind == "measurement":
        conformance = {"n": counts.n, "matched": counts.tp + counts.tn}
        return {"basis": "definition", "conformance": conformance}
    low, high = _interval(((fire,),))
    corpus = {"version": active.proof.corpus_version, "labelling": active.proof.labelling}
    is_default = active.prior == active.rule.meta.prior
    return {
        "basis": "published_accuracy",
        "fired": True,
        "ppv": {"point": round(_chance(fire), 4), "lo": round(low, 4), "hi": round(high, 4)},
        "prior": {"pi": active.prior, "source": "default" if is_default else "config"},
        "corpus": {"n": counts.n, **counts.to_wire(), **corpus},
    }


def chance_alone(counts: Counts, prior: float) -> float:
    """Return the chance of a real fault when only a rule with these counts fires."""
    return _chance(_Fire(counts, prior))


def _chance(fire: _Fire) -> float:
    counts = fire.counts
    sensitivity = (counts.tp + 0.5) / (counts.tp + counts.fn + 1)
    specificity = (counts.tn + 0.5) / (counts.tn + counts.fp + 1)
    return _posterior(sensitivity, specificity, fire.prior)


def _posterior(sensitivity: float, specificity: float, prior: float) -> float:
    true_alarm = sensitivity * prior
    return true_alarm / ((true_alarm + (1 - specificity) * (1 - prior)) or 1)


@lru_cache(maxsize=256)
def _draws(fire: _Fire) -> list[float]:
    counts = fire.counts
    beta = random.Random(f"{counts.tp} {counts.fp} {counts.fn} {counts.tn}").betavariate
    hits, quiets = (counts.tp + 0.5, counts.fn + 0.5), (counts.tn + 0.5, counts.fp + 0.5)
    return [_posterior(beta(*hits), beta(*quiets), fire.prior) for _ in range(_DRAWS)]


@lru_cache(maxsize=1024)
def _interval(classes: tuple[tuple[_Fire, ...], ...]) -> tuple[float, float]:
    all_false = [1.0] * _DRAWS
    for fires in classes:
        chances = map(max, zip(*map(_draws, fires), strict=True))
        all_false = [rest * (1 - chance) for rest, chance in zip(all_false, chances, strict=True)]
    all_false.sort(reverse=True)
    return 1 - all_false[int(_DRAWS * 0.025)], 1 - all_false[int(_DRAWS * 0.975)]
