"""`iris check` on a large file, with one process and with two."""

from collections.abc import Iterator

from .comparing import ms
from .harness import Row, fresh_home, timed
from .traffic import write_runs

_TRACES = 10_000
_LEAST_RATIO = 1.6


def measure() -> Iterator[Row]:
    with fresh_home() as home:
        file = write_runs(home.scratch, _TRACES)
        (alone, slow), (shared, fast) = (
            timed(home.run, "check", file, "--jobs", n) for n in (1, 2)
        )
    yield Row.of_checks(
        f"`iris check --jobs 2` on {_TRACES:,} traces: at least {_LEAST_RATIO}× as fast as one job",
        f"{slow / fast:.2f}×: {ms(fast)} against {ms(slow)}",
        slow / fast >= _LEAST_RATIO,
        {"same report": alone.returncode == 1 and alone.stdout == shared.stdout},
    )
