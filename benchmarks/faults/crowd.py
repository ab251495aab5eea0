"""Eight processes start on one fresh home, and write together."""

import json
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from tests.support.formats import claude_line, lines

from ..harness import TRACES, Home, Row, fresh_home
from .audit import audit
from .postgres import postgres_server
from .writers import greet, ids_answered, ids_printed, new_lines, new_traces, tell, tool_call

ROUNDS = 5
WRITES = 100

Outcome = tuple[list[str], bool]
"""The traces that a process acknowledged, and whether it ended without any complaint."""


def _server(home: Home) -> Outcome:
    server = home.serve()
    ids = [one for _ in range(WRITES) for one in ids_answered(server.ask(TRACES, new_traces()))]
    return ids, server.stop() == 0 and "ERROR" not in server.log


def _stdio_server(home: Home) -> Outcome:
    server = home.start("serve")
    greet(server)
    ids = []
    for number in range(1, WRITES + 1):
        tell(server, tool_call(number, "log_trace", *new_traces()))
        if stored := json.loads(server.process.stdout.readline())["result"].get(
            "structuredContent"
        ):
            ids.append(stored["trace_id"])
    return ids, server.stop() == 0 and "ERROR" not in server.log


def _ingest(home: Home) -> Outcome:
    ended = home.run("ingest", stdin=new_lines(WRITES))
    return ids_printed(ended.stdout), ended.returncode == 0


def _hook(home: Home) -> Outcome:
    turn = str(uuid.uuid4())
    asked = claude_line(turn, "user", "Say hello.")
    answered = claude_line("a", "assistant", [{"type": "text", "text": "Hello."}])
    (transcript := home.scratch / f"{turn}.jsonl").write_text(lines(asked, answered))
    ended = home.run("hook", stdin=json.dumps({"transcript_path": str(transcript)}))
    return [], (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")


CROWD = [_server, _stdio_server, _ingest, _hook] * 2
EXPECTED = sum(1 if member is _hook else WRITES for member in CROWD)


def _rounds(name: str, variables: Callable[[], dict[str, str]]) -> Row:
    exact = 0
    errors: list[str] = []
    for _ in range(ROUNDS):
        with fresh_home() as home, ThreadPoolExecutor(len(CROWD)) as pool:
            home.variables |= variables()
            outcomes = [job.result() for job in [pool.submit(member, home) for member in CROWD]]
            found = audit(home, [one for ids, _ in outcomes for one in ids])
        errors += [m.__name__[1:] for m, (_, ok) in zip(CROWD, outcomes, strict=True) if not ok]
        exact += found.is_clean and found.stored == EXPECTED
    return Row(
        f"Two each of HTTP servers, stdio servers, `ingest` and hooks on {name}",
        f"errors: {', '.join(errors) or 'none'}; "
        f"exactly {EXPECTED} traces in {exact} of {ROUNDS} rounds",
        not errors and exact == ROUNDS,
    )


def measure() -> Iterator[Row]:
    yield _rounds("a fresh home", dict)
    with postgres_server() as postgres:
        yield _rounds(
            "an empty PostgreSQL database", lambda: {"IRIS_DATABASE_URL": postgres.new_database()}
        )
