"""PostgreSQL is restarted, cleanly and as in a crash, while two servers write to it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from tests.support.postgres import PostgresServer, postgres_programs

from ..harness import HEALTH, Row, UnavailableError, fresh_home, timed, wait_for
from .audit import audit, is_refusal
from .writers import Writers, new_lines

MODES = ("fast", "immediate") * 3


@contextmanager
def postgres_server() -> Iterator[PostgresServer]:
    """Yield a running server of our own."""
    if not (programs := postgres_programs()):
        raise UnavailableError("PostgreSQL is not installed")
    server = PostgresServer(programs)
    server.start()
    try:
        yield server
    finally:
        server.remove()


def measure() -> Iterator[Row]:
    writers, waits, is_clear = Writers(), [], True
    with postgres_server() as postgres, fresh_home() as home:
        home.variables["IRIS_DATABASE_URL"] = postgres.new_database()
        servers = [home.serve(), home.serve()]
        with writers.writing(servers):
            for mode in MODES:
                writers.wait_for_more(100)
                postgres.stop(mode)
                is_clear &= is_refusal(home.run("ingest", stdin=new_lines()), "cannot be reached")
                is_clear &= all(server.ask(HEALTH).status == 503 for server in servers)
                postgres.start()
                waits.append(timed(writers.wait_for_more, 1)[1])
                wait_for(lambda: all(server.ask(HEALTH).status == 200 for server in servers))
                time.sleep(0.5)
        is_clear &= writers.are_refusals_clear and all("Traceback" not in s.log for s in servers)
        found = audit(home, writers.acknowledged)
    yield Row(
        f"PostgreSQL restarted {len(MODES)} times under eight writers, half of them as a crash",
        f"{found}; {len(writers.refusals):,} refused; writing again within {max(waits):.1f} s",
        found.is_clean and is_clear,
    )
