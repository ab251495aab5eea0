"""More requests than a server can take, and SIGTERM while they wait.

Another process holds the database's write lock, so that nothing is answered too early.
"""

import json
import select
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..harness import HEALTH, TRACES, Client, Home, Row, fresh_home, timed, wait_for
from .audit import audit
from .writers import greet, ids_answered, new_lines, new_traces, tell, tool_call

REQUESTS = 600
PLACES = 256


@contextmanager
def _stalled(home: Home) -> Iterator[None]:
    with closing(sqlite3.connect(home.database)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


def _answered(clients: list[Client]) -> int:
    return len(select.select([client.sock for client in clients], [], [], 0)[0])


def _over_http(home: Home) -> Row:
    server = home.serve()
    clients = [home.cleanup.enter_context(closing(Client(server.url))) for _ in range(REQUESTS)]
    with _stalled(home):
        for client in clients:
            client.send_only(TRACES, new_traces())
        wait_for(lambda: _answered(clients) >= REQUESTS - PLACES)
        health, seconds = timed(server.ask, HEALTH)
        server.process.terminate()
        time.sleep(1)
    answers = [client.answer() for client in clients]
    kinds = Counter((answer.status, "retry-after" in answer.headers) for answer in answers)
    code = server.process.wait()
    found = audit(home, [one for answer in answers for one in ids_answered(answer)])
    return Row(
        f"{REQUESTS} requests at once to a stalled database, then SIGTERM",
        f"{kinds[503, True]} got 503 with `Retry-After`; health answered in "
        f"{seconds * 1000:.0f} ms; {found}; exit {code}",
        kinds == {(201, False): PLACES, (503, True): REQUESTS - PLACES}
        and (health.status, code, found.stored) == (200, 0, PLACES)
        and found.is_clean,
    )


def _over_stdio(home: Home) -> Row:
    home.run("ingest", stdin=new_lines())
    server, calls = home.start("serve"), PLACES - 1
    greet(server)
    with _stalled(home):
        for number in range(calls):
            tell(server, tool_call(number + 1, "log_trace", *new_traces()))
        tell(server, {"jsonrpc": "2.0", "id": "last", "method": "ping"})
        server.process.stdout.readline()  # The ping's answer: all before it were accepted.
        server.process.terminate()
        time.sleep(1)
    replies = [json.loads(line)["result"] for line in server.process.stdout.read().splitlines()]
    code = server.process.wait()
    found = audit(home, [reply["structuredContent"]["trace_id"] for reply in replies])
    return Row(
        f"SIGTERM while {calls} MCP calls wait on stdio",
        f"{found}; exit {code}",
        found.is_clean and (found.acknowledged, code) == (calls, 0),
    )


def measure() -> Iterator[Row]:
    for fault in (_over_http, _over_stdio):
        with fresh_home() as home:
            yield fault(home)
