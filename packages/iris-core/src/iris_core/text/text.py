"""A piece of a trace as a string that can point back to where it came from."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from ..model.evidence import Span, pointer_to
from ..model.lazy import cached_property
from .edits import Edit, Rewrite
from .folding import look_alike_edits, normalising_edits
from .json_reading import parsed_container, value_edits

T = TypeVar("T")

_to_json = json.JSONEncoder(ensure_ascii=False).encode

_Locate = Callable[[int, int], tuple[str, int, int]]


@dataclass
class TurnName:
    """What evidence calls a turn: nothing while it is judged, and its id once others follow it."""

    value: str | None = None


class Text:
    """A string for rules to read. `span` turns its offsets into evidence in the raw trace.

    JSON, whether sent as text or as a structure, reads as `key: value` lines.
    """

    def __init__(self, text: str, locate: _Locate, source: str, trace_id: TurnName) -> None:
        self.text = text
        self._locate = locate
        self._source = source
        self._trace_id = trace_id
        self._memo: dict[Callable[[Text], Any], Any] = {}

    @staticmethod
    def of(
        value: Any,
        pointer: str = "/output",
        source: str = "",
        trace_id: str | TurnName | None = None,
    ) -> Text:
        """Read the JSON value found at `pointer` in a trace. None reads as empty."""
        source = source or pointer[1:]
        trace_id = trace_id if isinstance(trace_id, TurnName) else TurnName(trace_id)
        if isinstance(value, dict | list):
            return _Structure(value, pointer, source, trace_id, labelled=True)
        text = "" if value is None else raw_text(value)
        plain = Text(text, lambda start, end: (pointer, start, end), source, trace_id)
        return plain if parsed_container(text) is None else _JsonText(plain)

    def __bool__(self) -> bool:
        return bool(self.text) and not self.text.isspace()

    def span(self, start: int, end: int, *, label: str = "", secret: bool = False) -> Span:
        """Return evidence for `text[start:end]`. A secret span is masked wherever it is shown."""
        pointer, start, end = self._locate(start, end)
        return Span(
            source=self._source,
            pointer=pointer,
            start=start,
            end=end,
            label=label,
            secret=secret or None,
            trace_id=self._trace_id.value,
        )

    def whole(self, label: str = "") -> Span:
        """Return evidence for all of the text, or for the first value of a structure."""
        return self.span(0, len(self.text), label=label)

    @property
    def raw(self) -> Text:
        """The text as it was sent, with any JSON syntax."""
        return self

    @property
    def unlabelled(self) -> Text:
        """The text without JSON keys."""
        return self

    @property
    def folded(self) -> Text:
        """The text in NFKC, without invisible characters or look-alike letters. Case is kept."""
        return self if self.text.isascii() else self.once(_fold)

    @cached_property
    def lower(self) -> str:
        """The text in lower case, at the same offsets."""
        # "İ" alone grows when lowered.
        return self.text.replace("İ", "i").lower()

    def edited(self, edits: Iterable[Edit]) -> Text:
        """Apply `(start, end, replacement)` edits, in order. Spans still point at the raw text."""
        edits = iter(edits)
        if (first := next(edits, None)) is None:
            return self
        rewrite, locate = Rewrite(self.text, chain([first], edits)), self._locate
        if rewrite.text == self.text:
            return self
        return Text(
            rewrite.text,
            lambda start, end: locate(*rewrite.original_range(start, end)),
            self._source,
            self._trace_id,
        )

    def once(self, analysis: Callable[[Text], T]) -> T:
        """Return `analysis(self)`, computed on first use and then shared by all rules."""
        if analysis not in self._memo:
            self._memo[analysis] = analysis(self)
        result: T = self._memo[analysis]
        return result


def raw_text(value: Any) -> str:
    """Return the string that a span's offsets count in: the value itself, or its JSON."""
    if isinstance(value, str):
        return value
    return str(value) if type(value) is int else _to_json(value)


def _fold(text: Text) -> Text:
    normal = text.edited(normalising_edits(text.text))
    return normal.edited(look_alike_edits(normal.text))


class _JsonText(Text):
    def __init__(self, raw: Text) -> None:
        read = raw.edited(value_edits(raw.text, labelled=True))
        super().__init__(read.text, read._locate, raw._source, raw._trace_id)
        self._raw = raw

    @property
    def raw(self) -> Text:
        return self._raw

    @cached_property
    def unlabelled(self) -> Text:
        return self._raw.edited(value_edits(self._raw.text, labelled=False))


class _Structure(Text):
    def __init__(
        self, value: Any, pointer: str, source: str, trace_id: TurnName, *, labelled: bool
    ) -> None:
        self._value, self._pointer = value, pointer
        leaves: list[tuple[str, Text | None]] = []
        starts: list[int] = []
        ends: list[int] = []
        lines = []
        offset = 0
        for key, leaf_pointer, leaf_value in _leaves(value, pointer, ""):
            written, inner = raw_text(leaf_value), None
            if written is leaf_value and parsed_container(written) is not None:
                inner = Text.of(written, leaf_pointer)
                inner = inner if labelled else inner.unlabelled
                written = inner.text
            line = f"{key}: {written}" if labelled and key else written
            lines.append(line)
            leaves.append((leaf_pointer, inner))
            offset += len(line)
            starts.append(offset - len(written))
            ends.append(offset)
            offset += 1

        def locate(start: int, end: int) -> tuple[str, int, int]:
            if not leaves:
                return pointer, 0, 0
            # Evidence addresses one value, so a range is clipped to the first that it reaches.
            at = min(bisect_right(ends, start), len(leaves) - 1)
            length, (leaf_pointer, inner) = ends[at] - starts[at], leaves[at]
            first, last = (min(max(n - starts[at], 0), length) for n in (start, end))
            last = last if last > first else length
            return inner._locate(first, last) if inner is not None else (leaf_pointer, first, last)

        super().__init__("\n".join(lines), locate, source, trace_id)

    @cached_property
    def unlabelled(self) -> Text:
        return _Structure(self._value, self._pointer, self._source, self._trace_id, labelled=False)


def _leaves(value: Any, pointer: str, key: str) -> Iterator[tuple[str, str, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            # As in JSON text, a container's key stands once, before its first value.
            yield from _leaves(item, pointer_to(pointer, name), f"{key}: {name}" if key else name)
            key = ""
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _leaves(item, f"{pointer}/{index}", key if index == 0 else "")
    else:
        yield key, pointer, value
