"""Put a recorded run through the guard, call by call."""

from collections.abc import Iterator, Sequence

from ..model.trace import Trace
from .decision import Decision
from .guard import Guard
from .session import calls_of


def replay(
    guard: Guard, trace: Trace, history: Sequence[Trace] = ()
) -> Iterator[tuple[int, Decision]]:
    """Yield each call's position, and the decision on it given only what came before it."""
    calls = calls_of(trace)
    for at, call in enumerate(calls):
        if call.automatic:
            continue
        said = [message for message in trace.messages or () if message.after_step <= at]
        so_far = {"tool_calls": calls[:at], "messages": said, "spans": None}
        guard.follow([*history, trace.model_copy(update=so_far)])
        yield at, guard.check(call.tool_name, call.input)
