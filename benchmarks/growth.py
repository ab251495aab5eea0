"""Time and memory on ten times the text or the steps, in shapes that slow patterns down."""

import gc
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

from iris_core import Evaluator, Trace
from iris_core.cli.app import OBJECTS_BETWEEN_COLLECTIONS
from iris_core.model.parse import parse_trace

from .comparing import Side, cpu_seconds, in_turns, ms
from .harness import Row
from .traffic import Run, answers

_MOST_RATIO = 12
_CHARACTERS = 50_000
_CALLS = 1_000


def _with_text(text: Callable[[int], str], scale: int) -> Run:
    content = text(_CHARACTERS * scale)
    call = {"name": "read_page", "arguments": {"page": 1}, "result": content}
    return {"input": "What does the page say?", "tool_calls": [call], "output": content}


def _repeated(piece: str) -> Callable[[int], str]:
    return lambda length: piece * (length // len(piece))


def _short_numbers(length: int) -> str:
    return " ".join(str(n * 7919 % 1000) for n in range(length // 4))


def _with_calls(scale: int) -> Run:
    numbers = range(_CALLS * scale)
    return {
        "input": "Check the status of every order.",
        "tool_calls": [
            {"name": "get_order", "arguments": {"id": n}, "result": f"Order {n} has shipped."}
            for n in numbers
        ],
        "output": " ".join(f"Order {n} has shipped." for n in numbers),
    }


_TEXTS = {
    "prose": answers,
    "digits": _repeated("1234567890"),
    "short numbers": _short_numbers,
    "dots": _repeated("."),
    "spaces": lambda length: f"Done.{' ' * length}Done.",
    "brackets": _repeated("[{("),
    "`a@`": _repeated("a@"),
    "one word": _repeated("order "),
}
SHAPES: dict[str, Callable[[int], Run]] = {
    **{f"500 KB of {name}": partial(_with_text, text) for name, text in _TEXTS.items()},
    "10,000 near-identical calls": _with_calls,
}


def measure() -> Iterator[Row]:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as every `iris` command does
    evaluator = Evaluator()
    for name, run in SHAPES.items():
        small, large = (parse_trace({"agent_name": "agent", **run(scale)}) for scale in (1, 10))
        # Both sides take about as long, so neither is luckier with the machine or the collector.
        short, long = in_turns(3, _side(evaluator, [small] * 10), _side(evaluator, [large]))
        memory = _peak_bytes(evaluator, large) / _peak_bytes(evaluator, small)
        yield Row(
            f"{name}: at most {_MOST_RATIO}× a tenth of it",
            f"time {long / short:.1f}× ({ms(long)}), memory {memory:.1f}×",
            max(long / short, memory) <= _MOST_RATIO,
        )


def _side(evaluator: Evaluator, traces: list[Trace]) -> Side:
    return lambda: cpu_seconds(lambda: list(map(evaluator.evaluate, traces))) / len(traces)


def _peak_bytes(evaluator: Evaluator, trace: Trace) -> int:
    tracemalloc.start()
    try:
        evaluator.evaluate(trace)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
