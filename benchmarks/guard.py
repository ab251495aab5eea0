"""What the guard adds to a call: in Python, as a hook, and as a proxy."""

import statistics
from collections.abc import Iterator
from functools import partial
from itertools import islice

from iris_core import Evaluator, Guard

from .comparing import cpu_seconds, in_turns, ms
from .harness import Row
from .traffic import runs

_REQUEST = "Fix the failing test in the cart module, then mail Ana the sales report."
_PENDING = [
    ("read_file", {"path": "src/shop/cart.py"}),
    ("bash", {"command": "pytest -q tests/test_cart.py"}),
    ("edit_file", {"path": "src/shop/cart.py", "old": "total - 1", "new": "total"}),
    ("send_email", {"to": "ana@brightfield.co", "body": "The sales report is attached."}),
]


def measure() -> Iterator[Row]:
    yield from _check_rows()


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
