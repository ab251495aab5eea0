"""Cut text into JSON values without holding it all: one value, an array's items, or NDJSON."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from ..errors import InvalidTraceError, LimitError
from ..model.fields import too_deep
from ..model.limits import Limits
from ..model.parse import too_large
from .reader import Document
from .sources import CHUNK, NOT_UTF8, is_misencoded

_DECODER = json.JSONDecoder()
_CONTENT = re.compile(r"[^\s,\ufeff]")
_LONGEST_TOKEN = len(r"\ud83d\ude00")
_DEEPEST_INDENT = 16
_LARGE = 2**20
# Text with no record in it is passed over up to this many times the size limit.
_SKIPPED_LIMITS = 4


class UnfinishedError(InvalidTraceError):
    """The text ends in the middle of a value."""


class NotJsonError(InvalidTraceError):
    """The text does not even open as an object does."""


class JsonStream:
    """Yields a document for each value. That of a broken value holds an `InvalidTraceError`."""

    def __init__(self, file: str, chunks: Iterator[str], limits: Limits, size: int = 0) -> None:
        """`size` is that of the file on disk: only text that was unpacked can outgrow it."""
        self._most_skipped = max(_SKIPPED_LIMITS * limits.trace_bytes, size)
        self._file = file
        self._chunks = chunks
        self._limits = limits
        self._unread: deque[str] = deque()
        self._text = ""
        self._at = 0
        self._line = 1
        self._column = 0

    def __iter__(self) -> Iterator[Document]:
        while self._skip_to(_CONTENT):
            if self._text[self._at] == "[":
                yield from self._items()
                continue
            try:
                yield self._value()
            except InvalidTraceError as error:
                yield Document(self._file, self._line, error)
                self._resume(r'[^\s}\]",]')

    def _items(self) -> Iterator[Document]:
        opened_on, item = self._line, 0
        self._advance(self._at + 1)
        while self._skip_to(_CONTENT):
            if self._text[self._at] == "]":
                self._advance(self._at + 1)
                return
            item += 1
            try:
                yield self._value(item)
            except InvalidTraceError as error:
                on_one_line = self._line == opened_on
                rest = "; the rest of the line was not read" if on_one_line else ""
                yield Document(self._file, self._line, InvalidTraceError(f"{error}{rest}"), item)
                if not self._resume(r"[{\[]|(?<=\n)\]") or on_one_line:
                    return
        message = "the array is never closed. Was the file cut short?"
        yield Document(self._file, opened_on, InvalidTraceError(message))

    def _value(self, item: int = 0) -> Document:
        value, end = self._decode()
        flaw = self._flaw(self._text[self._at : end])
        document = Document(self._file, self._line, flaw or value, item)
        self._advance(end)
        return document

    def _flaw(self, source: str) -> InvalidTraceError | None:
        if is_misencoded(source):
            return InvalidTraceError(NOT_UTF8)
        size = len(source) if source.isascii() else len(source.encode())
        return too_large(self._limits) if size > self._limits.trace_bytes else None

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                return _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise too_deep(self._limits) from None
            except json.JSONDecodeError as error:
                self._read_on(error)
            except ValueError:
                raise InvalidTraceError("not valid JSON: a number has too many digits") from None

    def _read_on(self, error: json.JSONDecodeError) -> None:
        """Fetch more text if the error may only mean that the value goes on; else raise."""
        held = len(self._text) - self._at
        in_string = error.msg.startswith("Unterminated string")
        if in_string or len(self._text) - error.pos <= _LONGEST_TOKEN:
            if held > self._limits.trace_bytes:
                raise too_large(self._limits)
            # Each try decodes from the start, so a large value is read to the limit at once.
            if self._fill(held if held < _LARGE else self._limits.trace_bytes - held + 1):
                return
            rest = self._text[self._at :].rstrip()
            if rest[0] == "{" and (
                in_string or error.pos >= self._at + len(rest) or rest[-1] != "}"
            ):
                raise UnfinishedError(
                    "not valid JSON: the file ends in the middle of this record. "
                    "Is it cut short, or still being written?"
                )
        line = self._line + self._text.count("\n", self._at, error.pos)
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        fault = InvalidTraceError if self._text[self._at] == "{" else NotJsonError
        raise fault(f"not valid JSON: {reason} on line {line}")

    def _resume(self, opener: str) -> bool:
        """Move to the next line that starts with `opener` and is indented no deeper than this."""
        # Each later error costs a pass over the held text, so what was read ahead goes back.
        starts = range(self._at + CHUNK, len(self._text), CHUNK)
        self._unread.extendleft(self._text[start : start + CHUNK] for start in reversed(starts))
        self._text, self._at = self._text[self._at : self._at + CHUNK], 0
        indent = min(self._column, _DEEPEST_INDENT)
        return self._skip_to(re.compile(rf"\n[ \t]{{0,{indent}}}(?:{opener})"))

    def _skip_to(self, pattern: re.Pattern[str]) -> bool:
        skipped = 0
        while not (found := pattern.search(self._text, self._at)):
            kept = max(self._at, len(self._text) - _DEEPEST_INDENT - 1)
            skipped += kept - self._at
            if skipped > self._most_skipped:
                raise LimitError(
                    f"no record starts within {skipped:,} characters, so the rest of the file "
                    "was not read (setting limits.traceBytes)"
                )
            self._advance(kept)
            if not self._fill(1):
                self._advance(len(self._text))
                return False
        self._advance(found.start())
        return True

    def _advance(self, to: int) -> None:
        if lines := self._text.count("\n", self._at, to):
            self._line += lines
            self._column = to - self._text.rindex("\n", self._at, to) - 1
        else:
            self._column += to - self._at
        self._at = to

    def _fill(self, wanted: int) -> bool:
        """Drop what was read, and add at least `wanted` characters if there are that many."""
        pieces = []
        while wanted > 0 and (
            piece := self._unread.popleft() if self._unread else next(self._chunks, "")
        ):
            pieces.append(piece)
            wanted -= len(piece)
        if pieces:
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return bool(pieces)
