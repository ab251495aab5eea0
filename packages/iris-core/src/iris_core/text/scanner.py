"""Find many patterns in one pass over a text."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import re2
import regex

from .prefilter import loosened, searchable
from .text import Text

_DFA_MEMORY = 32 * 1024 * 1024


class Scanner:
    """Named `regex` patterns. One RE2 pass tells which can match, and only those then run.

    Patterns may use lookaround and inline flags, but not verbose mode. Nothing is compiled
    until it is needed.
    """

    def __init__(self, patterns: Mapping[str, str], *, ignore_case: bool = False) -> None:
        prefix = "(?i)" if ignore_case else ""
        self.patterns = {name: prefix + pattern for name, pattern in patterns.items()}
        self._compiled: dict[str, regex.Pattern[str]] = {}

    def scan(self, text: Text) -> Iterator[tuple[str, regex.Match[str]]]:
        """Yield each pattern's name with each of its matches, in the order of the patterns."""
        for name in self.candidates(text):
            for match in self.compiled(name).finditer(text.text):
                yield name, match

    def candidates(self, text: Text) -> list[str]:
        """Return the names of the patterns that may match; no other does."""
        prefilter, filtered, unfiltered = self._prefilter
        hits = prefilter.Match(text.once(_searchable)) or ()
        names = self._names
        return [names[n] for n in sorted([*(filtered[hit] for hit in hits), *unfiltered])]

    def compiled(self, name: str) -> regex.Pattern[str]:
        """Return one pattern, ready to run."""
        if name not in self._compiled:
            self._compiled[name] = regex.compile(self.patterns[name])
        return self._compiled[name]

    @cached_property
    def _names(self) -> list[str]:
        return list(self.patterns)

    @cached_property
    def _prefilter(self) -> tuple[Any, list[int], list[int]]:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.log_errors = False
        options.max_mem = _DFA_MEMORY
        prefilter = re2.Set.SearchSet(options)
        filtered, unfiltered = [], []
        for position, pattern in enumerate(self.patterns.values()):
            try:
                prefilter.Add(loosened(pattern).encode())
                filtered.append(position)
            except re2.error:
                unfiltered.append(position)
        prefilter.Compile()
        return prefilter, filtered, unfiltered


def _searchable(text: Text) -> bytes:
    return searchable(text.text)
