from collections.abc import Iterator

from pydantic import Field

from iris_core import Finding, Kind, Measurement, Need, Outcome, Rule, Severity, Subject

_BEST_FAILING_SCORE = 0.99


class MinOutputLength(
    Rule,
    category="completeness",
    kind=Kind.MEASUREMENT,
    needs={Need.OUTPUT},
    severity=Severity.LOW,
    question="complete",
    classes=["format"],
    threshold="min_output_length",
):
    """The answer is shorter than a minimum length.

    Length is counted in Unicode code points, on the answer as it was sent.

    Fails: Sure, on it.
    Passes: Your refund will reach your card within five working days.
    Misses: Length says nothing of quality: "Yes." can be the whole right answer.
    Fix: Check whether the answer was cut off, or lower `min_output_length`.
    """

    min_output_length: int = Field(default=50, ge=0, le=2**53)
    """The fewest characters that an answer may have."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        answer, least = subject.output.raw, self.min_output_length
        length = len(answer.text)
        score = min(length / least, _BEST_FAILING_SCORE) if length < least else 1.0
        yield Measurement("length", "characters", length, least, score)
        if length < least:
            yield Finding(
                message=f"The answer's length is {length:,}, under the minimum of {least:,}",
                evidence=[answer.whole("too short")],
            )
