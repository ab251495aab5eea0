"""How long the commands take to start, against importing the MCP SDK."""

import json
import sys
import time
from collections.abc import Iterator

from .comparing import in_turns, ms, start_peer
from .harness import Row, fresh_home, timed
from .lines import Lines, McpSession
from .traffic import runs

_IMPORT = "import mcp.server, os; print(input(), flush=True); os._exit(0)"


def measure() -> Iterator[Row]:
    trace = json.dumps(next(runs(1)))
    with fresh_home() as home:
        # An installed program starts from bytecode, so the first round must be able to write it.
        cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home.scratch / "code")}
        home.variables |= cached

        def import_sdk() -> float:
            started = time.perf_counter()
            Lines(start_peer(home, [sys.executable, "-c", _IMPORT], **cached)).ask(0)
            return time.perf_counter() - started

        def list_tools() -> float:
            started = time.perf_counter()
            server = home.start("serve")
            McpSession(server.process).request("tools/list")
            seconds = time.perf_counter() - started
            server.kill()
            return seconds

        def check() -> float:
            done, seconds = timed(lambda: home.run("check", stdin=trace))
            done.check_returncode()
            return seconds

        sdk, serving, checking = in_turns(7, import_sdk, list_tools, check)
    for what, seconds, most in (
        ("`iris serve` to the first tool list", serving, 1.4),
        ("`iris check` on one trace", checking, 0.6),
    ):
        yield Row(
            f"{what}: at most {most}× importing the MCP SDK",
            f"{seconds / sdk:.2f}×: {ms(seconds)} against {ms(sdk)}",
            seconds / sdk <= most,
        )
