"""Store a proxy's calls as traces, and its stops, without holding up either side."""

import queue
import threading
import time
import uuid
from datetime import UTC, datetime

from iris_core.cli.terminal import complain
from iris_core.errors import IrisError
from iris_core.guard.decision import Stop
from iris_core.model.parse import parse_trace
from iris_core.readers.catalogue import catalogue
from iris_core.readers.loose import Object

from ..services.iris import Iris
from .memory import CALLS_A_TURN, PAUSE_SECONDS

# Clients kill their servers soon after closing them, so little must be left to store by then.
_QUIET_SECONDS = 1
_CHARACTERS_A_TURN = 1_000_000


class Recorder:
    """A turn is stored when its calls pause, and again if more follow."""

    def __init__(self, agent_name: str, server: str, session_id: str) -> None:
        self.tools: list[Object] = []
        self._fields = {"agent_name": agent_name, "session_id": session_id, "framework": "mcp"}
        self._server = server
        self._waiting: queue.SimpleQueue[Object | Stop | None] = queue.SimpleQueue()
        self._iris: Iris | None = None
        self._start_turn()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def add(self, item: Object | Stop) -> None:
        """Take a call's fields, or a stop."""
        self._waiting.put(item)

    def close(self, seconds: float) -> None:
        """Store what is left, if it takes no longer than this."""
        self._waiting.put(None)
        self._thread.join(seconds)

    def _start_turn(self) -> None:
        self._id, self._began = uuid.uuid4().hex, datetime.now(UTC)
        self._calls: list[Object] = []
        self._stored = self._size = 0
        self._last = time.monotonic()

    def _work(self) -> None:
        while True:
            try:
                is_behind = self._stored < len(self._calls)
                item = self._waiting.get(timeout=_QUIET_SECONDS if is_behind else None)
            except queue.Empty:
                self._store()
                continue
            if item is None:
                self._store()
                if self._iris:
                    self._iris.close()
                return
            if isinstance(item, Stop):
                self._store(item)
            else:
                self._take(item)

    def _take(self, call: Object) -> None:
        is_full = len(self._calls) >= CALLS_A_TURN or self._size > _CHARACTERS_A_TURN
        if is_full or not self._calls or time.monotonic() - self._last > PAUSE_SECONDS:
            self._store()
            self._start_turn()
        self._calls.append(call)
        self._size += len(call.get("output") or call.get("error") or "")
        self._last = time.monotonic()

    def _store(self, stop: Stop | None = None) -> None:
        if stop is None and self._stored == len(self._calls):
            return
        from ..services.recording import log_traces
        from ..services.stops import record_stop

        try:
            iris = self._iris = self._iris or Iris.load()
            if stop:
                record_stop(iris, stop)
            else:
                self._stored = len(self._calls)
                trace = parse_trace(self._turn(), iris.settings.limits)
                log_traces(iris, [trace], source="proxy", alerts="all")
        except (IrisError, OSError) as error:
            self._stored = self._stored if stop else len(self._calls)
            complain("warning", f"Iris could not store a call: {error}")

    def _turn(self) -> Object:
        called = {call["tool_name"] for call in self._calls}
        return {
            **self._fields,
            "external_id": self._id,
            "timestamp": self._began,
            "tool_calls": self._calls,
            "tools": catalogue(self.tools, called, called),
            "truncated": ["input"],  # The request never passes the proxy.
            "metadata": {"server": self._server},
        }
