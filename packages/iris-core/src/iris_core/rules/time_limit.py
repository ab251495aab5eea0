"""The time that a rule has left for patterns and schemas which others wrote.

Each use of one is bounded, but a trace can ask for thousands.
"""

import time
from contextvars import ContextVar

from ..model.limits import DEFAULT_LIMITS

DEFAULT_SECONDS = DEFAULT_LIMITS.rule_seconds

_deadline: ContextVar[float | None] = ContextVar("rule_deadline", default=None)


class TimeLimit:
    """A block in which one rule runs."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def __enter__(self) -> None:
        self._before = _deadline.set(time.monotonic() + self._seconds)

    def __exit__(self, *_: object) -> None:
        _deadline.reset(self._before)


def seconds_left() -> float:
    """Return how long the running rule may still take, or raise `TimeoutError`."""
    deadline = _deadline.get()
    left = DEFAULT_SECONDS if deadline is None else deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left
