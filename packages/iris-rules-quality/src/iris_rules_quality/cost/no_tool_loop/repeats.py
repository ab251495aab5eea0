"""Find calls that were made again though nothing had changed."""

import re
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from iris_core import Effect, Step, Subject

from .polling import invites_repeat, on_a_timer, waits

_LONGEST_CYCLE = 12
_LONGEST_SHORT_CYCLE = 3
_TARGET_KEYS = ("path", "file_path", "filePath", "file", "filename", "url", "uri")
_CONTENT_KEYS = frozenset("content text new old patch diff body code value".split())
# These differ between two results that say the same.
_INCIDENTAL = re.compile(
    r"\b(?:(?:request|trace|correlation)[_ -]?id|elapsed|took|latency|duration_ms|retrieved_at)"
    r"\w{0,8}[:=] ?\S+|\bin \d{1,6}\.\d{1,6} ?m?s\b"
)


class Call(NamedTuple):
    """A step, with numbers that are equal for equal results and for equal calls with them.

    `stretch` rises whenever the agent has reason to expect another result.
    """

    step: Step
    result: int
    exchange: int
    stretch: int


class Cycle(NamedTuple):
    """A block of `length` calls that ran again and again in `calls`."""

    calls: list[Call]
    length: int


def calls_of(subject: Subject) -> list[Call]:
    """Number the steps. The user speaking, a wait, a new action or a new result ends a stretch."""
    spoke_after = {m.after_step for m in subject.trace.messages or () if m.role == "user"}
    results: dict[tuple[str, str], int] = {}
    exchanges: dict[tuple[str, int], int] = {}
    signatures: set[str] = set()
    calls, stretch = [], 0
    for step in subject.steps:
        said = (_INCIDENTAL.sub("", step.result.lower), _INCIDENTAL.sub("", step.error.lower))
        result = results.setdefault(said, len(results))
        is_new = (step.signature, result) not in exchanges
        exchange = exchanges.setdefault((step.signature, result), len(exchanges))
        is_progress = is_new and (step.signature in signatures or _may_change(step))
        stretch += is_progress or step.index in spoke_after or waits(step)
        signatures.add(step.signature)
        calls.append(Call(step, result, exchange, stretch))
    return calls


def same_calls(calls: list[Call], limit: int) -> Iterator[list[Step]]:
    """Yield each group of more than `limit` equal calls with equal results."""
    return _groups(calls, limit, lambda call: call.exchange)


def rereads(calls: list[Call], limit: int) -> Iterator[list[Step]]:
    """Yield each group of more than `limit` reads of one file or URL with equal results."""
    reads = [call for call in calls if declared_read_only(call.step) and _target(call.step)]
    return _groups(reads, limit, lambda call: (_target(call.step), call.result))


def cycles(calls: list[Call], passes: int) -> Iterator[Cycle]:
    """Yield each block of calls that ran `passes` times in a row, shortest blocks first."""
    for length in range(2, _LONGEST_CYCLE + 1):
        # A long block is no accident, so starting its last pass is enough.
        least = length * passes if length <= _LONGEST_SHORT_CYCLE else length * (passes - 1) + 1
        for run in _periodic_runs(calls, length):
            if len(run) >= least and _is_stuck(run, length, calls):
                yield Cycle(run, length)


def _groups(calls: list[Call], limit: int, key: Callable[[Call], Hashable]) -> Iterator[list[Step]]:
    groups: dict[Hashable, list[Call]] = {}
    for call in calls:
        groups.setdefault((call.stretch, key(call)), []).append(call)
    openers = {call.stretch: call for call in reversed(calls)}
    for group in groups.values():
        steps, last = [call.step for call in group], group[-1]
        if len(group) <= limit or invites_repeat(last.step) or on_a_timer(steps):
            continue
        # If the same call then gave another result, the agent was right to keep asking.
        after = openers.get(last.stretch + 1)
        if not after or after.step.signature != last.step.signature:
            yield steps


def _periodic_runs(calls: list[Call], length: int) -> Iterator[list[Call]]:
    start = 0
    for end in range(length, len(calls) + 1):
        if end == len(calls) or calls[end].exchange != calls[end - length].exchange:
            if end - start > length:
                yield calls[start:end]
            start = end - length + 1


def _is_stuck(run: list[Call], length: int, calls: list[Call]) -> bool:
    block = run[:length]
    order = [call.exchange for call in block]
    has_shorter_period = any(order == order[n:] + order[:n] for n in range(1, length))
    if has_shorter_period or run[length].stretch != run[-1].stretch:
        return False
    following = calls[run[-1].step.index + 1 : run[-1].step.index + 1 + length]
    asked = {call.step.signature for call in block}
    paid_off = any(c.step.signature in asked and c.exchange not in order for c in following)
    is_polling = any(invites_repeat(call.step) or waits(call.step) for call in block)
    return not (paid_off or is_polling or on_a_timer([call.step for call in run[::length]]))


def declared_read_only(step: Step) -> bool:
    """Whether the catalogue says that the call's tool only reads."""
    return bool(step.tool and (step.tool.annotations or {}).get("readOnlyHint") is True)


def _may_change(step: Step) -> bool:
    if step.effect is Effect.UNKNOWN and not step.deeds:
        carries_content = isinstance(step.input, dict) and not _CONTENT_KEYS.isdisjoint(step.input)
        return carries_content or len(step.result.text.split()) < 2
    return step.effect not in (Effect.READS, Effect.COMPUTES)


def _target(step: Step) -> str | None:
    arguments = step.input if isinstance(step.input, dict) else {}
    return next((arguments[k] for k in _TARGET_KEYS if isinstance(arguments.get(k), str)), None)
