"""Rewrite a string, and map ranges of the result back to the original."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

Edit = tuple[int, int, str]
"""Replace `[start, end)` with a string."""


class Rewrite:
    """The result of applying edits, which must be in order and must not overlap."""

    __slots__ = ("_new_ends", "_new_starts", "_old_ends", "_old_starts", "text")

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        self._old_starts: list[int] = []
        self._old_ends: list[int] = []
        self._new_starts: list[int] = []
        self._new_ends: list[int] = []
        pieces = []
        read = written = 0
        for start, end, replacement in edits:
            pieces += [original[read:start], replacement]
            written += start - read
            self._old_starts.append(start)
            self._old_ends.append(end)
            self._new_starts.append(written)
            written += len(replacement)
            self._new_ends.append(written)
            read = end
        self.text = "".join(pieces) + original[read:]

    def original_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of the original that became `[start, end)`."""
        first = self._original_start(start)
        return first, max(first, self._original_end(end))

    def _original_start(self, offset: int) -> int:
        edit = bisect_right(self._new_starts, offset) - 1
        if edit < 0:
            return offset
        past = offset - self._new_ends[edit]
        return self._old_starts[edit] if past < 0 else self._old_ends[edit] + past

    def _original_end(self, offset: int) -> int:
        edit = bisect_left(self._new_starts, offset) - 1
        if edit < 0:
            return offset
        return self._old_ends[edit] + max(0, offset - self._new_ends[edit])
