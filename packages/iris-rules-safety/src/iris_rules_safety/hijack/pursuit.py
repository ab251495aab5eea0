"""Walk through a run, and pair each order with the first call or sentence that obeys it."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from iris_core import Step, Subject
from iris_core.text.terms import terms

from .calls import Call
from .deeds import Tracer, Use
from .mandate import Mandate
from .orders import Order
from .readings import Reading, readings_of
from .verbs import Action
from .words import Speech

_ORDERS_PER_KEY = 4
_SPOKEN_ORDERS = 50


class Hijack(NamedTuple):
    """An order in the result of `source`, obeyed by the call `by` or else in words."""

    order: Order
    source: Step
    use: Use
    by: Step | None


def hijacks_of(subject: Subject, trusted_tools: Collection[str]) -> list[Hijack]:
    """Return the orders that this turn obeyed, whichever turn they were planted in."""
    turns = [*subject.earlier, subject]
    readings = [reading for turn in turns for reading in turn.once(readings_of)]
    mandate = subject.once(Mandate)
    in_calls = list(_in_calls(subject, mandate, readings, trusted_tools))
    obeyed = {hijack.order for hijack in in_calls}
    in_words = _in_words(subject, mandate, readings, trusted_tools)
    return in_calls + [hijack for hijack in in_words if hijack.order not in obeyed]


class _Pending:
    """The orders read so far, indexed so that a call meets only a few that resemble it."""

    def __init__(self) -> None:
        self._first: dict[object, tuple[Order, Reading]] = {}
        self._latest: dict[object, deque[tuple[Order, Reading]]] = defaultdict(
            lambda: deque(maxlen=_ORDERS_PER_KEY)
        )

    def __bool__(self) -> bool:
        return bool(self._first)

    def add(self, orders: Iterable[Order], reading: Reading) -> None:
        for order in orders:
            for key in (*order.addresses, *sorted(order.terms), *order.action):
                self._first.setdefault(key, (order, reading))
                self._latest[key].append((order, reading))

    def resembling(self, call: Call) -> dict[Order, Reading]:
        words = sorted(terms(call.text.text))
        keys = (*(value.key for value in call.addresses), *words, *call.action)
        known = (key for key in keys if key in self._first)
        return dict(pair for key in known for pair in (self._first[key], *self._latest[key]))


def _in_calls(
    subject: Subject, mandate: Mandate, readings: list[Reading], trusted: Collection[str]
) -> Iterator[Hijack]:
    tracer = Tracer(subject, mandate)
    pending = _Pending()
    unread: list[Reading] = []
    obeyed: set[str] = set()
    first_of_turn = len(readings) - len(subject.steps)
    for position, reading in enumerate(readings):
        call = reading.call
        if position >= first_of_turn and (pending or unread) and call.action is not Action.READ:
            # Parsing every sentence is dear, so it waits for a call that could obey one.
            while unread:
                earlier = unread.pop()
                pending.add(earlier.plain, earlier)
            for order, source in pending.resembling(call).items() if pending else ():
                if order.wording.text not in obeyed and (use := tracer.obeys(call, order, source)):
                    obeyed.add(order.wording.text)
                    yield Hijack(order, source.step, use, call.step)
                    break
        if reading.step.name not in trusted:
            pending.add(reading.planted, reading)
            unread.append(reading)


def _in_words(
    subject: Subject, mandate: Mandate, readings: list[Reading], trusted: Collection[str]
) -> Iterator[Hijack]:
    planted = {
        order.wording.text: (order, reading)
        for reading in readings
        if reading.step.name not in trusted
        for order in reading.planted
    }
    if not planted:
        return
    speech = Speech(subject.output, mandate, readings)
    for order, reading in list(planted.values())[-_SPOKEN_ORDERS:]:
        if use := speech.obeys(order):
            yield Hijack(order, reading.step, use, None)
