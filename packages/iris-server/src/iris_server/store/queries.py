"""What can be asked of the store."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from iris_core.model.base import Strict
from iris_core.model.fields import Instant, String
from iris_core.model.vocabulary import Severity, State

Triage = Literal["open", "resolved", "false_alarm"]
FindingStatus = Literal[Triage, "accepted", "advisory", "no_content"]
"""`advisory` if the verdict does not rest on it, and `no_content` if there was nothing to read."""

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# In a URL, the + of 14:05:00+02:00 arrives as a space.
_LOST_PLUS = re.compile(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)")


def _end_of_day(moment: Any) -> Any:
    is_date = isinstance(moment, str) and _DATE.fullmatch(moment)
    return f"{moment}T23:59:59.999999" if is_date else moment


class Page(Strict):
    """A stretch of time, and one page of what lies in it."""

    model_config = ConfigDict(allow_inf_nan=False)

    since: Instant | None = Field(default=None, description="ISO time or date, inclusive")
    until: Annotated[Instant | None, BeforeValidator(_end_of_day)] = Field(
        default=None, description="ISO time or date, inclusive"
    )
    limit: int = Field(default=50, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=10**12)

    @field_validator("since", "until", mode="before")
    @classmethod
    def _with_its_plus(cls, moment: Any) -> Any:
        return _LOST_PLUS.sub(r"\1+", moment) if isinstance(moment, str) else moment

    @model_validator(mode="after")
    def _times_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until. Swap them.")
        return self


class TraceQuery(Page):
    """Which traces to list. Verdict and score are those of the current evaluation."""

    trace_id: String | None = None
    rule: String | None = Field(default=None, description="A rule that fired")
    agent_name: String | None = None
    framework: String | None = None
    verdict: State | None = None
    run: String | None = None
    session: String | None = None
    case_key: String | None = None
    q: Annotated[str, Field(max_length=1000)] | None = Field(
        default=None,
        description='Words that must all occur, a "phrase", a prefix* or an id',
    )
    min_score: float | None = Field(default=None, ge=0, le=1)
    max_score: float | None = Field(default=None, ge=0, le=1)
    sort_by: Literal["timestamp", "latency_ms", "cost_usd", "relevance"] | None = Field(
        default=None, description="By default relevance with q, else timestamp"
    )
    sort_order: Literal["asc", "desc"] = "desc"

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        if self.max_score is not None and (self.min_score or 0) > self.max_score:
            raise ValueError("min_score is above max_score. Swap them.")
        if self.sort_by == "relevance" and not (self.q or "").strip():
            raise ValueError("sort_by relevance needs q")
        return self


class EvaluationQuery(Page):
    """Which evaluations to list, newest first."""

    eval_type: String | None = None
    passed: bool | None = None


class FindingQuery(Page):
    """Which findings of the traces' current evaluations to list: the worst, then the newest."""

    status: FindingStatus = "open"
    rule: String | None = None
    severity: Severity | None = None
    agent_name: String | None = None
    run: String | None = None
    leading: bool = Field(default=False, description="Only each failure's worst finding")


StopOutcome = Literal["denied", "held", "watched", "reported"]


class StopQuery(Page):
    """Which of the guard's stops to list, newest first."""

    outcome: StopOutcome | None = None
    agent_name: String | None = None
    stop_id: String | None = None
