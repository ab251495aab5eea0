"""The home's disk fills up: a small tmpfs, in a mount namespace that needs no privileges."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..harness import TRACES, Home, Row, fresh_home, wait_for, working
from .audit import audit, is_refusal
from .writers import Writers, ids_answered, ids_printed, new_lines, new_traces

RULES = "/api/v1/rules/custom"
_MOUNT = 'mount -t tmpfs -o size=64m tmpfs "$0" && exec "$@"'


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as disk:
        inside = working("unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, disk)
        rows = subprocess.check_output([*inside, sys.executable, "-m", __name__, disk])
    yield from (Row(*row) for row in json.loads(rows))


def rule(name: str) -> dict[str, object]:
    """Return a rule to deploy."""
    return {"name": name, "definition": {"type": "max_length", "config": {"max_length": 999}}}


def _fill(ballast: Path, spare: int = 0) -> None:
    with suppress(OSError), ballast.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**20))
    with ballast.open("ab") as file:
        file.truncate(file.tell() - spare)


def _while_serving(home: Home, ballast: Path) -> Row:
    server, writers = home.serve(), Writers()
    server.ask(RULES, rule("kept"))
    _fill(ballast, spare=4 * 2**20)
    with writers.writing([server]):
        wait_for(lambda: len(writers.refusals) >= 50)
    _fill(ballast)
    ingest = home.run("ingest", stdin=new_lines(500))
    checks = {
        "the API names the cause": writers.are_refusals_clear
        and all(b"disk" in answer.body for answer in writers.refusals),
        "`ingest` names the cause": is_refusal(ingest, "disk"),
        "a deploy names the cause": b"No space left" in server.ask(RULES, rule("refused")).body,
        "reads go on": server.ask(TRACES).status == 200,
    }
    ballast.unlink()
    later = ids_answered(server.ask(TRACES, new_traces()))
    checks["it writes again"] = bool(later)
    checks["rules are kept"] = [r["name"] for r in server.ask(RULES).json()["rules"]] == ["kept"]
    server.stop()
    found = audit(home, [*writers.acknowledged, *ids_printed(ingest.stdout), *later])
    return Row.of_checks("The disk fills under four writers", found, found.is_clean, checks)


def _from_the_start(home: Home, ballast: Path) -> Row:
    _fill(ballast)
    checks = {"`ingest` names the cause": is_refusal(home.run("ingest", stdin=new_lines()), "disk")}
    server = home.serve()
    checks["the API names the cause"] = b"disk" in server.ask(TRACES, new_traces()).body
    ballast.unlink()
    later = ids_answered(server.ask(TRACES, new_traces()))
    checks["it writes again"] = bool(later)
    server.stop()
    found = audit(home, later)
    return Row.of_checks("The disk is full at the first start", found, found.is_clean, checks)


def _rows(disk: Path) -> Iterator[Row]:
    for fault in (_while_serving, _from_the_start):
        with fresh_home() as home:
            home.path = disk / fault.__name__
            yield fault(home, disk / "ballast")


if __name__ == "__main__":
    print(json.dumps(list(_rows(Path(sys.argv[1])))))
