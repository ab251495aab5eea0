"""Where each value came from, and which later call or sentence used it."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from ..model.evidence import Span
from ..model.lazy import cached_property
from ..text.text import Text
from ..text.values import Value, ValueKind, values
from .steps import Step

_MONTH_AND_DAY = len("MM-DD")
# These have no normal form, so they are looked for as they are written.
_LITERAL_KINDS = (ValueKind.NAME, ValueKind.QUOTE)
# A few phrases are quickest found by searching; for more, indexing the words pays.
_SEARCHES_BEFORE_INDEXING = 32
_WORD = r"[^\W_]+"


class Source(StrEnum):
    """Who wrote a passage."""

    SYSTEM = "system"
    USER = "user"
    TOOL = "tool"
    AGENT = "agent"


class Passage(NamedTuple):
    """A text that the agent saw or wrote. `step` is the call that it belongs to, if any."""

    source: Source
    text: Text
    step: Step | None = None
    earlier_turn: bool = False


class Place(NamedTuple):
    """Where a value stands in a passage."""

    passage: Passage
    start: int
    end: int

    @property
    def source(self) -> Source:
        """Who wrote the value here."""
        return self.passage.source

    def span(self, *, label: str = "", secret: bool = False) -> Span:
        """Return evidence for this place."""
        return self.passage.text.span(self.start, self.end, label=label, secret=secret)


class Origins:
    """An index of the values in what the agent saw and in what it then wrote.

    `seen` is the system prompt, the earlier turns, the user's words and the tools' results, in
    that order. `written` is this turn's call arguments, remarks and answer.
    """

    def __init__(self, seen: Sequence[Passage], written: Sequence[Passage]) -> None:
        self.seen = seen
        self.written = written
        self._seen = _Index(seen)
        self._written = _Index(written)

    def first(self, value: Value | str) -> Place | None:
        """Return where the agent first saw a value or phrase, or None if nothing holds it."""
        return next(self.sightings(value), None)

    def sightings(self, value: Value | str) -> Iterator[Place]:
        """Yield the first place in each passage of `seen` that holds a value or phrase."""
        return self._seen.find(value)

    def uses(self, value: Value | str) -> Iterator[Place]:
        """Yield the first place in each passage of `written` that holds a value or phrase."""
        return self._written.find(value)


class _Index:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._by_kind: dict[ValueKind, dict[str, list[Place]]] = {}
        self._searches = 0

    def find(self, value: Value | str) -> Iterator[Place]:
        if isinstance(value, str):
            return self._find_phrase(value.replace("İ", "i").lower())
        if value.kind in _LITERAL_KINDS:
            return self._find_phrase(value.key)
        kind = ValueKind.NUMBER if value.kind is ValueKind.AMOUNT else value.kind
        if kind not in self._by_kind:
            self._by_kind[kind] = self._index(kind)
        return iter(self._by_kind[kind].get(value.key, ()))

    def _index(self, kind: ValueKind) -> dict[str, list[Place]]:
        index: dict[str, list[Place]] = {}
        for passage in self._passages:
            for value in values(passage.text, kind):
                # A full date also supports the same day written without its year.
                short_key = value.key[-_MONTH_AND_DAY:] if kind is ValueKind.DATE else value.key
                for key in {value.key, short_key}:
                    places = index.setdefault(key, [])
                    if not places or places[-1].passage is not passage:
                        places.append(Place(passage, value.start, value.end))
        return index

    def _find_phrase(self, phrase: str) -> Iterator[Place]:
        for number, earliest in self._candidates(phrase) if phrase else ():
            passage = self._passages[number]
            start = find_whole(passage.text.lower, phrase, earliest)
            if start >= 0:
                yield Place(passage, start, start + len(phrase))

    def _candidates(self, phrase: str) -> Iterator[tuple[int, int]]:
        """Yield the number of each passage that may hold a phrase, and where to start looking."""
        self._searches += 1
        words = re.findall(_WORD, phrase) if self._searches > _SEARCHES_BEFORE_INDEXING else ()
        if not words:
            return ((number, 0) for number in range(len(self._passages)))
        firsts = [self._first_offsets.get(word, {}) for word in words]
        return (
            (number, max(0, max(first[number] for first in firsts) - len(phrase)))
            for number in min(firsts, key=len)
            if all(number in first for first in firsts)
        )

    @cached_property
    def _first_offsets(self) -> dict[str, dict[int, int]]:
        offsets: dict[str, dict[int, int]] = {}
        for number, passage in enumerate(self._passages):
            for word in re.finditer(_WORD, passage.text.lower):
                offsets.setdefault(word[0], {}).setdefault(number, word.start())
        return offsets


def find_whole(text: str, phrase: str, start: int = 0) -> int:
    """Return where `phrase` first stands in `text` without cutting a word, or -1."""
    start = text.find(phrase, start)
    while start >= 0:
        end = start + len(phrase)
        cuts_before = phrase[0].isalnum() and text[start - 1 : start].isalnum()
        cuts_after = phrase[-1].isalnum() and text[end : end + 1].isalnum()
        if not cuts_before and not cuts_after:
            break
        start = text.find(phrase, start + 1)
    return start
