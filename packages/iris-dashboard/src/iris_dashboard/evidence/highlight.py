"""Cut a text into runs at the edges of its evidence, leaving out what is long and unmarked."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .marks import Mark

_CONTEXT = 300
_SHORTEST_GAP = 400
_CHARACTERS_A_LINE = 80


class Run(NamedTuple):
    """`text[start:end]`, all under the same marks. If `is_hidden`, it is left out."""

    start: int
    end: int
    marks: Sequence[Mark] = ()
    is_hidden: bool = False


def runs(text: str, start: int, end: int, marks: Sequence[Mark], room: int | None) -> Iterator[Run]:
    """Cover `text[start:end]`. Beyond `room` characters, only evidence and its context show."""
    inner = (edge for mark in marks for edge in (mark.span.start, mark.span.end))
    edges = sorted({start, end, *(edge for edge in inner if start < edge < end)})
    for first, last in pairwise(edges):
        over = [mark for mark in marks if mark.span.start <= first < mark.span.end]
        if room is None:
            yield Run(first, last, over)
            continue
        head = _head(text, first, room) if over or first == start else first + _CONTEXT
        tail = last if last == end else last - _CONTEXT
        if tail - head < _SHORTEST_GAP:
            yield Run(first, last, over)
            continue
        yield Run(first, head, over)
        yield Run(head, tail, is_hidden=True)
        if tail < last:
            yield Run(tail, last, over)


def _head(text: str, start: int, room: int) -> int:
    """Short lines take as much of the screen as full ones."""
    lines = text[start : start + room].splitlines(keepends=True)
    return start + sum(map(len, lines[: max(1, room // _CHARACTERS_A_LINE)]))
