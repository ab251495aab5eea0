"""The SQLite file is damaged, and then restored from a backup."""

import random
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from ..harness import TRACES, Row, fresh_home
from .audit import audit, is_refusal
from .writers import ids_answered, ids_printed, new_lines, new_traces

_PAGE = 4096
_NOISE = random.Random(0).randbytes


def _setting(column: str, change: Callable[[bytes], bytes], kind: str) -> Callable[[bytes], bytes]:
    """Return damage to each trace's body that leaves the pages around it sound."""

    def damage(file: bytes) -> bytes:
        with TemporaryDirectory() as folder:
            (copy := Path(folder, "copy")).write_bytes(file)
            with closing(sqlite3.connect(copy, isolation_level=None)) as database:
                database.create_function("change", 1, change)
                database.execute(
                    f"UPDATE trace_bodies SET {column} = CAST(change(packed) AS {kind})"
                )
            return copy.read_bytes()

    return damage


DAMAGES: dict[str, Callable[[bytes], bytes]] = {
    "Its header is overwritten": lambda file: _NOISE(100) + file[100:],
    "Its second half is cut off": lambda file: file[: len(file) // 2],
    "Its last nine tenths are noise": lambda file: (
        file[: (kept := len(file) // 10 // _PAGE * _PAGE)] + _NOISE(len(file) - kept)
    ),
    "A byte of each compressed trace changes": _setting(
        "packed", lambda body: body[:40] + bytes([body[40] ^ 0xFF]) + body[41:], "BLOB"
    ),
    "Stored text is no longer UTF-8": _setting("body", lambda _: b"Has order \xff", "TEXT"),
}


def _damaged(what: str, damage: Callable[[bytes], bytes]) -> Row:
    with fresh_home() as home:
        earlier = ids_printed(home.run("ingest", stdin=new_lines(300)).stdout)
        home.run("backup", backup := str(home.scratch / "backup"))
        home.database.write_bytes(damaged := damage(home.database.read_bytes()))
        server = home.serve()
        answers = [server.ask(path) for path in (TRACES, f"{TRACES}/{earlier[-1]}")]
        checks = {
            "the API names the cause": all(
                a.status == 503 and b"damaged" in a.body for a in answers
            ),
            "`export` names the cause": is_refusal(home.run("export", "traces"), "damaged"),
            "no stored text is quoted": not any(b"order" in answer.body for answer in answers),
            "the file is untouched": home.database.read_bytes() == damaged,
        }
        server.ask(TRACES, new_traces())  # If this is taken, its log must not spoil the backup.
        server.stop()
        checks["`doctor` finds it"] = home.run("doctor").returncode == 1
        home.run("restore", backup)
        server = home.serve()
        later = ids_answered(server.ask(TRACES, new_traces()))
        checks["it writes to the restored backup"] = bool(later)
        server.stop()
        found = audit(home, earlier + later)
    is_exact = found.is_clean and found.stored == found.acknowledged
    return Row.of_checks(what, found, is_exact, checks)


def measure() -> Iterator[Row]:
    yield from (_damaged(what, damage) for what, damage in DAMAGES.items())
