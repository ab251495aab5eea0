"""Quote the place that a span points at, with carets under it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from click import style

from ...model.evidence import Span
from ..terminal import columns, printable
from .case import Case

_WIDTH = 92
_LEAD_IN = 24
_MAX_ROWS = 8
_CUT = "..."
_BREAK = re.compile(r"\r?\n|\Z")


class _Row(NamedTuple):
    number: int
    start: int
    end: int
    cut_before: bool
    cut_after: bool


def position(case: Case, span: Span, text: str) -> str:
    """Name a place, such as `output:1:5`. `text` is the value that the span points into."""
    line = text.count("\n", 0, span.start) + 1
    column = span.start - text.rfind("\n", 0, span.start)
    field = re.sub(r"/(\d+)(?=/|$)", r"[\1]", span.pointer).lstrip("/").replace("/", ".")
    turn = f"earlier turn {span.trace_id}, " if span.trace_id else ""
    return f"{case.safe(turn + field)}:{line}:{column}"


def excerpt(case: Case, span: Span, text: str, colour: str) -> list[str]:
    """Return the numbered lines of `text` under a span, each followed by its carets."""
    rows = list(_rows(text, span))
    margin = len(str(rows[-1].number))
    gutter = style(f"{'':{margin}} |", fg="blue")
    lines = [gutter]
    for row in rows:
        shown = case.without_repeats(text, row.start, row.end)
        first, last = (max(offset - row.start, 0) for offset in (span.start, span.end))
        if row.start > span.start:  # no carets under the indentation
            first = min(len(shown) - len(shown.lstrip()), last)
        before = _CUT * row.cut_before + printable(shown[:first])
        marked = printable(shown[first:last])
        after = printable(shown[last:]) + _CUT * row.cut_after
        number = style(f"{row.number:{margin}} |", fg="blue")
        lines.append(f"{number} {before}{marked}{after}".rstrip())
        label = _label(span) if row is rows[-1] else ""
        carets = style(f"{'^' * max(columns(marked), 1)} {label}".rstrip(), fg=colour)
        if marked or row is rows[-1]:
            lines.append(f"{gutter} {' ' * columns(before)}{carets}")
    return [*lines, gutter]


def _rows(text: str, span: Span) -> Iterator[_Row]:
    at = min(span.start, len(text))
    number = text.count("\n", 0, at) + 1
    line_start = text.rfind("\n", 0, at) + 1
    start = line_start
    if span.end - line_start > _WIDTH and at - line_start > _LEAD_IN:
        start = text.find(" ", at - _LEAD_IN, at) + 1 or at - _LEAD_IN
    for count in range(1, _MAX_ROWS + 1):
        line_end = _BREAK.search(text, start, start + _WIDTH + 1)
        assert line_end
        wraps = line_end.start() > start + _WIDTH
        end = line_end.start()
        if wraps:
            end = text.rfind(" ", start + _WIDTH - _LEAD_IN, end) + 1 or start + _WIDTH
        following = end if wraps else line_end.end()
        is_done = following >= min(span.end, len(text))
        cut_after = wraps if is_done else count == _MAX_ROWS
        yield _Row(number, start, end, count == 1 and start > line_start, cut_after)
        if is_done:
            return
        start, number = following, number + (not wraps)


def _label(span: Span) -> str:
    label = printable(span.label)
    return f"{label or 'secret'}, masked" if span.secret else label
