"""One server's memory over 100,000 requests, none of which is like an earlier one."""

import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from tests.support.formats import TRACE_ID, genai_spans, lines, otlp

from ..harness import HEALTH, TRACES, Client, Program, Row, fresh_home
from .writers import MCP_HEADERS, new_traces, tool_call

REQUESTS = 100_000
READINGS = 10
CLIENTS = 4
FLAT = 1.1
"""How much the second half may add. Caches, SQLite's among them, fill in the first."""

_SPANS = lines(otlp(*genai_spans()))


def _ten_requests(api: Client, mcp: Client) -> bool:
    (trace,), word = new_traces(), secrets.token_hex(16)
    stored = api.ask(TRACES, trace | {"session_id": word, "run": word[:2]})
    rule = {"name": word, "type": "regex_no_match", "config": {"pattern": word}}
    call = tool_call(1, "evaluate_output", {"output": trace["output"], "custom_rules": [rule]})
    answers = [
        stored,
        mcp.ask("/mcp", call, MCP_HEADERS),
        api.ask("/v1/traces", _SPANS.replace(TRACE_ID, word).encode()),
        api.ask(f"{TRACES}/{stored.json()['trace_id']}"),
        api.ask(f"{TRACES}?q={word}"),
        api.ask(HEALTH),
        api.ask(TRACES, {word: 1}),
        api.ask(TRACES, word.encode(), {"content-encoding": "gzip"}),
        api.ask(f"{TRACES}/{word}"),
        api.ask(HEALTH, headers={"host": f"{word}.example"}),
    ]
    statuses = [answer.status for answer in answers]
    return statuses == [201, *[200] * 5, 400, 400, 404, 403] and b'"verdict' in answers[1].body


def _surprises(server: Program, requests: int) -> int:
    with closing(Client(server.url)) as api, closing(Client(server.mcp_url)) as mcp:
        return sum(not _ten_requests(api, mcp) for _ in range(requests // 10))


def measure() -> Iterator[Row]:
    readings, surprises = [], 0
    with fresh_home() as home, ThreadPoolExecutor(CLIENTS) as pool:
        server, shares = home.serve(), [REQUESTS // READINGS // CLIENTS] * CLIENTS
        for _ in range(READINGS):
            surprises += sum(pool.map(partial(_surprises, server), shares))
            readings.append(server.megabytes())
    yield Row(
        f"{REQUESTS:,} requests: 30% judged writes, 30% reads, 40% refusals",
        f"MB after each tenth: {', '.join(f'{size:.0f}' for size in readings)}; "
        f"{surprises} unexpected answers",
        readings[-1] <= readings[READINGS // 2 - 1] * FLAT and not surprises,
    )
