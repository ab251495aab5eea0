"""What storing costs: a trace in many requests, PostgreSQL against SQLite, and bytes on disk."""

import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from .comparing import in_turns
from .harness import TRACES, Client, Program, Row, UnavailableError, fresh_home, timed
from .traffic import runs

_REQUESTS = 500
_RUNS = 1200
_ROUNDS = 5
_SENDERS = 8


def measure() -> Iterator[Row]:
    yield _pieces()
    traces = list(runs(_RUNS))
    url = os.environ.get("BENCHMARK_DATABASE_URL")
    with fresh_home() as home, fresh_home() as other:
        servers = [home.serve()]
        if url:
            other.variables["IRIS_DATABASE_URL"] = url
            servers.append(other.serve())
        rates = in_turns(_ROUNDS, *(partial(next, _rates(s, traces)) for s in servers))
        servers[0].stop()
        size = sum(f.stat().st_size for f in home.path.glob(f"{home.database.name}*")) / _RUNS
    sent = len(json.dumps(traces)) / _RUNS
    yield Row(
        "A judged trace on disk: at most 5.5 KB",
        f"{size / 1000:.1f} KB for {sent / 1000:.1f} KB sent",
        size <= 5500,
    )
    if not url:
        raise UnavailableError("set BENCHMARK_DATABASE_URL to an empty PostgreSQL database")
    rate, shared = rates
    yield Row(
        f"Judged ingest from {_SENDERS} senders on PostgreSQL: at least 0.7× SQLite",
        f"{shared / rate:.2f}×: {shared:.0f} against {rate:.0f} traces a second",
        shared / rate >= 0.7,
    )


def _pieces() -> Row:
    apart = [[_span(n, 2, 1), _span(n, 1, None)] for n in range(1, _REQUESTS + 1)]
    spans = [*(_span(1, n, 1) for n in range(2, 2 * _REQUESTS + 1)), _span(1, 1, None)]
    unrelated, _ = _cpu_of(apart)
    together, evaluations = _cpu_of([spans[n : n + 2] for n in range(0, len(spans), 2)])
    return Row(
        f"One trace of {len(spans):,} spans in {_REQUESTS} requests: at most 2× the CPU of "
        f"{_REQUESTS} unrelated requests, and a handful of evaluations",
        f"{together / unrelated:.1f}×: {together:.1f} s against {unrelated:.1f} s; "
        f"evaluations: {evaluations}",
        together / unrelated <= 2 and 0 < evaluations <= 10,
    )


def _span(trace: int, number: int, parent: int | None) -> dict[str, Any]:
    said = {"iris.input": "Where is my order?", "iris.output": "It has shipped."}
    call = {
        "gen_ai.tool.name": "find_order",
        "gen_ai.tool.call.arguments": json.dumps({"page": number}),
        "gen_ai.tool.call.result": f"Page {number}: the order has shipped.",
    }
    start = (1_780_000_000 + number) * 10**9
    return {
        "traceId": f"{trace:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "step",
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + 10**8),
        "attributes": [
            {"key": key, "value": {"stringValue": value}}
            for key, value in (call if parent else said).items()
        ],
    }


def _cpu_of(requests: Sequence[list[dict[str, Any]]]) -> tuple[float, int]:
    """Return the server's seconds of CPU, and how many evaluations the newest trace has."""
    with fresh_home() as home:
        server = home.serve()
        server.ask(
            TRACES, {"agent_name": "warm", "output": "Hello.", "timestamp": "2020-01-01T00:00:00Z"}
        )
        before = _cpu_seconds(server)
        with closing(Client(server.url)) as client:
            for spans in requests:
                body = {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}
                [entry] = client.ask("/v1/traces", body).json()["iris-eval"]["stored"]
        used = _cpu_seconds(server) - before
        return used, len(server.ask(f"{TRACES}/{entry['trace_id']}").json()["evals"])


def _cpu_seconds(server: Program) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _rates(server: Program, traces: list[Any]) -> Iterator[float]:
    """Store the traces in a round to warm up and `_ROUNDS` more. Yield how many went a second."""

    def send(own: list[Any]) -> None:
        with closing(Client(server.url)) as client:
            for trace in own:
                if (answer := client.ask(TRACES, trace)).status != 201:
                    raise RuntimeError(f"a trace was refused: {answer.body!r}")

    length = len(traces) // (1 + _ROUNDS)
    for start in range(0, len(traces), length):
        shares = [traces[start + n : start + length : _SENDERS] for n in range(_SENDERS)]
        with ThreadPoolExecutor(_SENDERS) as pool:
            _, seconds = timed(lambda each: list(pool.map(send, each)), shares)
        yield length / seconds
