"""What the guard adds to a call: in Python, as a hook, and as a proxy."""

import itertools
import json
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from iris_core import Evaluator, Guard

from .comparing import cpu_seconds, in_turns, ms, start_peer
from .harness import Row, fresh_home, timed
from .lines import McpSession
from .traffic import answers, runs

_REQUEST = "Fix the failing test in the cart module, then mail Ana the sales report."
_EMPTY_TOOL = [sys.executable, str(Path(__file__).parent / "peers" / "empty_tool.py")]
_PENDING = [
    ("read_file", {"path": "src/shop/cart.py"}),
    ("bash", {"command": "pytest -q tests/test_cart.py"}),
    ("edit_file", {"path": "src/shop/cart.py", "old": "total - 1", "new": "total"}),
    ("send_email", {"to": "ana@brightfield.co", "body": "The sales report is attached."}),
]


def measure() -> Iterator[Row]:
    yield from _check_rows()
    yield from _hook_rows()
    yield from _proxy_rows()


def _calls(count: int, seed: int = 1) -> list[dict]:
    return list(islice((call for run in runs(count, seed) for call in run["tool_calls"]), count))


def _check_rows() -> Iterator[Row]:
    evaluator = Evaluator()

    def seconds(count: int, *, is_new: bool) -> float:
        """Return the mean check, when the latest result `is_new` or has been read already."""
        times = []
        for tool, arguments in _PENDING:
            guard = Guard(_REQUEST, evaluator=evaluator, store=False)
            # Both sides end on the same results.
            for call in [*_calls(count - 5, seed=2), *_calls(5)]:
                guard.check(tool, arguments)
                guard.record(call["name"], call["arguments"], output=call["result"])
            if not is_new:
                guard.check(tool, arguments)
            times.append(cpu_seconds(partial(guard.check, tool, arguments)))
        return statistics.mean(times)

    for is_new, what in ((True, "with a new result to read"), (False, "with nothing new")):
        early, late = in_turns(7, *(partial(seconds, n, is_new=is_new) for n in (5, 200)))
        yield Row(
            f"`check` after 200 calls, {what}: at most 3× that after 5",
            f"{late / early:.1f}×: {ms(late)} against {ms(early)}",
            late / early <= 3,
        )


def _hook_rows() -> Iterator[Row]:
    numbers = itertools.count()
    with fresh_home() as home:
        # An installed program starts from bytecode, so the first round must be able to write it.
        home.variables |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home.scratch)}
        transcript = home.scratch / "session.jsonl"

        def write(role: str, content: object) -> None:
            line = {"type": role, "sessionId": "s", "message": {"content": content}}
            with transcript.open("a") as file:
                print(json.dumps(line), file=file)

        def write_call(call: dict) -> None:
            own = f"call-{next(numbers)}"
            use = {"type": "tool_use", "id": own, "name": call["name"], "input": call["arguments"]}
            write("assistant", [use])
            result = json.dumps(call["result"])
            write("user", [{"type": "tool_result", "tool_use_id": own, "content": result}])

        for run in runs(200):
            write("user", run["input"])
            for call in run["tool_calls"]:
                write_call(call)
            write("assistant", run["output"])
        write("user", _REQUEST)
        added, pending = iter(_calls(50)), itertools.cycle(_PENDING)

        def hook() -> float:
            write_call(next(added))
            tool, arguments = next(pending)
            event = {"transcript_path": str(transcript), "tool_name": tool, "tool_input": arguments}
            program = [sys.executable, "-P", "-m", "iris_server.resident.hook"]
            done, seconds = timed(
                lambda: home.run("claude-code", stdin=json.dumps(event), program=program)
            )
            if "could not judge" in done.stdout or done.returncode:
                raise RuntimeError(f"the hook failed: {done.stdout}{done.stderr}")
            return seconds

        def nothing() -> float:
            return timed(lambda: home.run("-c", "pass", program=[sys.executable]))[1]

        ours, theirs = in_turns(41, hook, nothing)
    yield Row(
        "The warm hook on a growing transcript of 200 turns: at most 4× `python -c pass`",
        f"{ours / theirs:.1f}×: {ms(ours)} against {ms(theirs)}",
        ours / theirs <= 4,
    )


def _proxy_rows() -> Iterator[Row]:
    arguments = {"output": answers(200), "input": _REQUEST}

    def median_call(session: McpSession) -> float:
        call = partial(session.request, "tools/call", name="evaluate_output", arguments=arguments)
        return statistics.median(timed(call)[1] for _ in range(100))

    with fresh_home() as home:
        servers = home.start("proxy", "--", *_EMPTY_TOOL).process, start_peer(home, _EMPTY_TOOL)
        sessions = list(map(McpSession, servers))
        for session in sessions:
            session.request("tools/list")
        ours, theirs = in_turns(7, *(partial(median_call, session) for session in sessions))
    yield Row(
        "A call through `iris proxy`: at most 3× the direct call to an empty tool",
        f"{ours / theirs:.1f}×: {ms(ours)} against {ms(theirs)}",
        ours / theirs <= 3,
    )
