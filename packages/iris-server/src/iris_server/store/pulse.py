"""Whether writes work, for a health check that must answer at once."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .errors import DeadlockError, StorageError

_TRIAL_EVERY_SECONDS = 1
_WAIT_SECONDS = 0.25
_STUCK_SECONDS = 10
# A trial changes nothing, so it succeeds on a full disk. Only a real write shows that.
_REMEMBERED_SECONDS = 30


class Pulse:
    """Knows how the last write ended, and makes a trial write when asked."""

    def __init__(self, trial: Callable[[], None]) -> None:
        self._trial = trial
        self._starting = threading.Lock()
        self._running: threading.Thread | None = None
        self._began = 0.0
        self._trial_fault: str | None = None
        self._last_fault: tuple[float, str] | None = None

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Remember how a real write ends."""
        try:
            yield
        except StorageError as error:
            if not isinstance(error, DeadlockError):
                self._last_fault = (time.monotonic(), str(error))
            raise
        self._last_fault = None

    def fault(self) -> str | None:
        """Return why writes fail, if they do."""
        with self._starting:
            is_due = self._trial_fault or time.monotonic() - self._began > _TRIAL_EVERY_SECONDS
            if self._running is None or (is_due and not self._running.is_alive()):
                self._began = time.monotonic()
                self._running = threading.Thread(target=self._try, name="iris-pulse", daemon=True)
                self._running.start()
            running, began = self._running, self._began
        running.join(_WAIT_SECONDS)
        now, last = time.monotonic(), self._last_fault
        if running.is_alive() and now - began > _STUCK_SECONDS:
            return f"The database has been locked for {now - began:.0f} seconds."
        return self._trial_fault or (
            last[1] if last and now - last[0] < _REMEMBERED_SECONDS else None
        )

    def _try(self) -> None:
        try:
            self._trial()
        except StorageError as error:
            self._trial_fault = str(error)
        else:
            self._trial_fault = None
