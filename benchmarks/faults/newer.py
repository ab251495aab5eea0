"""A later release migrates the database, while a server of this one is running."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import iris_server
from iris_server.store.schema import REVISIONS

from ..harness import HEALTH, TRACES, Home, Row, fresh_home
from .audit import audit, is_refusal
from .writers import ids_answered, ids_printed, new_lines, new_traces

_MIGRATION = f"""
from alembic import op

revision, down_revision = "9999", {REVISIONS[-1]!r}


def upgrade():
    op.execute("CREATE TABLE moved AS SELECT * FROM trace_bodies")
    op.execute("DELETE FROM trace_bodies")
    op.execute("INSERT INTO trace_bodies SELECT * FROM moved")
    op.execute("DROP TABLE moved")
    op.execute("ALTER TABLE traces ADD COLUMN added TEXT")
"""


@contextmanager
def later_release(home: Home) -> Iterator[None]:
    """Run a copy of Iris with one more migration, which takes out every trace and puts it back."""
    copy = home.scratch / "later" / "iris_server"
    if not copy.exists():
        shutil.copytree(Path(iris_server.__file__).parent, copy)
        (copy / "store/migrations/versions/later.py").write_text(_MIGRATION)
        with (copy / "store/schema.py").open("a") as schema:
            schema.write('REVISIONS += ("9999",)\n')
    home.variables["PYTHONPATH"] = str(copy.parent)
    try:
        yield
    finally:
        del home.variables["PYTHONPATH"]


def _copy(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def measure() -> Iterator[Row]:
    with fresh_home() as home:
        earlier = ids_printed(home.run("ingest", stdin=new_lines(100)).stdout)
        _copy(home.database, backup := home.scratch / "backup.sqlite3")
        server = home.serve()
        with later_release(home):
            newer = ids_printed(home.run("ingest", stdin=new_lines()).stdout)
        answers = [server.ask(TRACES), server.ask(TRACES, new_traces())]
        checks = {
            "the API names the cause": all(b"newer Iris" in answer.body for answer in answers),
            "`ingest` names the cause": is_refusal(
                home.run("ingest", stdin=new_lines()), "newer Iris"
            ),
            "health is 503": server.ask(HEALTH).status == 503,
        }
        with later_release(home):
            found = audit(home, earlier + newer)
        _copy(backup, home.database)
        checks["it writes to the restored backup"] = bool(
            ids_answered(server.ask(TRACES, new_traces()))
        )
    yield Row.of_checks("A newer Iris migrates the database", found, found.is_clean, checks)
