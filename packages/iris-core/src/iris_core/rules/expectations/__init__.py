"""The rules behind a trace's `expect`. They are core's, so that a case needs no pack."""

from ...model.expect import Expect
from ..rule import Rule
from ..ruleset import ActiveRule
from .answer import ExpectedAnswer, Rubric
from .budgets import CostBudget, LatencyBudget, StepBudget, TokenBudget
from .calls import ForbiddenCalls, ToolSequence

_KEYS: dict[type[Rule], tuple[str, ...]] = {
    ExpectedAnswer: ("equals", "contains", "not_contains", "matches", "json_schema"),
    Rubric: ("rubric",),
    ToolSequence: ("calls", "only"),
    ForbiddenCalls: ("never",),
    StepBudget: ("max_steps",),
    LatencyBudget: ("max_latency_ms",),
    CostBudget: ("max_cost_usd",),
    TokenBudget: ("max_tokens",),
}

EXPECTATION_RULES = {
    rule_class.meta.name: ActiveRule(
        name=rule_class.meta.name,
        rule=rule_class.model_construct(),
        role="gate",
        origin="custom",
        category=rule_class.meta.category,
        severity=rule_class.meta.severity,
        weight=1.0,
        prior=rule_class.meta.prior,
        runs_everywhere=True,
    )
    for rule_class in _KEYS
}


def rules_for(expect: Expect | None) -> list[ActiveRule]:
    """Return the rules that check what `expect` sets."""
    if expect is None:
        return []
    return [
        EXPECTATION_RULES[rule_class.meta.name]
        for rule_class, keys in _KEYS.items()
        if any(getattr(expect, key) is not None for key in keys)
    ]
