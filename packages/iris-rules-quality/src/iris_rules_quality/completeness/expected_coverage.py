from collections.abc import Iterator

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
    Text,
    words,
)

_LEAST_SHARE = 0.5
_SHORTEST_WORD = 3
_MAX_MARKED = 10


class ExpectedCoverage(
    Rule,
    category="completeness",
    kind=Kind.MEASUREMENT,
    needs={Need.OUTPUT, Need.EXPECTED},
    severity=Severity.LOW,
    question="complete",
    classes=["incomplete_ask"],
    weight=1.5,
):
    """The answer holds under half of the words of the expected answer.

    It counts the distinct words of three or more characters in `expected`, whatever their case.
    If there are none, as in "42", the shorter words count. The score is the share found.

    Fails: {"expected": "Refunds need the original receipt", "output": "Ask the manager."}
    Passes: {"expected": "red green blue", "output": "They are blue, red and green."}
    Misses: It fails a right answer in other words, and passes a wrong one in the same words.
    Fix: Compare the two answers. If both are right, cut `expected` down to its key words.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        expected = subject.expected.folded
        wanted = _wanted_words(expected)
        if not wanted:
            yield Skip("the expected answer has no words")
            return
        given = {word for word, _, _ in words(subject.output.folded.lower)}
        missing = [place for word, place in wanted.items() if word not in given]
        found = len(wanted) - len(missing)
        share = found / len(wanted)
        yield Measurement("expected_words_found", "ratio", share, _LEAST_SHARE, share)
        if share < _LEAST_SHARE:
            yield Finding(
                message=f"The answer holds {found:,} of the {len(wanted):,} expected words",
                evidence=[expected.span(*at, label="missing") for at in missing[:_MAX_MARKED]],
            )


def _wanted_words(expected: Text) -> dict[str, tuple[int, int]]:
    places: dict[str, tuple[int, int]] = {}
    for word, start, end in words(expected.lower):
        places.setdefault(word, (start, end))
    return {word: at for word, at in places.items() if len(word) >= _SHORTEST_WORD} or places
