"""Time two sides under the same conditions, and find the programs that Iris is compared with."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence

from .harness import Home, UnavailableError

Side = Callable[[], float]
"""Does some work, and returns the seconds that count."""


def in_turns(rounds: int, *sides: Side) -> list[float]:
    """Return each side's median. They take turns, after a first round that warms them up."""
    seconds = [[side() for side in sides] for _ in range(1 + rounds)]
    return [statistics.median(column) for column in zip(*seconds[1:], strict=True)]


def cpu_seconds(work: Callable[[], object]) -> float:
    """Return the processor time that some work takes."""
    started = time.process_time()
    work()
    return time.process_time() - started


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def peer_python(variable: str) -> str:
    """Return the interpreter of a peer's own environment."""
    if not (python := os.environ.get(variable)):
        raise UnavailableError(f"set {variable} to compare (see docs/performance.md)")
    return python


def start_peer(
    home: Home, command: Sequence[str], stdout: int = subprocess.PIPE, **variables: str
) -> subprocess.Popen[bytes]:
    """Start a program with these environment variables. It is killed when the home is removed."""
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=stdout,
        cwd=home.scratch,
        env={**os.environ, **variables},
        bufsize=0,
    )
    home.cleanup.enter_context(process)
    home.cleanup.callback(process.kill)
    return process
