"""Write traces that can be told whole from half-written, and remember which were acknowledged."""

import http.client
import json
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import cycle
from typing import Any

from ..harness import TRACES, Answer, Client, Program, wait_for

MCP_HEADERS = {"accept": "application/json, text/event-stream"}


def trace_for(mark: str, batch_size: int = 1) -> dict[str, Any]:
    """Return the one trace that has this mark. Those of a batch share it."""
    call = {"tool_name": "find_order", "input": {"order": mark}, "output": f"{mark} shipped. " * 40}
    start, end = "2026-01-05T10:00:00Z", "2026-01-05T10:00:01Z"
    return {
        "agent_name": "support",
        "input": f"Has order {mark} shipped?",
        "output": f"Yes, order {mark} has shipped.",
        "tool_calls": [call],
        "spans": [{"name": f"{mark}-{n}", "start_time": start, "end_time": end} for n in range(3)],
        "metadata": {"mark": mark, "batch_size": batch_size},
    }


def new_traces(count: int = 1) -> list[dict[str, Any]]:
    """Return a batch, which must be stored whole or not at all."""
    return [trace_for(f"m{secrets.token_hex(8)}", count)] * count


def new_lines(count: int = 1) -> str:
    """Return input for `iris ingest`."""
    return "".join(json.dumps(new_traces()[0]) + "\n" for _ in range(count))


def ids_printed(output: str | bytes) -> list[str]:
    """Return the traces that `iris ingest` acknowledged."""
    return [json.loads(line)["trace_id"] for line in output.splitlines()]


def ids_answered(answer: Answer) -> list[str]:
    """Return the traces that the API acknowledged for a batch."""
    return [one["trace_id"] for one in answer.json()["results"]] if answer.status == 201 else []


def tool_call(number: int, tool: str, arguments: Any) -> dict[str, Any]:
    """Return an MCP request."""
    parameters = {"name": tool, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": parameters}


def greet(server: Program) -> None:
    """Open the MCP session of a server on stdio."""
    client = {"name": "faults", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    tell(server, {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
    server.process.stdout.readline()
    tell(server, {"jsonrpc": "2.0", "method": "notifications/initialized"})


def tell(program: Program, message: Any) -> None:
    """Write one line of JSON to a program's stdin."""
    program.process.stdin.write(json.dumps(message).encode() + b"\n")


class Writers:
    """Clients that write without a pause, through every kind of door."""

    def __init__(self) -> None:
        self.acknowledged: list[str] = []
        self.refusals: list[Answer] = []
        self._stop = threading.Event()

    @contextmanager
    def writing(
        self, servers: Sequence[Program], ingests: Sequence[Program] = ()
    ) -> Iterator[None]:
        """Write during the block, with three API clients and an MCP client for each server."""
        jobs: list[Callable[[], None]] = [partial(self._ingest, ingest) for ingest in ingests]
        for server in servers:
            jobs += [partial(self._post, server.url)] * 3 + [partial(self._call, server.mcp_url)]
        self._stop.clear()
        with ThreadPoolExecutor(len(jobs)) as pool:
            running = [pool.submit(self._until_gone, job) for job in jobs]
            try:
                yield
            finally:
                self._stop.set()
        for job in running:
            job.result()

    def wait_for_more(self, count: int = 50) -> None:
        """Wait until this many more traces are acknowledged."""
        wanted = len(self.acknowledged) + count
        wait_for(lambda: len(self.acknowledged) >= wanted)

    @property
    def are_refusals_clear(self) -> bool:
        """Whether there were refusals, and each was a 503 that says when to try again."""
        kinds = {(answer.status, "retry-after" in answer.headers) for answer in self.refusals}
        return kinds == {(503, True)}

    def _until_gone(self, job: Callable[[], None]) -> None:
        with suppress(ConnectionError, http.client.HTTPException):
            job()

    def _post(self, url: str) -> None:
        sizes = cycle([1, 1, 5])
        with closing(Client(url)) as client:
            while not self._stop.is_set():
                answer = client.ask(TRACES, new_traces(next(sizes)))
                self.acknowledged += ids_answered(answer)
                if answer.status != 201:
                    self.refusals.append(answer)
                    self._stop.wait(0.05)

    def _call(self, url: str) -> None:
        with closing(Client(url)) as client:
            while not self._stop.is_set():
                answer = client.ask("/mcp", tool_call(1, "log_trace", *new_traces()), MCP_HEADERS)
                if stored := answer.json().get("result", {}).get("structuredContent"):
                    self.acknowledged.append(stored["trace_id"])
                elif b"IRIS_STORAGE_ERROR" in answer.body:
                    self._stop.wait(0.05)
                else:
                    self.refusals.append(answer)

    def _ingest(self, ingest: Program) -> None:
        while not self._stop.is_set():
            tell(ingest, *new_traces())
            if not (line := ingest.process.stdout.readline()).endswith(b"\n"):
                return
            self.acknowledged += ids_printed(line)
