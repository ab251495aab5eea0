"""Dashboard pages and `get_traces` on a million traces, against the same on ten thousand."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from urllib.parse import urlencode

from iris_core.settings.settings import Settings
from iris_server.services.iris import Iris
from iris_server.settings.settings import ServerSettings

from .comparing import in_turns, ms
from .filling import RARE_WORD, fill, trace_id
from .harness import TRACES, Client, Row, fresh_home, timed

_FEW, _MANY = 10_000, 1_000_000
_MOST_RATIO = 3

PAGES = (
    "/",
    "/?agent=support&rule=no_hallucination_markers",
    "/changes",
    "/traces",
    "/traces?verdict=fail&sort=cost_usd",
    f"/traces/{trace_id(5000)}",
    "/evaluations",
    "/evaluations?result=not",
    "/costs",
    "/costs?agent=coder",
    "/runs",
    "/runs?before=run-3&after=run-4",
    "/rules",
    "/rules/about?name=no_pii",
    "/rules/audit",
    "/rules/new",
)
SEARCHES = tuple(f"{path}?q={RARE_WORD}" for path in (TRACES, "/traces", "/search"))


def trace_queries() -> Iterator[str]:
    """Yield every filter of `get_traces` with every sort, as the API takes them."""
    week_ago = (datetime.now(UTC) - timedelta(days=7)).isoformat()
    filters: list[dict[str, object]] = [
        {},
        {"agent_name": "coder"},
        {"framework": "langgraph"},
        {"verdict": "fail"},
        {"run": "run-3"},
        {"session": "session-3"},
        {"case_key": "case-3", "limit": 20},
        {"since": week_ago},
        {"until": week_ago},
        {"min_score": 0.9},
        {"max_score": 0.99},
        {"agent_name": "support", "verdict": "fail", "since": week_ago, "limit": 20},
    ]
    for wanted in filters:
        for sort_by in ("timestamp", "latency_ms", "cost_usd"):
            yield f"{TRACES}?{urlencode({**wanted, 'sort_by': sort_by})}"


def compared(paths: list[str]) -> Iterator[tuple[str, float, float]]:
    """Yield each path with its seconds on many traces and on few."""
    with ExitStack() as stack:
        clients = [stack.enter_context(closing(_served(stack, n))) for n in (_MANY, _FEW)]
        for path in paths:
            many, few = in_turns(5, *(partial(_seconds, client, path) for client in clients))
            yield path, many, few


def measure() -> Iterator[Row]:
    groups = {
        "dashboard pages": list(PAGES),
        "filters and sorts of `get_traces`": list(trace_queries()),
        "searches for a rare word": list(SEARCHES),
    }
    times = {path: (many, few) for path, many, few in compared([*chain(*groups.values())])}
    for name, paths in groups.items():
        ratio, worst = max((times[path][0] / times[path][1], path) for path in paths)
        longest = max(times[path][0] for path in paths)
        yield Row(
            f"{len(paths)} {name}, {_MANY:,} traces: at most {_MOST_RATIO}× the time at {_FEW:,}",
            f"worst {ratio:.1f}× (`{worst}`); the slowest takes {ms(longest)}",
            ratio <= _MOST_RATIO,
        )


def _served(stack: ExitStack, count: int) -> Client:
    home = stack.enter_context(fresh_home())
    database = Path(os.environ.get("BENCHMARK_STORES") or home.scratch) / f"{count}.sqlite3"
    with closing(Iris(Settings(), ServerSettings().replacing({"storage.path": database}))) as iris:
        fill(iris, count)
    home.variables["IRIS_DB_PATH"] = str(database)
    return Client(home.serve().url)


def _seconds(client: Client, path: str) -> float:
    answer, seconds = timed(client.ask, path)
    if answer.status != 200:
        raise RuntimeError(f"{path} answered {answer.status}")
    return seconds
