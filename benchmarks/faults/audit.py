"""Hold what a home has stored against what was acknowledged."""

import json
import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection
from contextlib import closing
from subprocess import CompletedProcess
from typing import Any, NamedTuple

from ..harness import TRACES, Home
from .writers import trace_for


class Audit(NamedTuple):
    """Counts of traces, and whether the totals, the search index and the file agree with them."""

    acknowledged: int
    stored: int
    lost: int
    half_written: int
    is_consistent: bool

    @property
    def is_clean(self) -> bool:
        return self.acknowledged > 0 and self.lost == self.half_written == 0 and self.is_consistent

    def __str__(self) -> str:
        counts = f"{self.acknowledged:,} acknowledged, {self.lost} lost"
        flaw = "" if self.is_consistent else ", INCONSISTENT"
        return f"{counts}, {self.half_written} half-written{flaw}"


def audit(home: Home, acknowledged: Collection[str]) -> Audit:
    """Read every trace and evaluation back with `iris export`, and count them through the API."""
    traces = _exported(home, "traces")
    judged = {evaluation["trace_id"] for evaluation in _exported(home, "evaluations")}
    ids = {trace["trace_id"] for trace in traces}
    marked = [trace for trace in traces if "mark" in trace.get("metadata", {})]
    batches = Counter(trace["metadata"]["mark"] for trace in marked)
    broken = {trace["trace_id"] for trace in marked if not _is_whole(trace, batches)}
    server = home.serve()
    is_consistent = server.ask(TRACES).json()["total"] == len(traces) and all(
        server.ask(f"{TRACES}?q={mark}").json()["total"] == batches[mark]
        for mark in list(batches)[:: len(batches) // 100 + 1]
    )
    server.stop()
    is_consistent &= "IRIS_DATABASE_URL" in home.variables or is_intact(home)
    lost = set(acknowledged) - ids
    return Audit(len(acknowledged), len(ids), len(lost), len(broken | ids ^ judged), is_consistent)


def is_intact(home: Home) -> bool:
    """Run SQLite's checks on a copy, so that recovering the log is left to Iris."""
    copy = home.scratch / "copy"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(home.path, copy)
    with closing(sqlite3.connect(copy / home.database.name)) as database:
        try:
            database.execute("INSERT INTO search (search) VALUES ('integrity-check')")
            return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        except sqlite3.DatabaseError:
            return False


def is_refusal(ended: CompletedProcess[str], cause: str) -> bool:
    """Whether a command exited 2 and named the cause, with no traceback."""
    return ended.returncode == 2 and cause in ended.stderr and "Traceback" not in ended.stderr


def _exported(home: Home, what: str) -> list[dict[str, Any]]:
    ended = home.run("export", what)
    ended.check_returncode()
    return [json.loads(line) for line in ended.stdout.splitlines()]


def _is_whole(trace: dict[str, Any], batches: Counter[str]) -> bool:
    mark = trace["metadata"]["mark"]
    return _holds(trace, trace_for(mark, batches[mark]))


def _holds(stored: Any, sent: Any) -> bool:
    """Whether all that was sent is there. Iris adds fields, such as ids."""
    if isinstance(sent, dict):
        return isinstance(stored, dict) and all(_holds(stored.get(k), v) for k, v in sent.items())
    if isinstance(sent, list):
        return len(stored or ()) == len(sent) and all(map(_holds, stored, sent))
    return bool(stored == sent)
