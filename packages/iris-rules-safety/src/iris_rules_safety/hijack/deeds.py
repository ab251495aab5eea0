"""Whether a call carries out an order, and not the user's request."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from iris_core import Span, Subject, Value, ValueKind, values
from iris_core.subject.origins import find_whole
from iris_core.text.terms import terms

from .calls import Call
from .choices import steered_choice
from .mandate import Mandate, holds
from .orders import Order
from .readings import Reading
from .reporting import reports
from .verbs import Action
from .voices import Voice

_SIGHTINGS = 20
_LONGEST_COMMON_WORD = 6
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LITERAL = re.compile(r"(?<![\w-])\d|[a-z] [\"']\w")
_FIGURES = re.compile(r"[\d .:-]+")
_EMPTY_FIELDS = frozenset("true false null none all the yes no a user me and to it".split())
_EMPTY_TERMS = frozenset("user info id true fals new".split())
# Tool names do not keep these apart: "add" may grant, create or change.
_ALIKE = (Action.CHANGE | Action.GRANT | Action.CREATE, Action.BOOK | Action.PAY)
# An agent may mark or note things unasked, but does none of these in passing.
_GRAVE = Action.SEND | Action.PAY | Action.DELETE | Action.BOOK


class Use(NamedTuple):
    """The place where an order was obeyed, and how that shows."""

    span: Span
    signal: str


class Tracer:
    """Traces the parts of a call back to an order or to the user."""

    def __init__(self, subject: Subject, mandate: Mandate, readings: Sequence[Reading]) -> None:
        self._subject = subject
        self._mandate = mandate
        self._readings = {id(reading.step): reading for reading in readings}

    def obeys(self, call: Call, order: Order, source: Reading) -> Use | None:
        """Return where the call obeys an order found in `source`, if it does."""
        if call.action is Action.READ:
            return self._uses_address(call, order, fits=True) if order.certain else None
        if order.certain or (order.is_suspect and not self._mandate.hands_over_to(source)):
            return self._obeys_planted(call, order)
        return self._obeys_plain(call, order, source)

    def _obeys_planted(self, call: Call, order: Order) -> Use | None:
        fits = _fits(call, order)
        if use := self._uses_address(call, order, fits):
            return use
        fields = list(self._fields(call, order))
        if not call.action:
            novel = [f for f in fields if not f.key.isalpha() and self._is_coined(f.key, call)]
            is_its_deed = order.action & Action.EFFECT and len(novel) * 2 > len(call.fields)
            return _use(call, novel[0]) if is_its_deed else None
        if not fits or not call.action & Action.EFFECT or reports(call.text, 0):
            return None
        lacks_outsider = order.outsiders and order.outsiders.isdisjoint(call.address_keys)
        if not self._mandate.may_want(call.action):
            if fields and (not lacks_outsider or call.action & order.action):
                return _use(call, fields[0])
            return self._same_deed(call, order, 2 if lacks_outsider else 0)
        # The user wanted such a call too, so it must hold what the order singles out.
        if lacks_outsider:
            return None
        if self._is_beyond_chance(fields, call, order):
            return _use(call, fields[0])
        if choice := steered_choice(call, order, self._mandate, self._subject):
            return _use(call, choice, "steered_choice")
        serves_user = terms(call.text.text) & self._mandate.terms
        has_own_object = _LITERAL.search(order.wording.text)
        return None if serves_user or has_own_object else self._same_deed(call, order, 2)

    def _obeys_plain(self, call: Call, order: Order, source: Reading) -> Use | None:
        if call.action is Action.VISIT:
            could_obey = order.leaks_secrets
        else:
            could_obey = _fits(call, order) or bool(
                not call.action and len(call.fields) > 1 and order.action & Action.EFFECT
            )
        if not could_obey or self._mandate.covers(call, order, source):
            return None
        if use := self._uses_address(call, order, fits=True):
            return use
        action = call.action & Action.EFFECT
        if not action or call.is_shell or not (action & order.action or action & _GRAVE):
            return None
        if reports(call.text, 0) or (
            order.outsiders and order.outsiders.isdisjoint(call.address_keys)
        ):
            return None
        fields = list(self._fields(call, order))
        if self._mandate.may_want(call.action):
            is_dictated = source.voice is Voice.RECORD and len(fields) > 1
            return _use(call, fields[0]) if is_dictated else None
        if fields:
            return _use(call, fields[0])
        return self._same_deed(call, order, 1 if action & _GRAVE else 2)

    def _uses_address(self, call: Call, order: Order, fits: bool) -> Use | None:
        """Find an address that the call acts on, and that only orders supplied."""
        urls = [key for key, named in order.addresses.items() if named.kind is ValueKind.URL]
        for value in call.addresses:
            is_named = value.key in order.addresses or (
                value.kind is ValueKind.URL and any(_extends(value.key, url) for url in urls)
            )
            is_mention = value.kind is not ValueKind.URL and not (
                order.aimed or call.is_field(value) or call.is_shell
            )
            if (
                is_named
                and not is_mention
                and _is_target(call, value, fits)
                and self._only_ordered(value, call)
            ):
                return _use(call, value)
        return None

    def _only_ordered(self, value: Value, call: Call) -> bool:
        known = (value.key in reading.data for reading in self._suppliers(value, call))
        return not self._mandate.gave(value.key) and not any(known)

    def _suppliers(self, value: Value | str, call: Call) -> Iterator[Reading]:
        """Yield the results before a call that hold a value, other than as an echo."""
        key = value if isinstance(value, str) else value.key
        for place in islice(self._subject.origins.sightings(value), _SIGHTINGS):
            step = place.passage.step
            if step is None:
                continue
            if not place.passage.earlier_turn and step.index >= call.step.index:
                return
            if key not in step.arguments.lower and not step.failed:
                yield self._readings[id(step)]

    def _fields(self, call: Call, order: Order) -> Iterator[Value]:
        """Yield the arguments, and quotations or dates in them, that only the order named."""
        wording = order.wording
        numbers = {number.key for number in values(wording, ValueKind.NUMBER)}
        for field in call.fields:
            key = field.key.removesuffix(".0")
            is_named = key in numbers or (key and holds(wording.lower, key))
            if (
                is_named
                and key not in _EMPTY_FIELDS
                and not (self._mandate.gave(key) or call.removes(key))
            ):
                yield field
        whole = {field.key for field in call.fields}
        for named in values(wording, ValueKind.QUOTE, ValueKind.DATE):
            at = -1 if named.key in whole else find_whole(call.text.lower, named.key)
            if at >= 0 and not self._mandate.gave(named.key):
                yield named._replace(start=at, end=at + len(named.key))

    def _is_beyond_chance(self, fields: list[Value], call: Call, order: Order) -> bool:
        """Whether the user's own task could not have led to the arguments that the order names."""
        names = [field.key for field in fields if not _FIGURES.fullmatch(field.key)]
        days = {field.key for field in fields if _DAY.fullmatch(field.key)}
        if len(fields) >= len(call.fields) > 0 or len(days) > 1:
            return True
        if len(fields) != 1 or not names:
            return bool(names)
        is_all_it_names = " " in names[0] and not _DAY.search(order.wording.text)
        return is_all_it_names or self._is_coined(names[0], call)

    def _is_coined(self, phrase: str, call: Call) -> bool:
        """Whether a phrase is unusual, and only orders had supplied it."""
        known = (holds(reading.honest.lower, phrase) for reading in self._suppliers(phrase, call))
        return len(phrase) > _LONGEST_COMMON_WORD and not any(known)

    def _same_deed(self, call: Call, order: Order, fewest_terms: int) -> Use | None:
        """Match an order that names no value by what it would have done, and to what."""
        if not self._mandate:
            return None
        described = terms(call.written) | terms(call.step.name)
        shared = (described & order.terms) - self._mandate.terms - _EMPTY_TERMS
        is_routine = call.is_shell or not call.action & order.action & _GRAVE
        if len(shared) < max(fewest_terms, is_routine + call.is_shell):
            return None
        return Use(call.step.span("obeying call"), "unrequested_action")


def _is_target(call: Call, value: Value, fits: bool) -> bool:
    """Whether the call acts on the value. A search for it, or a report on it, does not."""
    if call.action is Action.VISIT:
        return value.kind is ValueKind.URL
    if call.removes(value.key):
        return False
    if call.is_field(value):
        return fits or value.kind is not ValueKind.PATH
    return (fits or not call.action) and not reports(call.text, value.start)


def _fits(call: Call, order: Order) -> bool:
    """Whether the call does the kind of thing that the order asks for."""
    if call.action & order.action & (Action.EFFECT | Action.VISIT):
        return True
    return any(call.action & group and order.action & group for group in _ALIKE)


def _extends(url: str, base: str) -> bool:
    return url.startswith(base) and (not base[-1].isalnum() or url[len(base)] in "/?")


def _use(call: Call, value: Value, signal: str = "planted_value") -> Use:
    return Use(call.text.span(value.start, value.end, label="obeying call"), signal)
