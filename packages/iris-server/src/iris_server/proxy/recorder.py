"""Store a proxy's calls as traces, and its stops, without holding up either side."""

import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass, field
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
_QUIET_SECONDS = 0.5
_CHARACTERS_A_TURN = 1_000_000
_MOST_UNSTORED_TURNS = 20


@dataclass(eq=False)
class _Turn:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    last: float = field(default_factory=time.monotonic)
    calls: list[Object] = field(default_factory=list)
    said: list[Object] = field(default_factory=list)
    size: int = 0

    @property
    def is_over(self) -> bool:
        is_full = len(self.calls) >= CALLS_A_TURN or self.size > _CHARACTERS_A_TURN
        return is_full or time.monotonic() - self.last > PAUSE_SECONDS


class Recorder:
    """A turn is stored when the calls pause, so as not to slow them, and again if more follow."""

    def __init__(self, agent_name: str, server: str, session_id: str) -> None:
        self.tools: list[Object] = []
        self._fields = {"agent_name": agent_name, "session_id": session_id, "framework": "mcp"}
        self._server = server
        self._waiting: deque[Object | Stop | str] = deque()
        self._closing = threading.Event()
        self._iris: Iris | None = None
        self._turn: _Turn | None = None
        self._unstored: dict[_Turn, None] = {}
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def add(self, item: Object | Stop | str) -> None:
        """Take a call's fields, a stop, or something that the user said."""
        self._waiting.append(item)  # No thread is woken, which would cost the call more than this.

    def close(self, seconds: float) -> None:
        """Store what is left, if it takes no longer than this."""
        self._closing.set()
        self._thread.join(seconds)

    def _work(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._closing.wait(_QUIET_SECONDS)
            is_quiet = not self._waiting
            while self._waiting:
                if isinstance(item := self._waiting.popleft(), Stop):
                    self._store(item)
                else:
                    self._take(item)
            if is_quiet or is_last:
                self._catch_up()
        if self._iris:
            self._iris.close()

    def _take(self, item: Object | str) -> None:
        if len(self._unstored) > _MOST_UNSTORED_TURNS:
            self._catch_up()
        turn = self._turn = self._turn if self._turn and not self._turn.is_over else _Turn()
        turn.last = time.monotonic()
        if isinstance(item, str):
            turn.said.append({"role": "user", "content": item, "after_step": len(turn.calls)})
            return
        turn.calls.append(item)
        turn.size += len(item.get("output") or item.get("error") or "")
        self._unstored[turn] = None

    def _catch_up(self) -> None:
        for turn in self._unstored:
            self._store(turn)
        self._unstored.clear()

    def _store(self, item: Stop | _Turn) -> None:
        from ..services.recording import log_traces
        from ..services.stops import record_stop

        try:
            iris = self._iris = self._iris or Iris.load()
            if isinstance(item, Stop):
                record_stop(iris, item)
            else:
                trace = parse_trace(self._trace_of(item), iris.settings.limits)
                log_traces(iris, [trace], source="proxy", alerts="all")
        except (IrisError, OSError) as error:
            complain("warning", f"Iris could not store a call: {error}")

    def _trace_of(self, turn: _Turn) -> Object:
        called = {call["tool_name"] for call in turn.calls}
        return {
            **self._fields,
            "external_id": turn.id,
            "timestamp": turn.began,
            "tool_calls": turn.calls,
            "messages": turn.said or None,
            "tools": catalogue(self.tools, called, called),
            "truncated": ["input"],  # The request never passes the proxy.
            "metadata": {"server": self._server},
        }
