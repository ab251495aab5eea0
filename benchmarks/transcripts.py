"""`iris ingest` on one long Claude Code session."""

import json
import sys
import sysconfig
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from pathlib import Path
from uuid import UUID

from .harness import IRIS, Row, UnavailableError, fresh_home

_SHORT, _LONG = 20, 200
_USAGE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""
_READS_A_TURN = 8
_READ_LENGTH = 12_000


def measure() -> Iterator[Row]:
    if sys.platform != "linux":
        raise UnavailableError("needs Linux")
    (seconds, memory), (more_seconds, more_memory) = map(_ingested, (_SHORT, _LONG))
    yield Row(
        f"`iris ingest` of a {_SHORT} MB transcript: under 300 MB",
        f"{memory:.0f} MB, and {seconds:.0f} s of CPU",
        memory < 300,
    )
    yield Row(
        f"The same for {_LONG} MB: at most 12× the time and 1.5× the memory",
        f"{more_seconds / seconds:.1f}× and {more_memory / memory:.2f}×",
        more_seconds <= 12 * seconds and more_memory <= 1.5 * memory,
    )


def _ingested(megabytes: int) -> list[float]:
    with fresh_home() as home:
        file = write_transcript(home.scratch / "session.jsonl", megabytes)
        done = home.run("ingest", file, program=(sys.executable, "-c", _USAGE, *IRIS))
    done.check_returncode()
    return list(map(float, done.stdout.split()))


def write_transcript(path: Path, megabytes: int) -> Path:
    """Write a session in which each turn reads some of Python's own source files."""
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    files = cycle((s.name, s.read_text(encoding="utf-8")[:_READ_LENGTH]) for s in sources)
    numbers, start = count(1), datetime(2026, 6, 1, tzinfo=UTC)
    with path.open("w", encoding="utf-8") as out:

        def write(role: str, content: object) -> None:
            n = next(numbers)
            message = {
                "id": f"m{n}",
                "model": "claude-sonnet-4-5",
                "role": role,
                "content": content,
            }
            line = {"type": role, "sessionId": "long", "uuid": str(UUID(int=n)), "message": message}
            print(json.dumps(line | {"timestamp": str(start + timedelta(seconds=n))}), file=out)

        while out.tell() < megabytes * 1_000_000:
            write("user", "Read the next modules, and say which is the longest.")
            for _ in range(_READS_A_TURN):
                (name, text), call_id = next(files), f"t{next(numbers)}"
                arguments = {"file_path": f"/repo/{name}"}
                write(
                    "assistant",
                    [{"type": "tool_use", "id": call_id, "name": "Read", "input": arguments}],
                )
                result = f"{text}\n# read as {call_id}"
                write("user", [{"type": "tool_result", "tool_use_id": call_id, "content": result}])
            write("assistant", f"The longest is `{name}`, which I read last.")
    return path
