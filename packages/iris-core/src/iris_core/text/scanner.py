"""Find many patterns in one pass over a text."""

from collections.abc import Iterator, Mapping
from typing import Any

import re2
import regex

from ..model.lazy import cached_property
from .prefilter import loosened, searchable
from .text import Text

_DFA_MEMORY = 32 * 1024 * 1024
_SHORT_TEXT = 200
# Past either of these, `regex` is quicker on its own, and RE2 could take quadratic time.
_MOST_PLACES = 200
_WIDEST_PLACE = 200


class Scanner:
    """Named `regex` patterns. One RE2 pass tells which can match, and only those then run.

    Patterns may use lookaround and inline flags, but not verbose mode. Nothing is compiled
    until it is needed.
    """

    def __init__(self, patterns: Mapping[str, str], *, ignore_case: bool = False) -> None:
        prefix = "(?i)" if ignore_case else ""
        self.patterns = {name: prefix + pattern for name, pattern in patterns.items()}
        self._compiled: dict[str, regex.Pattern[str]] = {}
        self._locators: dict[str, Any] = {}

    def scan(self, text: Text) -> Iterator[tuple[str, regex.Match[str]]]:
        """Yield each pattern's name with each of its matches, in the order of the patterns."""
        for name in self.candidates(text):
            for match in self._matches(name, text):
                yield name, match

    def candidates(self, text: Text) -> list[str]:
        """Return the names of the patterns that may match; no other does."""
        prefilter, filtered, unfiltered = self._prefilter
        hits = prefilter.Match(text.once(_searchable)) or ()
        if not (hits or unfiltered):
            return []
        return [self._names[n] for n in sorted([filtered[hit] for hit in hits] + unfiltered)]

    def compiled(self, name: str) -> regex.Pattern[str]:
        """Return one pattern, ready to run."""
        if name not in self._compiled:
            self._compiled[name] = regex.compile(self.patterns[name])
        return self._compiled[name]

    def _matches(self, name: str, text: Text) -> Iterator[regex.Match[str]]:
        """Yield what `finditer` would, but try the pattern only where its loosened form matches."""
        pattern, position = self.compiled(name), 0
        if len(text.text) > _SHORT_TEXT and (locator := self._locator(name)):
            for count, place in enumerate(locator.finditer(text.once(_searchable))):
                start, end = place.span()
                if count == _MOST_PLACES or end - start > _WIDEST_PLACE:
                    break
                for at in range(start, end):
                    if at >= position and (match := pattern.match(text.text, at)):
                        yield match
                        position = match.end()
            else:
                return
        yield from pattern.finditer(text.text, position)

    def _locator(self, name: str) -> Any:
        if name not in self._locators:
            self._locators[name] = _locator_of(self.patterns[name])
        return self._locators[name]

    @cached_property
    def _names(self) -> list[str]:
        return list(self.patterns)

    @cached_property
    def _prefilter(self) -> tuple[Any, list[int], list[int]]:
        prefilter = re2.Set.SearchSet(_options())
        filtered, unfiltered = [], []
        for position, pattern in enumerate(self.patterns.values()):
            try:
                prefilter.Add(loosened(pattern).encode())
                filtered.append(position)
            except re2.error:
                unfiltered.append(position)
        prefilter.Compile()
        return prefilter, filtered, unfiltered


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    options.max_mem = _DFA_MEMORY
    return options


def _locator_of(pattern: str) -> Any:
    """Return the loosened pattern, or None if it cannot tell where a match may start."""
    try:
        locator = re2.compile(loosened(pattern).encode(), _options())
    except re2.error:
        return None
    # Every assertion that is left holds at the start of one of these.
    can_be_empty = any(locator.fullmatch(text, 0, 0) for text in (b"", b"a"))
    return None if can_be_empty or r"\G" in pattern else locator


def _searchable(text: Text) -> bytes:
    return searchable(text.text)
