from collections.abc import Iterator

from pydantic import Field

from iris_core import (
    Finding,
    Kind,
    Measurement,
    Need,
    Outcome,
    Rule,
    Severity,
    Skip,
    Subject,
    terms_of,
)

from .other_words import why_words_cannot_tell

_MOST_FOLLOW_UP_TERMS = 3


class KeywordOverlap(
    Rule,
    category="relevance",
    kind=Kind.MEASUREMENT,
    needs={Need.INPUT, Need.OUTPUT},
    severity=Severity.LOW,
    question="relevant",
    classes=["off_task"],
    threshold="keyword_overlap",
):
    """The answer uses few of the input's terms.

    Terms are Snowball stems of words. Identifiers and paths are split into words; stopwords,
    request verbs, numbers and fenced code are left out. A short follow-up, such as "What next?",
    is skipped. So is an answer with few of the terms that mostly repeats tool results, is in
    another script than the input, or is a poem, joke or story that was asked for.

    Fails: {"input": "How do I cancel my gym membership?", "output": "We sell mango smoothies."}
    Passes: {"input": "Printing shipping labels", "output": "To print a label, open the order."}
    Misses: It fails a right answer in other words, and a short answer to a long input.
    Fix: Check that the agent answered this question, or lower `keyword_overlap`.
    """

    keyword_overlap: float = Field(default=0.35, ge=0, le=1)
    """The least share of the input's terms that the answer must use."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        asked, least = terms_of(subject.input), self.keyword_overlap
        if not asked:
            yield Skip("the input has no terms to look for")
            return
        if subject.earlier and len(asked) <= _MOST_FOLLOW_UP_TERMS:
            yield Skip("the input is a short follow-up to an earlier turn")
            return
        used = len(asked & terms_of(subject.output))
        share = used / len(asked)
        if share < least and (why := why_words_cannot_tell(subject)):
            yield Skip(why)
            return
        yield Measurement("input_terms_used", "ratio", share, least, min(2 * share, 1.0))
        if share < least:
            yield Finding(
                message=f"The answer uses {used:,} of the input's {len(asked):,} terms, "
                f"under the minimum of {least:.0%}",
                evidence=[subject.output.raw.whole("few of the input's terms")],
            )
