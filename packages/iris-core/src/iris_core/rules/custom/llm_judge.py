"""Rules that a language model answers. Whoever runs the engine does the asking."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from ...model.evaluation import Finding, RuleResult
from ...model.fields import String
from ...model.vocabulary import CUSTOM_CATEGORY, Kind, Need
from ...subject.subject import Subject
from ..rule import Measurement, Outcome, Rule, Skip

TemplateName = Literal[
    "accuracy",
    "helpfulness",
    "safety",
    "correctness",
    "faithfulness",
    "task_completed",
    "as_requested",
    "relevance",
]


class Criteria(NamedTuple):
    """What a judge grades by: one of the two."""

    template: TemplateName | None
    rubric: str | None


class Grade(NamedTuple):
    """A judge's score, the least that passes, and its reasons."""

    score: float
    threshold: float
    rationale: str


Grader = Callable[[Sequence[Criteria], Subject, Sequence[RuleResult]], Sequence[Grade | Skip]]
"""Grades a turn by each of the criteria. The other rules' results say what is secret."""


def grades(_: Subject) -> dict[Criteria, Grade | Skip]:
    """The judge's answers about a subject, which the engine fills in through `Subject.once`."""
    return {}


class JudgedRule(Rule):
    """A rule that reports a judge's grade."""

    def criteria(self, subject: Subject) -> Criteria | Skip:
        """Return what the judge is asked, or why it is not."""
        raise NotImplementedError

    def check(self, subject: Subject) -> Iterator[Outcome]:
        asked = self.criteria(subject)
        grade = asked if isinstance(asked, Skip) else subject.once(grades).get(asked)
        if not isinstance(grade, Grade):
            yield grade or Skip("no LLM judge was asked", defeated=True)
            return
        yield Measurement("grade", "score", grade.score, grade.threshold, score=grade.score)
        if grade.score < grade.threshold:
            yield Finding(
                message=f"The judge gave {grade.score:g}, and {grade.threshold:g} passes: "
                f"{grade.rationale}",
                evidence=[subject.output.raw.whole("judged")],
            )


class LlmJudge(JudgedRule, category=CUSTOM_CATEGORY, kind=Kind.JUDGMENT, needs={Need.OUTPUT}):
    """The LLM judge must pass the run by `template` or `rubric`. `sample_rate` asks less often."""

    template: TemplateName | None = None
    rubric: String | None = Field(default=None, max_length=10_000)
    sample_rate: float = Field(default=1.0, gt=0, le=1)

    @model_validator(mode="after")
    def _has_one_measure(self) -> Self:
        if bool(self.template) == bool(self.rubric and self.rubric.strip()):
            raise ValueError("give either a template or a rubric")
        return self

    def criteria(self, subject: Subject) -> Criteria | Skip:
        if subject.trace.output is None:
            return Skip("the trace records no answer")
        # By content, so that judging a trace again gives the same verdict.
        drawn = hashlib.sha256(ascii([subject.trace.input, subject.trace.output]).encode())
        if int.from_bytes(drawn.digest()[:6]) >= self.sample_rate * 2**48:
            return Skip("the trace is not in the sample")
        return Criteria(self.template, None if self.template else self.rubric)
