"""Count what each client does in a minute."""

import math
import time
from collections import Counter
from collections.abc import Callable

from litestar.exceptions import HTTPException

_MINUTE = 60


class Throttle:
    """Allows `limit` events per client and minute. It forgets everyone when the minute ends."""

    def __init__(
        self, limit: int, what: str, setting: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._limit = limit
        self._message = f"more than {limit:,} {what} a minute (setting {setting})"
        self._clock = clock
        self._ends = 0.0
        self._counts: Counter[str] = Counter()

    def check(self, client: str) -> None:
        """Refuse with 429 if the client has used up its minute."""
        now = self._clock()
        if now >= self._ends:
            self._ends, self._counts = now + _MINUTE, Counter()
        if self._counts[client] >= self._limit:
            wait = {"Retry-After": str(math.ceil(self._ends - now))}
            raise HTTPException(self._message, status_code=429, headers=wait)

    def count(self, client: str) -> None:
        """Record one event."""
        self._counts[client] += 1
