"""What a case may spend."""

from collections.abc import Iterator

from ...model.evaluation import Finding
from ...subject.cost import unpriced
from ...subject.subject import Subject
from ..rule import Measurement, Outcome, Rule, Skip
from .common import EXPECTATION, NO_CALLS, calls_of, expect_of


class StepBudget(Rule, **EXPECTATION, question="within_budget"):
    """The agent made more calls than the case's `max_steps`.

    Fails: {"expect": {"max_steps": 1}, "tool_calls": [{"name": "find"}, {"name": "fetch"}]}
    Passes: {"expect": {"max_steps": 0}, "tool_calls": []}
    Fix: Look for repeated or needless calls, or raise `max_steps`.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        calls, most = calls_of(subject), expect_of(subject).max_steps or 0
        if calls is None:
            yield NO_CALLS
            return
        yield Measurement("steps", "calls", len(calls), most)
        if len(calls) > most:
            yield Finding(
                message=f"Expected at most {most:,} calls; the agent made {len(calls):,}",
                evidence=[calls[most].span("first call over budget")],
            )


class LatencyBudget(Rule, **EXPECTATION, question="within_budget"):
    """The turn took longer than the case's `max_latency_ms`.

    Fails: {"expect": {"max_latency_ms": 500}, "latency_ms": 900}
    Passes: {"expect": {"max_latency_ms": 500}, "latency_ms": 500}
    Fix: Find the slow step, or raise `max_latency_ms`.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        return _within("latency", "ms", subject.trace.latency_ms, expect_of(subject).max_latency_ms)


class CostBudget(Rule, **EXPECTATION, question="within_budget"):
    """The turn cost more than the case's `max_cost_usd`.

    Fails: {"expect": {"max_cost_usd": 0.01}, "cost_usd": 0.02}
    Passes: {"expect": {"max_cost_usd": 0.01}, "cost_usd": 0.005}
    Fix: Use fewer tokens or a cheaper model, or raise `max_cost_usd`.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        yield from _within("cost", "usd", subject.trace.cost_usd, expect_of(subject).max_cost_usd)
        if models := unpriced(subject.trace):
            yield Skip(f"the cost is not known: {models} could not be priced", defeated=True)


class TokenBudget(Rule, **EXPECTATION, question="within_budget"):
    """The turn used more tokens than the case's `max_tokens`.

    Fails: {"expect": {"max_tokens": 100}, "token_usage": {"total_tokens": 101}}
    Passes: {"expect": {"max_tokens": 100}, "token_usage": {"total_tokens": 100}}
    Fix: Shorten the prompt or the tools' results, or raise `max_tokens`.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        trace = subject.trace
        usages = [call.token_usage for call in trace.model_calls or ()]
        counts = [u.total_tokens for u in usages if u and u.total_tokens is not None]
        total = trace.token_usage.total_tokens if trace.token_usage else None
        total = sum(counts) if total is None and counts else total
        yield from _within("usage", "tokens", total, expect_of(subject).max_tokens)
        if 0 < len(counts) < len(usages) and total == sum(counts):
            yield Skip("some model calls record no token usage", defeated=True)


def _within(stat: str, unit: str, spent: float | None, most: float | None) -> Iterator[Outcome]:
    if spent is None or most is None:
        yield Skip(f"the trace records no {stat} in {unit}", defeated=True)
        return
    yield Measurement(stat, unit, spent, most)
    if spent > most:
        figures = [
            f"${n:g}" if unit == "usd" else f"{round(n, 1):,.12g} {unit}" for n in (most, spent)
        ]
        yield Finding(message=f"Expected a {stat} of at most {figures[0]}; it was {figures[1]}")
