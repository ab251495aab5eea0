import re
from collections.abc import Iterator
from itertools import islice

from pydantic import Field

from iris_core import (
    LIST_MARKER,
    Finding,
    Kind,
    Measurement,
    Need,
    Outcome,
    Rule,
    Sentence,
    Severity,
    Skip,
    Subject,
    Text,
    prose_sentences,
    terms,
    terms_of,
)

from .other_words import why_words_cannot_tell

_LONG_WORD = re.compile(r"\w{4,}")
_HEADING = re.compile(r"^#|:\**$")
_MAX_MARKED = 3


class TopicConsistency(
    Rule,
    category="relevance",
    kind=Kind.MEASUREMENT,
    needs={Need.INPUT, Need.OUTPUT},
    severity=Severity.LOW,
    question="relevant",
    classes=["off_task"],
    threshold="topic_consistency",
):
    """Most of the answer's sentences have no tie to the input.

    A sentence is tied if it shares a term with the input, the session's previous turn or an earlier
    tied sentence, or is an item of a list whose lead-in is tied, with or without headings between
    them. Fenced code is left out. An answer with few ties is skipped if it mostly repeats tool
    results, is in another script than the input, or is a poem, joke or story that was asked for.

    Fails: {"input": "How do I reset my voicemail?",
        "output": "Sourdough needs a lively starter. Fold the dough every hour."}
    Passes: {"input": "Why does bread rise?",
        "output": "Bread rises because of yeast. Yeast turns sugar into carbon dioxide."}
    Misses: It fails a right answer in other words, and passes a wrong one on the same subject.
    Fix: Check where the answer leaves the question, or lower `topic_consistency`.
    """

    topic_consistency: float = Field(default=0.33, ge=0, le=1)
    """The least share of the answer's sentences that must be tied to the input."""

    topic_consistency_min_words: int = Field(default=6, ge=0, le=2**31 - 1)
    """An answer with fewer words of four or more characters is skipped."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        answer, least = subject.output.folded, self.topic_consistency
        topic = terms_of(subject.input)
        if not topic:
            yield Skip("the input has no terms to look for")
            return
        for turn in subject.earlier[-1:]:
            topic |= terms_of(turn.input) | terms_of(turn.output)
        ties = list(_ties(answer, set(topic))) if self._is_long_enough(answer) else []
        if not ties:
            yield Skip("the answer has too little prose to have a topic")
            return
        strays = [sentence for sentence, is_tied in ties if not is_tied]
        share = (len(ties) - len(strays)) / len(ties)
        if share < least and (why := why_words_cannot_tell(subject)):
            yield Skip(why)
            return
        yield Measurement("sentences_on_topic", "ratio", share, least, min(1.5 * share, 1.0))
        if share < least:
            yield Finding(
                message=f"Only {share:.0%} of the answer's sentences are tied to the input, "
                f"under the minimum of {least:.0%}",
                evidence=[
                    answer.span(s.start, s.end, label="off topic") for s in strays[:_MAX_MARKED]
                ],
            )

    def _is_long_enough(self, answer: Text) -> bool:
        least = self.topic_consistency_min_words
        return len(list(islice(_LONG_WORD.finditer(answer.text), least))) == least


def _ties(answer: Text, topic: set[str]) -> Iterator[tuple[Sentence, bool]]:
    lead_in_is_tied = is_item = False
    previous_end = 0
    for sentence in prose_sentences(answer):
        if not previous_end or "\n" in answer.text[previous_end : sentence.start]:
            is_item = bool(LIST_MARKER.match(sentence.text))
        previous_end = sentence.end
        if not (own := terms(sentence.text)):
            continue
        is_tied = not topic.isdisjoint(own) or (is_item and lead_in_is_tied)
        if is_tied:
            topic |= own
        if not is_item:
            lead_in_is_tied = is_tied or (lead_in_is_tied and bool(_HEADING.search(sentence.text)))
        yield sentence, is_tied
