"""Keep what was read from a session's turns, so that judging costs only what is new."""

import gc
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from .subject import Subject

_MOST_SESSIONS = 16
_MOST_CHARACTERS = 4_000_000


class Recall:
    """The turns of the latest sessions. Past its budget it forgets all but the very latest."""

    def __init__(self) -> None:
        self._sessions: OrderedDict[str, tuple[list[Subject], int]] = OrderedDict()
        self._lock = threading.Lock()
        self._unswept = 0

    @contextmanager
    def lent_to(self, subject: Subject) -> Iterator[None]:
        """Let a subject use its session's turns while it is judged. No other thread has them."""
        session = subject.trace.session_id
        if session is not None:
            with self._lock:
                subject._read = self._sessions.pop(session, ([], 0))[0]
        yield
        self._sweep(_size(subject))
        if session is None:
            return
        turns = subject._for_later_turns()
        size = sum(map(_size, turns))
        with self._lock:
            self._sessions[session] = (turns, size)
            while len(self._sessions) > 1 and self._is_full():
                self._sessions.popitem(last=False)

    def _sweep(self, characters: int) -> None:
        """Free old tables. They form cycles, and Python's collector counts objects, not bytes."""
        self._unswept += characters
        if self._unswept > _MOST_CHARACTERS:
            self._unswept = 0
            gc.collect()

    def _is_full(self) -> bool:
        held = sum(size for _, size in self._sessions.values())
        return len(self._sessions) > _MOST_SESSIONS or held > _MOST_CHARACTERS


def _size(turn: Subject) -> int:
    return sum(len(step.result.text) for step in turn.steps)
