"""Texts that an agent sends again with every run: its system prompt and its tools' catalogue."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

from .text import Text, raw_text

_MOST_CHARACTERS = 400_000
_LEAST_CHARGE = 100  # a short text still has its tables
# A rule that gives `Text.once` a new function for each run would make one text grow without end.
_MOST_USES = 200


class StandingTexts:
    """Gives equal values the same `Text`, so what rules work out from one is worked out once."""

    def __init__(self) -> None:
        self._uses: dict[tuple[str, str, type, str], Iterator[Text]] = {}
        self._room = _MOST_CHARACTERS

    def at(self, value: Any, pointer: str, tool: str) -> Text:
        """Read the value that stands at `pointer` in the turn that is being judged."""
        key = (pointer, tool, type(value), written := raw_text(value))
        if (uses := self._uses.get(key)) and (text := next(uses, None)) is not None:
            return text
        text, charge = Text.of(value, pointer), len(written) + _LEAST_CHARGE
        if charge <= _MOST_CHARACTERS:
            if charge > self._room:
                self._uses, self._room = {}, _MOST_CHARACTERS
            self._uses[key] = repeat(text, _MOST_USES)
            self._room -= charge
        return text


STANDING = StandingTexts()
