from collections.abc import Iterator

from pydantic import Field

from iris_core import Finding, Kind, Measurement, Need, Outcome, Rule, Severity, Skip, Subject, Text

from .budget import budget_score


class VerbosityRatio(
    Rule,
    category="cost",
    kind=Kind.MEASUREMENT,
    needs={Need.TOKENS},
    severity=Severity.LOW,
    question="within_budget",
    classes=["over_budget"],
    weight=0.5,
    threshold="max_token_ratio",
):
    """The model wrote many times more tokens than it read.

    The ratio is completion tokens over prompt tokens. Reasoning tokens, where the trace counts
    them, are left out: nobody reads them.

    Fails: {"token_usage": {"prompt_tokens": 35, "completion_tokens": 4096}}
    Passes: {"token_usage": {"prompt_tokens": 900, "completion_tokens": 120}}
    Misses: A short prompt can rightly ask for a long text, and a long prompt hides a wordy answer.
    Fix: Cap the completion's length, or raise `max_token_ratio`.
    """

    max_token_ratio: float = Field(default=5.0, ge=0, allow_inf_nan=False)
    """The most completion tokens for each prompt token."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        usage, limit = subject.trace.token_usage, self.max_token_ratio
        if not usage or not usage.prompt_tokens or usage.completion_tokens is None:
            yield Skip("the trace does not record both prompt and completion tokens")
            return
        read = usage.prompt_tokens
        written = max(0, usage.completion_tokens - (usage.reasoning_tokens or 0))
        ratio = written / read
        yield Measurement("token_ratio", "ratio", ratio, limit, budget_score(ratio, limit))
        if ratio > limit:
            count = Text.of(
                usage.completion_tokens, "/token_usage/completion_tokens", "token_usage"
            )
            yield Finding(
                message=f"The model wrote {written:,} tokens for a prompt of {read:,}, "
                f"over the limit of {limit:g} to 1",
                evidence=[count.whole("completion tokens")],
            )
