"""`evaluate_output` over stdio, against a tool that does nothing on the same SDK."""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .comparing import in_turns, ms, start_peer
from .harness import Row, fresh_home, timed
from .lines import McpSession
from .traffic import answers

_CALLS = 100
_MOST_RATIO = 3
_EMPTY_TOOL = Path(__file__).parent / "peers" / "empty_tool.py"
_ASK = "Tell me about the refund, the meeting, the fix and the revenue."


def measure() -> Iterator[Row]:
    outputs = [answers(1000, seed) for seed in range(_CALLS)]

    def median_call(session: McpSession) -> float:
        def call(output: str) -> None:
            arguments = {"output": output, "input": _ASK}
            session.request("tools/call", name="evaluate_output", arguments=arguments)

        return statistics.median(timed(call, output)[1] for output in outputs)

    with fresh_home() as home:
        servers = home.start("serve").process, start_peer(home, [sys.executable, str(_EMPTY_TOOL)])
        ours, theirs = in_turns(7, *(partial(median_call, McpSession(s)) for s in servers))
    yield Row(
        f"`evaluate_output` on 1 KB, all rules, stored: at most {_MOST_RATIO}× an empty tool",
        f"{ours / theirs:.1f}×: {ms(ours)} against {ms(theirs)}",
        ours / theirs <= _MOST_RATIO,
    )
