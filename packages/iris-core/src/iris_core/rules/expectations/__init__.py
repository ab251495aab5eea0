"""The rules behind a trace's `expect`. They are core's, so that a case needs no pack."""

from collections.abc import Sequence

from ...model.evaluation import RuleResult
from ...model.expect import Expect
from ...model.trace import Trace
from ..rule import Rule
from ..ruleset import ActiveRule
from .answer import ERROR, AgentAnswered, ExpectedAnswer, Rubric
from .budgets import CostBudget, LatencyBudget, StepBudget, TokenBudget
from .calls import ForbiddenCalls, ToolSequence

_KEYS: dict[type[Rule], tuple[str, ...]] = {
    ExpectedAnswer: ("equals", "contains", "not_contains", "matches", "json_schema"),
    AgentAnswered: (),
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


def rules_for(expect: Expect, trace: Trace, others: Sequence[RuleResult]) -> list[ActiveRule]:
    """Return the rules that check what the trace expects. `others` are the packs' results."""
    wanted = [c for c, keys in _KEYS.items() if any(getattr(expect, k) is not None for k in keys)]
    if trace.output is None and (trace.metadata or {}).get("error"):
        gating = (result for result in others if result.fired and result.role == "gate")
        if not any(span.pointer == ERROR for result in gating for span in result.spans):
            wanted.insert(0, AgentAnswered)  # A crash is reported once.
    return [EXPECTATION_RULES[rule_class.meta.name] for rule_class in wanted]
