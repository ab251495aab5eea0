from collections.abc import Iterator

from pydantic import Field

from iris_core import Finding, Kind, Measurement, Need, Outcome, Rule, Severity, Subject, sentences


class SentenceCount(
    Rule,
    category="completeness",
    kind=Kind.MEASUREMENT,
    needs={Need.OUTPUT},
    severity=Severity.LOW,
    question="complete",
    classes=["format"],
    weight=0.5,
    threshold="min_sentences",
):
    """The answer has fewer sentences than a minimum.

    A line of a list or a value of a JSON answer counts as a sentence. Decimals, abbreviations,
    initials and file names do not end one.

    Fails: Dr. Lund will see you at 9.30 a.m. on Friday.
    Passes: It shipped. It arrives tomorrow.
    Misses: One sentence can be the whole right answer.
    Fix: Ask the agent for fuller answers, or lower `min_sentences`.
    """

    min_sentences: int = Field(default=2, ge=0, le=2**53)
    """The fewest sentences that an answer may have."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        count, least = len(sentences(subject.output)), self.min_sentences
        yield Measurement("sentences", "sentences", count, least, count / least if least else 1.0)
        if count < least:
            counted = "1 sentence" if count == 1 else f"{count:,} sentences"
            yield Finding(
                message=f"The answer has {counted}, under the minimum of {least:,}",
                evidence=[subject.output.raw.whole(counted)],
            )
