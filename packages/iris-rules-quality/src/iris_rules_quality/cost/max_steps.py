from collections.abc import Iterator

from pydantic import Field

from iris_core import Finding, Kind, Measurement, Need, Outcome, Rule, Subject


class MaxSteps(
    Rule,
    category="cost",
    kind=Kind.POLICY,
    needs={Need.TOOL_CALLS},
    question="within_budget",
    classes=["over_budget"],
    threshold="max_steps",
):
    """The agent made more tool calls than its budget.

    Every call counts, failed or not. The rule advises until you set `max_steps`, and then gates.

    Fails: {"settings": {"max_steps": 1}, "tool_calls": [{"name": "search"}, {"name": "fetch"}]}
    Passes: {"tool_calls": [{"tool_name": "search"}, {"tool_name": "fetch"}]}
    Misses: A wasteful run that stays within the budget.
    Fix: Look for repeated or needless calls, or raise `max_steps`.
    """

    max_steps: int = Field(default=50, ge=0, le=2**53)
    """The most tool calls that one run may make."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        count, limit = len(subject.steps), self.max_steps
        yield Measurement("steps", "calls", count, limit, min(1.0, limit / count))
        if count > limit:
            yield Finding(
                message=f"The count of tool calls is {count:,}, over the budget of {limit:,}",
                evidence=[subject.steps[limit].span("first call over budget")],
            )
