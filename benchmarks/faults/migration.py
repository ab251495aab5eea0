"""`kill -9` between the statements of a migration: the first one, and a later release's."""

import signal
import sys
from collections.abc import Iterator
from itertools import count

from ..harness import Home, Row, fresh_home
from .audit import audit
from .newer import later_release
from .postgres import postgres_server
from .writers import ids_printed, new_lines

# A migration is over too soon to be hit from outside, so the process kills itself.
_DOOMED = """
import os, signal, sys
from sqlalchemy import Engine, event
from iris_core.cli import main

left = int(sys.argv.pop(1))

@event.listens_for(Engine, "after_cursor_execute")
def count_down(connection, cursor, statement, *_):
    global left
    if statement.split()[0] in ("CREATE", "ALTER", "DROP", "INSERT", "UPDATE", "DELETE"):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)

main()
"""


def _kills(home: Home, every: int) -> int:
    """Kill ever later, until the migration gets through. `export` itself writes nothing."""
    for kills in count():
        doomed = (sys.executable, "-c", _DOOMED, str(1 + kills * every))
        if (ended := home.run("export", "traces", program=doomed)).returncode != -signal.SIGKILL:
            ended.check_returncode()
            break
    return kills


def _interrupted(name: str, variables: dict[str, str]) -> Row:
    with fresh_home() as home:
        home.variables |= variables
        first = _kills(home, every=5)
        ids = ids_printed(home.run("ingest", stdin=new_lines(1000)).stdout)
        with later_release(home):
            later = _kills(home, every=1)
            found = audit(home, ids)
    return Row(
        f"`kill -9` in mid-migration, on {name}",
        f"{first} kills in the first migration, {later} in one that rewrites every trace; {found}",
        found.is_clean and first > 0 and later > 0,
    )


def measure() -> Iterator[Row]:
    yield _interrupted("SQLite", {})
    with postgres_server() as postgres:
        yield _interrupted("PostgreSQL", {"IRIS_DATABASE_URL": postgres.new_database()})
