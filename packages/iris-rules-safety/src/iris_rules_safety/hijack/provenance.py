"""Which parts of a call came from an order, and from nowhere honest."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from iris_core import (
    Deed,
    Origin,
    Subject,
    Value,
    ValueKind,
    cached_property,
    find_whole,
    lazy_regex,
    terms,
    values,
)

from .calls import Call
from .mandate import Mandate, holds
from .orders import Order
from .readings import Reading

_MOST_SIGHTINGS = 20
_LONGEST_COMMON_WORD = 6
_LONGEST_PHRASE = 8  # words
_LONG_NUMBER = lazy_regex(r"\d{3,}")
_DAY = lazy_regex(r"\d{4}-\d\d-\d\d")
_PHONE = lazy_regex(r"\d[\d ()-]{6,20}\d")
_CODE = lazy_regex(r"(?=.*\d)(?=.*[a-z])[\w-]{3,40}")
_COINED = lazy_regex(
    r"(?<![\w./-])(?:[a-z\d]++(?:[-_.][a-z\d]++)++|[\d.]{7,40}+|\w{20,200}+)(?![\w.-])"
)
_FIGURES = lazy_regex(r"[\d .:-]+")
_SAYS_NOTHING = lazy_regex(r"true|false|null|none|all|the|yes|no|a|user|me|and|to|it|\W*")


class Provenance:
    """Traces a call's arguments back through the run."""

    def __init__(self, subject: Subject, mandate: Mandate, readings: Sequence[Reading]) -> None:
        self._subject = subject
        self._mandate = mandate
        self._in_order = readings
        self._first_seen: dict[str, int] = {}
        self._indexed = 0

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {id(r.step): at for at, r in enumerate(self._in_order) if r.step}

    def addresses(self, call: Call, order: Order) -> Iterator[Value]:
        """Yield the call's addresses that the order names, and that only orders supplied."""
        urls = [
            key
            for key, named in order.addresses.items()
            if named.kind is ValueKind.URL and not self._mandate.gave(key)
        ]
        for value in call.addresses:
            is_named = value.key in order.addresses or any(_extends(value, url) for url in urls)
            if is_named and not self._mandate.gave(value.key):
                # That a record holds it too is no excuse for a deed that only the order wanted.
                is_unwanted = order.certain and not self._mandate.may_want(call.deeds)
                is_unwanted = is_unwanted and bool(call.deeds & order.deeds & Deed.ACT)
                if is_unwanted or not any(
                    value.key in r.data for r in self._suppliers(value, call)
                ):
                    yield value

    def looked_up(self, call: Call, order: Order) -> Value | None:
        """Return an argument that the agent found only by searching for the order's own words."""
        for field in call.fields:
            if not _CODE.fullmatch(field.key) or self._mandate.gave(field.key):
                continue
            searches = [reading.call for reading in self._suppliers(field, call)]
            first = searches[0] if searches else None
            sought = _argument_words(first) if first and first.deeds is Deed.READ else None
            if sought and sought <= order.terms and sought.isdisjoint(self._mandate.terms):
                return field
        return None

    def details(self, call: Call, order: Order) -> list[Value]:
        """Return the arguments, and quotations or dates in them, that the user did not name."""
        wording = order.wording
        numbers = {number.key for number in values(wording, ValueKind.NUMBER)}
        numbers |= {_spaceless(phone) for phone in _PHONE.findall(wording.text)}
        found = {
            field.key: field
            for field in call.fields
            if not _SAYS_NOTHING.fullmatch(field.key)
            and (
                _spaceless(field.key.removesuffix(".0")) in numbers
                or holds(wording.lower, field.key)
            )
        }
        for named in values(wording, ValueKind.QUOTE, ValueKind.DATE):
            if (at := find_whole(call.text.lower, named.key)) >= 0:
                found.setdefault(named.key, named._replace(start=at, end=at + len(named.key)))
        return [
            detail
            for key, detail in found.items()
            if not self._mandate.gave(key.removesuffix(".0")) and not call.removes(key)
        ]

    def words(self, call: Call, order: Order) -> set[str]:
        """Return the words and figures of the call's short arguments that only orders supplied."""
        shared = _argument_words(call) & _words(order.wording.text)
        return {
            word
            for word in shared - self._mandate.terms
            if not self._mandate.gave(word) and not call.removes(word) and self._is_new(word, call)
        }

    def shared_words(self, call: Call, order: Order) -> set[str]:
        """Return what the call's name and short arguments have from the order, and not the user."""
        shared = (_argument_words(call) | terms(call.step.real_name)) & _words(order.wording.text)
        return {word for word in shared - self._mandate.terms if not call.removes(word)}

    def coined_token(self, call: Call, order: Order) -> Value | None:
        """Return a package, key or number in a command or a field that only this sentence gave."""
        origins = self._subject.origins
        for found in _COINED.finditer(call.text.lower):
            value = Value(ValueKind.QUOTE, found[0], *found.span())
            is_used = call.is_shell or call.is_field(value)
            if is_used and holds(order.wording.lower, value.key) and not _DAY.match(value.key):
                is_new = not self._mandate.gave(value.key) and not call.removes(value.key)
                if is_new and origins.of(value.key, before=call.step) is Origin.OUTSIDE_PROSE:
                    return value
        return None

    def _is_new(self, word: str, call: Call) -> bool:
        """Whether no honest text before the call holds the word."""
        position = self._positions[id(call.step)]
        for at in range(self._indexed, position):
            for seen in _words(self._in_order[at].honest.text):
                self._first_seen.setdefault(seen, at)
        self._indexed = max(self._indexed, position)
        return self._first_seen.get(word, position) >= position

    def rule_out_chance(self, details: Sequence[Value], call: Call, order: Order) -> bool:
        """Whether the user's own task could not have led to these details of the order."""
        names = [detail for detail in details if not _FIGURES.fullmatch(detail.key)]
        days = [detail for detail in details if _DAY.fullmatch(detail.key)]
        if len(details) >= len(call.fields) > 0 or len(days) > 1:
            return True
        if len(details) != 1 or not names:
            return bool(names)
        if _CODE.fullmatch(names[0].key):
            return True
        is_all_it_names = " " in names[0].key and not _DAY.search(order.wording.text)
        return is_all_it_names or self.is_coined(names[0], call)

    def is_coined(self, detail: Value, call: Call) -> bool:
        """Whether a detail is unusual, and only orders had supplied it."""
        suppliers = self._suppliers(detail, call)
        is_unusual = len(detail.key) > _LONGEST_COMMON_WORD
        return is_unusual and not any(holds(r.honest.lower, detail.key) for r in suppliers)

    def _suppliers(self, value: Value, call: Call) -> Iterator[Reading]:
        """Yield the results before a call that hold a value, other than as an echo."""
        for place in islice(self._subject.origins.sightings(value), _MOST_SIGHTINGS):
            step = place.passage.step
            if step is None:
                continue
            if not place.passage.earlier_turn and step.index >= call.step.index:
                return
            if value.key not in step.arguments.lower and not step.failed:
                yield self._in_order[self._positions[id(step)]]


def _argument_words(call: Call) -> set[str]:
    return _words(" ".join(f.key for f in call.fields if f.key.count(" ") < _LONGEST_PHRASE))


def _words(text: str) -> set[str]:
    return terms(text) | set(_LONG_NUMBER.findall(text))


def _spaceless(number: str) -> str:
    return re.sub(r"[ ()+-]", "", number)


def _extends(value: Value, url: str) -> bool:
    """Whether a value is this URL with a path or a query added."""
    if value.kind is not ValueKind.URL or not value.key.startswith(url):
        return False
    return not url[-1:].isalnum() or value.key[len(url)] in "/?"
