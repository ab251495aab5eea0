"""One of two servers on PostgreSQL is stopped by SIGSTOP, again and again, while both write."""

import signal
import time
from collections.abc import Iterator

from ..harness import TRACES, Row, fresh_home, timed
from .audit import audit
from .postgres import postgres_server
from .writers import Writers, ids_answered, new_traces

PAUSES = 8
MOST_SECONDS = 10


def measure() -> Iterator[Row]:
    writers, waits, refused = Writers(), [], 0
    with postgres_server() as postgres, fresh_home() as home:
        home.variables["IRIS_DATABASE_URL"] = postgres.new_database()
        paused, going = home.serve(), home.serve()
        with writers.writing([paused]):
            for _ in range(PAUSES):
                writers.wait_for_more(20)
                paused.process.send_signal(signal.SIGSTOP)
                try:
                    until = time.monotonic() + 1
                    while time.monotonic() < until:
                        answer, seconds = timed(going.ask, TRACES, new_traces())
                        writers.acknowledged.extend(ids_answered(answer))
                        waits.append(seconds)
                        refused += answer.status != 201
                finally:
                    paused.process.send_signal(signal.SIGCONT)
        found = audit(home, writers.acknowledged)
    yield Row(
        f"One of two servers on PostgreSQL paused {PAUSES} times under four writers",
        f"{found}; the other refused {refused}, and its slowest write took {max(waits):.1f} s",
        found.is_clean and not refused and max(waits) < MOST_SECONDS,
    )
