from collections.abc import Iterator

from pydantic import Field

from iris_core import Finding, Kind, Measurement, Need, Outcome, Rule, Skip, Subject, Text, unpriced

from .budget import budget_score


class CostUnderThreshold(
    Rule,
    category="cost",
    kind=Kind.POLICY,
    needs={Need.COST},
    question="within_budget",
    classes=["over_budget"],
    threshold="cost_threshold",
):
    """The run cost more than its budget.

    The cost is the one that the trace reports or, failing that, an estimate from its tokens.
    The rule advises until you set `cost_threshold`, and then gates. If a model call has no
    price and any others are within budget, the rule cannot answer, so the gate does not pass.

    Fails: {"cost_usd": 0.35}
    Passes: {"cost_usd": 0.02}
    Misses: Spending that the trace does not record, such as a paid tool's own fees.
    Fix: Use a cheaper model, a shorter context or fewer calls, or raise `cost_threshold`.
    """

    cost_threshold: float = Field(default=0.10, ge=0, allow_inf_nan=False)
    """The most that one run may cost, in US dollars."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        cost, limit = subject.trace.cost_usd or 0.0, self.cost_threshold
        models = unpriced(subject.trace)
        yield Measurement("cost", "usd", cost, limit, budget_score(cost, limit))
        if cost > limit:
            spent = f"at least {_dollars(cost)}" if models else _dollars(cost)
            yield Finding(
                message=f"The run cost {spent}, over the budget of {_dollars(limit)}",
                evidence=[Text.of(cost, "/cost_usd").whole("over budget")],
            )
        elif models:
            yield Skip(f"the cost is not known: {models} could not be priced", defeated=True)


def _dollars(amount: float) -> str:
    whole, _, fraction = f"{amount:,.10f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"
