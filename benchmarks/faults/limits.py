"""Each limit is exceeded at each door, with 1 GB of memory. The refusal must name the limit."""

import gzip
import json
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

from ..harness import HEALTH, TRACES, Client, Home, Program, Row, fresh_home, timed, working
from .writers import MCP_HEADERS, greet, new_traces, tool_call

SECONDS = 1
LIMIT = 16 * 2**20
GZIP = {"content-encoding": "gzip"}

Cases = Mapping[str, tuple[str, Callable[[], bytes]]]
"""By name, the setting that must be named, and what gets the refusal."""


def _trace(field: bytes, piece: bytes, end: bytes, size: int = LIMIT - 200) -> bytes:
    return b'{"agent_name":"a",' + field + piece * (size // len(piece)) + end + b"}"


def _bomb(start: bytes) -> bytes:
    return gzip.compress(start) + gzip.compress(b"a" * 10**7) * 1000


def _nested(levels: int) -> bytes:
    return b'{"agent_name":"a","metadata":{"a":' + b"[" * levels + b"]" * levels + b"}}"


def _repeated(field: str, item: object, times: int) -> bytes:
    return json.dumps({"agent_name": "a", field: [item] * times}, separators=(",", ":")).encode()


TOO_MUCH = {
    "17 MiB": ("traceBytes", _trace(b'"output":"', b"a", b'"', LIMIT + 2**20)),
    "101 levels": ("nesting", _nested(100)),
    "a million levels": ("nesting", _nested(10**6)),
    "10,001 steps": ("steps", _repeated("tool_calls", {"tool_name": "t"}, 10_001)),
    "900,000 steps": ("steps", _repeated("tool_calls", {"tool_name": "t"}, 900_000)),
    "a million spans": ("steps", _repeated("spans", {"name": "s"}, 10**6)),
    "5 million empty steps": ("limits.", _repeated("tool_calls", {}, 5 * 10**6)),
}
BOMB = _bomb(b'{"agent_name":"a","output":"')
MOST_OBJECTS = _trace(b'"evaluate":false,"metadata":{"a":[', b'{"a":"bcdefghi"},', b"{}]}")


def _as_call(trace: bytes) -> bytes:
    return json.dumps(tool_call(1, "log_trace", "?")).encode().replace(b'"?"', trace)


def _cases(send: Callable[[bytes], bytes]) -> Cases:
    return {name: (setting, partial(send, body)) for name, (setting, body) in TOO_MUCH.items()}


def _cpu_of(server: Program) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")  # utime and stime


def _cpu_of_ended_commands() -> float:
    return os.times().children_user + os.times().children_system


def _cost(refused: Callable[[], bytes], cpu: Callable[[], float]) -> tuple[float, bytes]:
    """Return Iris's CPU time, the better of two. The clock would count other programs' work."""
    costs = []
    for _ in range(2):
        before, refusal = cpu(), refused()
        costs.append((cpu() - before, refusal))
    return min(costs)


def _row(door: str, cases: Cases, cpu: Callable[[], float], start_up: float = 0) -> Row:
    seconds, unnamed = {}, []
    for name, (setting, refused) in cases.items():
        taken, refusal = _cost(refused, cpu)
        seconds[name] = taken - start_up
        unnamed += [] if setting.encode() in refusal else [f"; NOT NAMED: {name}"]
    slowest = max(seconds, key=seconds.__getitem__)
    figure = f"slowest refusal {seconds[slowest]:.2f} s of CPU ({slowest}){''.join(unnamed)}"
    return Row(f"{len(cases)} excesses {door}", figure, seconds[slowest] < SECONDS and not unnamed)


def _over_http(server: Program) -> Iterator[Row]:
    def post(body: bytes, headers: Mapping[str, str] = {}, path: str = TRACES) -> bytes:
        return server.ask(path, body, headers).body

    def call(body: bytes, headers: Mapping[str, str] = {}) -> bytes:
        with closing(Client(server.mcp_url)) as client:
            return client.ask("/mcp", body, {**MCP_HEADERS, **headers}).body

    spans = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [{}] * 10**6}]}]}).encode()
    more = {
        "10 GB of gzip": ("traceBytes", partial(post, BOMB, GZIP)),
        "10 GB of gzip as OTLP": ("traceBytes", partial(post, BOMB, GZIP, "/v1/traces")),
        "a million spans as OTLP": ("steps", partial(post, spans, {}, "/v1/traces")),
        "a million traces": ("batchTraces", partial(post, json.dumps([{}] * 10**6).encode())),
    }
    cpu = partial(_cpu_of, server)
    yield _row("at the API", {**_cases(post), **more}, cpu)
    bomb = {"10 GB of gzip": ("traceBytes", partial(call, BOMB, GZIP))}
    yield _row("at MCP over HTTP", {**_cases(lambda trace: call(_as_call(trace))), **bomb}, cpu)


def _over_stdio(server: Program) -> Row:
    def call(trace: bytes) -> bytes:
        server.process.stdin.write(_as_call(trace) + b"\n")
        return server.process.stdout.readline()

    greet(server)
    call(json.dumps(*new_traces()).encode())
    return _row("at MCP on stdio", _cases(call), partial(_cpu_of, server))


def _in_files(home: Home) -> Row:
    def check(content: bytes) -> bytes:
        (file := home.scratch / "traces.jsonl").write_bytes(content)
        ended = home.run("check", file)
        return ended.stderr.encode() if ended.returncode == 2 else b""

    start_up, _ = _cost(partial(check, b"{}"), _cpu_of_ended_commands)
    bomb = {"10 GB of gzip": ("traceBytes", partial(check, BOMB))}
    cases = {**_cases(check), **bomb}
    return _row("in `iris check`, after its start", cases, _cpu_of_ended_commands, start_up)


def _together(server: Program) -> Row:
    def post(body: bytes) -> int:
        with closing(Client(server.url)) as client:
            client.timeout *= len(bodies)  # They take turns, so the last waits for the rest.
            return client.ask(TRACES, body).status

    bodies = [MOST_OBJECTS] * 8
    with ThreadPoolExecutor(len(bodies)) as pool:
        statuses = sorted(set(pool.map(post, bodies)))
    return Row(
        f"{len(bodies)} traces of 16 MiB and a million objects each, at once",
        f"statuses {', '.join(map(str, statuses))}; peak {server.megabytes(peak=True):.0f} MB",
        statuses == [201, 503] and server.ask(TRACES, new_traces()).status == 201,
    )


def _too_often(server: Program, what: str, limit: int, headers: Mapping[str, str]) -> Row:
    with closing(Client(server.url)) as client:
        for sent in count(1):
            answer, seconds = timed(client.ask, TRACES, None, headers)
            if answer.status == 429 or sent > 2 * limit:
                break
    is_told = answer.status == 429 and "retry-after" in answer.headers
    return Row(
        f"More than {limit:,} {what} a minute",
        f"number {sent:,} got {answer.status} in {seconds * 1000:.0f} ms",
        is_told and seconds < SECONDS and server.ask(HEALTH).status == 200,
    )


def measure() -> Iterator[Row]:
    with fresh_home() as home:
        home.wrapper = working("prlimit", f"--data={10**9}")
        server = home.serve()
        yield from _over_http(server)
        yield _together(server)
        yield _over_stdio(home.start("serve"))
        yield _in_files(home)
        home.variables["IRIS_API_KEY"] = "right" * 8
        yield _too_often(home.serve(), "wrong keys", 60, {"authorization": "Bearer wrong"})
        # A slow machine cannot send the default, 60,000, within the minute.
        (home.path / "config.json").write_text('{"security": {"rateLimit": {"api": 600}}}')
        yield _too_often(home.serve(), "requests", 600, {})
