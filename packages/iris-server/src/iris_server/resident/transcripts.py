"""Follow a coding agent's transcript as it grows, and read only what is new."""

import json
import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from iris_core.errors import IrisError
from iris_core.guard.conversations import UNLIMITED
from iris_core.model.parse import parse_trace
from iris_core.model.trace import Trace
from iris_core.readers.loose import Object, obj
from iris_core.readers.reader import Document, Reader
from iris_core.subject.subject import HISTORY_TURNS

_SEAM_BYTES = 256


class Transcript:
    """The last turns of one file. Those that have ended are read once."""

    def __init__(self, path: Path, reader: Reader, *, is_subagents: bool = False) -> None:
        self._path, self._reader, self._is_subagents = path, reader, is_subagents
        self._start_again()

    def turns(self) -> list[Trace]:
        """Return the turns, oldest first. A file that is not there yet has none."""
        try:
            added = self._added()
        except FileNotFoundError:
            added = []
        except OSError as error:
            raise IrisError(f"{self._path}: {error.strerror}") from None
        if added:
            self._take(added)
        return [*self._ended, *self._open]

    def _start_again(self) -> None:
        self._offset, self._seam, self._count = 0, b"", 0
        self._ended: deque[Trace] = deque(maxlen=HISTORY_TURNS)
        self._open: list[Trace] = []
        self._lines: list[Document] = []
        self._prompt: object = None

    def _added(self) -> list[Object]:
        if self._path.exists() and not self._path.is_file():  # Opening a pipe would never end.
            raise IrisError(f"{self._path}: the transcript is not a file")
        with self._path.open("rb") as file:
            file.seek(self._offset - len(self._seam))
            if file.read(len(self._seam)) != self._seam:
                self._start_again()
                file.seek(0)
            if os.fstat(file.fileno()).st_size == self._offset:
                return []
            content = file.read()
        if self._path.suffix == ".json":  # Older Gemini CLIs write the whole chat each time.
            self._start_again()
            return list(_decoded([content]))
        *whole, rest = content.split(b"\n")
        last = list(_decoded([rest]))  # It may be half written, or only lack its line break.
        lines = [*_decoded(whole), *last]
        if self._offset and any(map(_rewrites_the_past, lines)):
            self._start_again()
            return self._added()
        taken = len(content) - (0 if last else len(rest))
        self._offset += taken
        self._seam = (self._seam + content[max(taken - _SEAM_BYTES, 0) : taken])[-_SEAM_BYTES:]
        return lines

    def _take(self, added: list[Object]) -> None:
        for line in added:
            self._count += 1
            if self._is_subagents or not line.get("isSidechain"):
                self._lines.append(Document(str(self._path), self._count, line))
        read = list(self._reader.read(iter(self._lines), UNLIMITED))[-1 - HISTORY_TURNS :]
        if not read:
            return
        opening = read[-1].line
        self._ended.extend(self._trace(turn) for turn in read if turn.line < opening)
        self._open = [self._trace(turn) for turn in read if turn.line >= opening]
        self._lines = [line for line in self._lines if line.line >= opening]

    def _trace(self, turn: Document) -> Trace:
        """Keep what the guard reads. The prompt stands once, in lines that are not read again."""
        fields = obj(turn.value)
        self._prompt = self._prompt or obj(fields.get("metadata")).get("system_prompt")
        kept = ("agent_name", "input", "output", "messages", "tool_calls")
        trace = {key: fields.get(key) for key in kept}
        return parse_trace(trace | {"metadata": {"system_prompt": self._prompt}}, UNLIMITED)


def _rewrites_the_past(line: Object) -> bool:
    return "$rewindTo" in line or "messages" in obj(line.get("$set"))


def _decoded(lines: list[bytes]) -> Iterator[Object]:
    for line in lines:
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(line), dict):
                yield value
