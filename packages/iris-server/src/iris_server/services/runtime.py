"""What the doors of one running server share."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeVar

from .iris import Iris

GRACE_SECONDS = 30
"""How long accepted requests may take once the server is told to stop."""

# Enough for writes to share commits, and few enough to leave the event loop its turns.
WORKERS = ThreadPoolExecutor(8, "iris")

T = TypeVar("T")


@dataclass
class Runtime:
    """An Iris being served. `transport` is None where MCP is not.

    `on_dashboard` is given the dashboard's address once its port is open, and must not block.
    """

    iris: Iris
    transport: Literal["stdio", "http"] | None = None
    mode: Literal["real", "demo"] = "real"
    on_dashboard: Callable[[str], object] = lambda _: None
    dashboard_url: str | None = None
    started: float = field(default_factory=time.monotonic)

    @property
    def request_limit(self) -> tuple[int, str]:
        """The most bytes that one request may hold, and the setting that says so."""
        if limit := self.iris.server.security.request_size_limit:
            return limit, "security.requestSizeLimit"
        return self.iris.settings.limits.trace_bytes, "limits.traceBytes"

    async def work(self, job: Callable[..., T], *arguments: object) -> T:
        """Run a service in a worker thread, so that it never blocks the event loop."""
        in_context = partial(copy_context().run, job, *arguments)
        return await asyncio.get_running_loop().run_in_executor(WORKERS, in_context)

    def close(self) -> None:
        """Close the store. Work that has begun is finished before the process ends."""
        self.iris.close()
