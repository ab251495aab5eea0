"""A line on the terminal that shows how far long work has come."""

import sys
import time
from typing import Self

from .terminal import counted

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1


class Progress:
    """Counts traces on stderr, if that is a terminal. Call `clear` before printing anything."""

    def __init__(self, verb: str, noun: str = "trace", total: int | None = None) -> None:
        self._noun, self._total = noun, total
        self._verb = verb
        self._is_visible = sys.stderr.isatty()
        self._started = time.monotonic()
        self._next_draw = self._started + _QUIET_SECONDS
        self._count = 0
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def advance(self, count: int = 1) -> None:
        """Count finished traces."""
        self._count += count
        if self._is_visible and (now := time.monotonic()) >= self._next_draw:
            self._next_draw = now + _REDRAW_SECONDS
            rate = self._count / (now - self._started)
            done = f"{counted(self._count, self._noun)} ({rate:,.0f} a second)"
            if self._total is not None:
                done = f"{self._count:,} of {counted(self._total, self._noun)}"
            self._draw(f"{self._verb} {done}")

    def clear(self) -> None:
        """Take the line off the screen until the next `advance`."""
        if self._width:
            self._draw("")

    def _draw(self, line: str) -> None:
        sys.stderr.write(f"\r{line.ljust(self._width)}\r")
        sys.stderr.flush()
        self._width = len(line)
