"""Group a file's spans by trace without holding them in memory."""

import pickle
from array import array
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from math import inf
from tempfile import SpooledTemporaryFile
from typing import Generic, Self, TypeVar

from ..errors import InvalidTraceError
from ..model.limits import Limits
from ..model.parse import too_large
from ..model.trace import Trace
from .reader import Document

T = TypeVar("T")

_IN_MEMORY = 16 * 1024 * 1024
# Pickling adds each span's field names, and an export may list a span twice.
_SIZE_ALLOWANCE = 2


@dataclass(slots=True)
class _Group:
    file: str
    line: int
    start: float = inf
    size: int = 0
    offsets: "array[int]" = field(default_factory=lambda: array("q"))


class Spool(Generic[T]):
    """Parts of traces, kept in a private temporary file until the input ends."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._groups: dict[str, _Group] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, trace_id: str, part: T, place: Document, start: datetime | None) -> None:
        """Keep one part of a trace."""
        group = self._groups.setdefault(trace_id, _Group(place.file, place.line))
        group.start = min(group.start, start.timestamp() if start else inf)
        if not self._is_too_large(group):
            group.offsets.append(self._file.tell())
            group.size += self._file.write(pickle.dumps(part))

    def move(self, trace_id: str, into: str) -> None:
        """Make the parts of one trace belong to another."""
        if trace_id != into and trace_id in self._groups and into in self._groups:
            moved = self._groups.pop(trace_id)
            self._groups[into].offsets += moved.offsets
            self._groups[into].size += moved.size

    def parts_of(self, trace_ids: Collection[str]) -> Iterator[tuple[str, list[T]]]:
        """Yield some traces' parts, earliest first. Call it once everything has been added."""
        for trace_id, group in sorted(self._groups.items(), key=lambda item: item[1].start):
            if trace_id in trace_ids and not self._is_too_large(group):
                yield trace_id, list(self._parts(group))

    def traces(self, build: Callable[[str, list[T]], Trace]) -> Iterator[Document]:
        """Build each trace, earliest first, so that a session's turns come in order."""
        for trace_id, group in sorted(self._groups.items(), key=lambda item: item[1].start):
            try:
                if self._is_too_large(group):
                    raise too_large(self._limits)
                built: Trace | InvalidTraceError = build(trace_id, list(self._parts(group)))
            except InvalidTraceError as error:
                built = InvalidTraceError(f"trace {trace_id}: {error}")
            yield Document(group.file, group.line, built)

    def _is_too_large(self, group: _Group) -> bool:
        return group.size > _SIZE_ALLOWANCE * self._limits.trace_bytes

    def _parts(self, group: _Group) -> Iterator[T]:
        for offset in group.offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)
