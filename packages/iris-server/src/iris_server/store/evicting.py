"""End the PostgreSQL transaction of any stopped Iris that a write of ours waits for.

PostgreSQL's own time-outs miss a client that stops in the middle of sending a statement.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from .columns import LOCK_SPACE

_SILENT_SECONDS = 5
_LOOK_EVERY_SECONDS = 0.5
_EVICTION = f"""
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE pid = ANY(pg_blocking_pids(%(writer)s)) AND wait_event_type = 'Client'
AND state_change < clock_timestamp() - interval '{_SILENT_SECONDS} seconds'
AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = {LOCK_SPACE})
"""


class Evictor:
    """One thread watches all the writes, and ends when it finds none."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._began: dict[int, float] = {}
        self._thread: threading.Thread | None = None

    @contextmanager
    def watching(self, writer: int) -> Iterator[None]:
        """Clear the way of the connection with this backend process id."""
        with self._lock:
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(
                    target=self._watch, name="iris-lock-watch", daemon=True
                )
                self._thread.start()
            self._began[writer] = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                self._began.pop(writer, None)

    def _watch(self) -> None:
        while True:
            due = time.monotonic()
            time.sleep(_LOOK_EVERY_SECONDS)
            with self._lock:
                if not self._began:
                    self._thread = None
                    return
                slow = [writer for writer, began in self._began.items() if began <= due]
            for writer in slow:
                with suppress(SQLAlchemyError), self._engine.connect() as connection:
                    connection.exec_driver_sql(_EVICTION, {"writer": writer})
