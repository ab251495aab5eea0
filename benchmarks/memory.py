"""The memory of `iris check` on a file, and on one ten times as long."""

import sys
from collections.abc import Iterator

from .harness import IRIS, Home, Row, UnavailableError, fresh_home
from .traffic import write_runs

_FEW, _MANY = 10_000, 100_000
_MOST_RATIO = 1.2
# A process is charged its parent's memory too, so a small one starts the command.
_LARGEST_PROCESS = """
import resource, subprocess, sys
assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode == 1
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure() -> Iterator[Row]:
    if sys.platform != "linux":
        raise UnavailableError("needs Linux")
    with fresh_home() as home:
        few, many = _megabytes(home, _FEW), _megabytes(home, _MANY)
    yield Row(
        f"Memory of `iris check`, from {_FEW:,} to {_MANY:,} traces: at most {_MOST_RATIO}×",
        f"{many / few:.2f}×: {many:.0f} MB against {few:.0f} MB in the largest process",
        many / few <= _MOST_RATIO,
    )


def _megabytes(home: Home, traces: int) -> float:
    watched = (sys.executable, "-c", _LARGEST_PROCESS, *IRIS)
    done = home.run("check", write_runs(home.scratch, traces), "--jobs", 2, program=watched)
    done.check_returncode()
    return int(done.stdout) / 1024
