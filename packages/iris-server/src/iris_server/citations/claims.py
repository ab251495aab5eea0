"""Which words of an answer a citation stands behind."""

import re
from bisect import bisect_right
from typing import NamedTuple

from iris_core.text.sentences import sentences
from iris_core.text.text import Text

_LONGEST_CLAIM, _LONGEST_ANSWER, _CONTEXT = 1_000, 3_000, 400
_POINTS_ELSEWHERE = re.compile(
    r"\W{0,8}(?:(?:sources?|references?|citations?|links?|via|fuente|quelle)[*_ ]{0,4}(?::|\W*\Z)"
    r"|(?:see|cf|read more|learn more|more (?:at|info\w*|details)"
    r"|for (?:more|further|details))\b.{0,60}\Z)",
    re.IGNORECASE,
)
_EMPTIED = re.compile(r" ?(?:\([ ,;]*\)|\[[ ,;]*\]|< >)| (?=[.,;:!?](?: |\Z))")
_POINTERS_SKIPPED = 5


class Claim(NamedTuple):
    """What is claimed, and the words before it. A source that is only listed backs `whole`."""

    text: str
    context: str = ""
    whole: bool = False


class Claims:
    """The sentences of an answer. In `prose`, citations are blanked out and offsets are kept."""

    def __init__(self, prose: str) -> None:
        self._prose = prose
        self._sentences = sentences(Text.of(prose).raw)
        self._starts = [sentence.start for sentence in self._sentences]

    def whole(self) -> Claim:
        """Return the answer as one claim."""
        return Claim(_tidied(self._prose)[:_LONGEST_ANSWER], whole=True)

    def at(self, offset: int) -> Claim:
        """Return the claim of the citation that starts at `offset`."""
        if not self._sentences:
            return Claim("")
        index = self._sentence_at(offset)
        # "Source: ..." and "See ..." claim nothing themselves.
        for _ in range(min(index, _POINTERS_SKIPPED)):
            opening = _tidied(self._sentences[index].text[:_LONGEST_CLAIM])
            index -= bool(_POINTS_ELSEWHERE.match(opening))
        _, start, end = self._sentences[index]
        start = max(start, min(offset, end) - _LONGEST_CLAIM)
        claim = _tidied(self._prose[start:end])[:_LONGEST_CLAIM]
        return Claim(claim, _tidied(self._prose[max(0, start - _CONTEXT) : start]))

    def _sentence_at(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        if index < 0 or index + 1 == len(self._starts):
            return max(index, 0)
        # Between sentences, a citation closes the one before it, unless it opens the next's line.
        before = self._prose[self._sentences[index].end : offset]
        after = self._prose[offset : self._starts[index + 1]]
        return index + ("\n" in before and "\n" not in after)


def _tidied(text: str) -> str:
    return _EMPTIED.sub("", " ".join(text.split()))
