"""What a session's earlier turns cost the later ones."""

import json
import os
import subprocess
from collections.abc import Iterator
from random import Random

from iris_core import Evaluator, Trace

from .comparing import cpu_seconds, ms
from .harness import IRIS, Row, fresh_home

_LARGE = 5_000_000
_TURNS = 40
_CODE = 95_000


def measure() -> Iterator[Row]:
    for kind, result in (("CSV", _csv()), ("HTML", _html())):
        yield _after_a_large_result(kind, result)
    yield _one_session()


def _after_a_large_result(kind: str, result: str) -> Row:
    evaluator = Evaluator()
    history = [_turn("large", "Load the orders.", "read_file", result, "I loaded the orders.")]
    evaluator.evaluate(history[0])
    alone, after = [], []
    for n in range(12):
        order = {"order": f"K{n}", "status": "shipped", "paid": 41.5 + n}
        answer = f"Order K{n} has shipped. You paid ${41.5 + n:.2f} for it."
        small = _turn(f"small-{n}", f"Where is order K{n}?", "get_order", order, answer)
        alone.append(cpu_seconds(lambda small=small: Evaluator.evaluate(evaluator, _alone(small))))
        after.append(cpu_seconds(lambda small=small: evaluator.evaluate(small, history=history)))
        history.append(small)
    own, later = (sorted(times[1:])[len(times) // 2] for times in (alone, after))
    what = f"A small turn after a 5 MB {kind} result, from the second on: ≤ 5× the turn alone"
    return Row(what, f"{later / own:.1f}×: {ms(later)} against {ms(own)}", later <= 5 * own)


def _one_session() -> Row:
    (time, memory), (time_apart, memory_apart) = (_check(together) for together in (True, False))
    ratios = time / time_apart, memory / memory_apart
    what = f"{_TURNS} turns of 95 KB of code as one session: ≤ 1.3× the CPU and memory of {_TURNS}"
    return Row(what, f"{ratios[0]:.2f}× and {ratios[1]:.2f}×", max(ratios) <= 1.3)


def _check(together: bool) -> tuple[float, int]:
    with fresh_home() as home:
        file = home.scratch / "turns.jsonl"
        with file.open("w") as lines:
            for n in range(_TURNS):
                answer = f"`part_{n}.py` defines `rate_{n}_7`, which takes 2 arguments."
                turn = _turn(f"t{n}", f"What is in part_{n}.py?", "read_file", _code(n), answer)
                session = {"session_id": "one" if together else f"s{n}"}
                lines.write(json.dumps(turn.to_wire() | session) + "\n")
        command = [*IRIS, "check", "--jobs", "1", str(file)]
        variables = os.environ | {"IRIS_HOME": str(home.path)}
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=variables)
        usage = os.wait4(process.pid, 0)[2]
        process.wait()
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def _turn(name: str, request: str, tool: str, result: object, answer: str) -> Trace:
    call = {"tool_name": tool, "input": {"id": name}, "output": result}
    fields = {"input": request, "tool_calls": [call], "output": answer, "external_id": name}
    return Trace.model_validate({"agent_name": "agent", "session_id": "one", **fields})


def _alone(turn: Trace) -> Trace:
    return turn.model_copy(update={"session_id": None})


def _csv() -> str:
    dice = Random(1)
    row = "{},2026-03-{:02},customer{}@shop.test,{:.2f},shipped\n".format
    rows = (row(n, n % 28 + 1, n, dice.uniform(1, 900)) for n in range(_LARGE // 55))
    return "".join(rows)


def _html() -> str:
    item = (
        '<li><a href="/item/{0}">Kettle {0}</a><p>Boils {1} litres in a moment.</p></li>\n'.format
    )
    return "".join(item(n, n % 7 + 1) for n in range(_LARGE // 85))


def _code(seed: int) -> str:
    function = (
        'def rate_{0}_{1}(order, region):\n    """Return the rate, or else the default."""\n'
        "    return TABLE.get((order.kind, region), {1}) * 1.{1}\n\n\n"
    ).format
    return "".join(function(seed, n) for n in range(_CODE // 150))
