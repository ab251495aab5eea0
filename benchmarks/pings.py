"""Health checks and MCP pings, while the server judges a trace at the size limit."""

import json
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from .comparing import ms
from .harness import HEALTH, TRACES, Row, fresh_home, timed
from .lines import McpSession
from .traffic import answers

_LONGEST_WAIT = 1.0
_PAGES = 160


def measure() -> Iterator[Row]:
    calls = [
        {"name": "read_page", "arguments": {"page": page}, "result": answers(100_000, page)}
        for page in range(_PAGES)
    ]
    run = {"agent_name": "reader", "input": "Read it all.", "output": answers(1000)}
    body = json.dumps({**run, "tool_calls": calls}).encode()
    with fresh_home() as home, ThreadPoolExecutor() as sender:
        server = home.start("serve", "--dashboard", "--dashboard-port", 0)
        session = McpSession(server.process)
        probes = {"health": lambda: server.ask(HEALTH), "MCP ping": lambda: session.request("ping")}
        waits: dict[str, list[float]] = {name: [] for name in probes}
        server.ask(HEALTH)
        posting = sender.submit(timed, server.ask, TRACES, body)
        while not posting.done():
            for name, probe in probes.items():
                waits[name].append(timed(probe)[1])
            time.sleep(0.05)
        answer, seconds = posting.result()
    said = [f"{n} median {ms(statistics.median(s))}, worst {ms(max(s))}" for n, s in waits.items()]
    yield Row.of_checks(
        f"Answers within {_LONGEST_WAIT:g} s while a {len(body) / 2**20:.1f} MiB trace is judged",
        "; ".join(said),
        max(map(max, waits.values())) <= _LONGEST_WAIT,
        {f"judged in {ms(seconds)}": "evaluation" in answer.json()},
    )
