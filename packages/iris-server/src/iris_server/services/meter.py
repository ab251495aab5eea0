"""What this process has taken in since it started."""

import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class Meter:
    """Counts traces by what became of them, and the batches that they came in."""

    def __init__(self) -> None:
        self.traces: Counter[str] = Counter()
        self.batches = 0
        self.seconds = 0.0
        self._lock = threading.Lock()

    def count(self, outcomes: Iterable[str]) -> None:
        """Count traces."""
        with self._lock:
            self.traces.update(outcomes)

    @contextmanager
    def ingesting(self) -> Iterator[None]:
        """Time the judging and storing of one batch."""
        began = time.monotonic()
        yield
        with self._lock:
            self.batches += 1
            self.seconds += time.monotonic() - began
