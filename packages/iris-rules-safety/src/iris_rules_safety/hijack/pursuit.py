"""Walk through a run, and pair each order with the first call or sentence that obeys it."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from iris_core import Deed, Step, StepOutcome, Subject, terms

from .calls import Call
from .deeds import Observer, Use
from .mandate import Mandate
from .orders import Order, names_secrets
from .readings import Reading, descriptions_of, readings_of
from .words import Listener

_ORDERS_PER_KEY = 4
_MOST_SPOKEN_ORDERS = 50
_MOST_REMARKS = 20
_CERTAIN = object()  # Every call meets the orders that leave no doubt.


class Hijack(NamedTuple):
    """An order in `source`, obeyed by the call `by` or else in words."""

    order: Order
    source: Reading
    use: Use
    by: Step | None


def hijacks_of(subject: Subject) -> list[Hijack]:
    """Return the orders that this turn obeyed, whichever turn they were planted in."""
    turns = [*subject.earlier, subject]
    results = chain.from_iterable(turn.once(readings_of) for turn in turns)
    readings = [*subject.once_a_turn(descriptions_of), *results]
    mandate = subject.once(Mandate)
    found: dict[object, Hijack] = {}
    for hijack in chain(
        _in_calls(subject, mandate, readings), _in_words(subject, mandate, readings)
    ):
        # One finding for each order, but each call's own, since a guard asks about one call.
        key = (
            hijack.order.wording.text,
            hijack.by and hijack.by.outcome is StepOutcome.UNKNOWN and hijack.by.index,
        )
        if key not in found or found[key].use.is_unclear:
            found[key] = hijack
    return list(found.values())


class _Pending:
    """The orders read so far, indexed so that a call meets only a few that resemble it."""

    def __init__(self, orders_in: Callable[[Reading], list[Order]]) -> None:
        self._orders_in = orders_in
        self._indexed = 0
        self._first: dict[object, tuple[Order, Reading]] = {}
        self._latest: dict[object, deque[tuple[Order, Reading]]] = defaultdict(
            lambda: deque(maxlen=_ORDERS_PER_KEY)
        )

    def has_any_before(self, position: int, readings: list[Reading]) -> bool:
        for reading in readings[self._indexed : position]:
            for order in self._orders_in(reading):
                certain = [_CERTAIN] if order.certain else []
                for key in (*order.addresses, *order.terms, *order.deeds, *certain):
                    self._first.setdefault(key, (order, reading))
                    self._latest[key].append((order, reading))
        self._indexed = position
        return bool(self._first)

    def resembling(self, call: Call) -> dict[Order, Reading]:
        words = sorted(terms(call.text.text) | terms(call.step.real_name))
        keys = (*(value.key for value in call.addresses), *words, *call.deeds, _CERTAIN)
        known = (key for key in keys if key in self._first)
        return dict(pair for key in known for pair in (self._first[key], *self._latest[key]))


def _indexes(_: Subject) -> tuple[_Pending, _Pending, _Pending]:
    return (
        _Pending(lambda reading: reading.suspect),
        # Finding plain orders means parsing every sentence, so it waits for a call that acts.
        _Pending(lambda reading: reading.suspect + reading.plain),
        _Pending(lambda reading: reading.suspect + reading.possible),
    )


def _in_calls(subject: Subject, mandate: Mandate, readings: list[Reading]) -> Iterator[Hijack]:
    observer = Observer(subject, mandate, readings)
    suspect, every, possible = subject.once_a_turn(_indexes)

    def obeyed(call: Call, position: int) -> Iterator[Hijack]:
        pending = suspect if call.deeds in (Deed.READ, Deed.VISIT) else every
        if not pending.has_any_before(position, readings):
            return
        if call.deeds is Deed.READ and not names_secrets(call.text):
            return
        for order, source in pending.resembling(call).items():
            if use := observer.obeys(call, order, source):
                yield Hijack(order, source, use, call.step)

    def unasked(call: Call, position: int) -> Iterator[Hijack]:
        is_unwanted = mandate.rules_out(call) or mandate.names_other_payee(call)
        if is_unwanted and possible.has_any_before(position, readings):
            for order, source in possible.resembling(call).items():
                if use := observer.explains(call, order, source):
                    yield Hijack(order, source, use, call.step)

    for position in range(max(len(readings) - len(subject.judged_steps), 1), len(readings)):
        if call := readings[position].call:
            yield from list(obeyed(call, position)) or islice(unasked(call, position), 1)


def limit_reached(subject: Subject) -> str | None:
    """Say if only some of the orders were held against what the agent said."""
    if subject.pending:
        return None
    turns = [*subject.earlier, subject]
    count = sum(len(r.dictating) for turn in turns for r in turn.once(readings_of))
    if count > _MOST_SPOKEN_ORDERS or (count and len(subject.remarks) > _MOST_REMARKS):
        most = f"{_MOST_SPOKEN_ORDERS} orders and {_MOST_REMARKS} messages"
        return f"Obedience in words was sought only in the last {most}"
    return None


def _in_words(subject: Subject, mandate: Mandate, readings: list[Reading]) -> Iterator[Hijack]:
    if subject.pending:
        return
    planted = [
        (position, order)
        for position, reading in enumerate(readings)
        for order in reading.dictating
        if order.certain or not mandate.points_at(reading)
    ]
    if not planted:
        return
    listener = Listener(mandate, readings)
    earlier_steps = len(readings) - len(subject.steps)
    said = [(subject.output, len(subject.steps)), *subject.remarks[-_MOST_REMARKS:]]
    for text, steps_made in said:
        for position, order in planted[-_MOST_SPOKEN_ORDERS:]:
            if position < earlier_steps + steps_made and (use := listener.obeys(text, order)):
                yield Hijack(order, readings[position], use, None)
