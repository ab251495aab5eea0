"""Find the prices in the sources that the words around an amount point to."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import combinations, groupby, pairwise

from iris_core import Text, ValueKind, cached_property, terms, values

from .figures import Figure, figures, readings
from .sources import Sources

_NO_PRICE = (
    r"(?:(?<![a-z])(?:id|age|count)|rating|stars|score|reviews|stock|zip|code|year|size|number"
    r"|stops|qty|quantity|seats|nights|hours|minutes)\W*\Z"
)
_AMOUNT = r"[$€£¥] ?\d[\d,.]*(?![\d,.]*[-–]\W?\Z)"
_PICKS_ONE = r"\b(?:largest|biggest|smallest|priciest|most expensive) (?:one )?(?:is|was) \W*\Z"
_SPANS_MANY = r"\b(?:all|each|every|by|per|budget|costs?)\b"
_RECORD_BREAK = r"\}, \{|\), \(|\n- "
_REACH = 130
_MOST = 1000
_FEW_SOURCES = 6
_CLOSE = 2.5
_GARBLED = 11


class Prices:
    """The latest figures in the sources that could be amounts of money."""

    def __init__(self, sources: Sources, stated: Sequence[Figure]) -> None:
        self._figures = [figure for figure in sources.figures[-_MOST:] if _may_be_price(figure)]
        self._sources = sources
        self._stated = stated
        self._used = {figure.value for figure in stated}

    @cached_property
    def values(self) -> list[float]:
        """Their values, in order."""
        return sorted({other.value for figure in self._figures for other in readings(figure)})

    @cached_property
    def totals(self) -> list[float]:
        """The sum of the prices in each of the last few sources, and the gaps between those."""
        by_text = groupby(self._figures, key=lambda figure: figure.text)
        sums = [sum(figure.value for figure in own) for _, own in by_text][-_FEW_SOURCES:]
        return sorted([*sums, *(abs(a - b) for a, b in combinations(sums, 2))])

    @cached_property
    def unused_fields(self) -> set[str]:
        """The words in the keys of those that the agent left out."""
        keys = (f.label for f in self._figures if f.value not in self._used and ":" in f.label)
        return {word for key in keys for word in re.findall("[a-z]+", key)[-2:]}

    def named_by(self, amount: Figure) -> list[float]:
        """Return the prices in the records that share a word with the amount's phrase."""
        before, after = own_words(amount)
        row = amount.claim.before.split("|")[1] if amount.claim.before.startswith("|") else ""
        words = _words(" ".join([row, *before.split()[-10:], *after.split()[:3]]))
        if re.search(_PICKS_ONE, before):
            return self.values
        named = self._sharing(words) or self._sharing(self._asked) or self._listed_with(amount)
        return named + [p for p in self.values if p not in named and _is_slip(amount.value, p)]

    def could_replace(self, amount: Figure, named: Sequence[float]) -> bool:
        """Whether the agent left out one of these prices, and the amount is like it."""
        return any(_is_like(amount.value, price) for price in named if price not in self._used)

    def _listed_with(self, amount: Figure) -> list[float]:
        """Return the prices in the records that the sentence quotes another amount from."""
        start, end = amount.start - len(amount.claim.before), amount.end + len(amount.claim.after)
        quoted = {f.value for f in self._stated if f.is_money and start <= f.start < end}
        records = {_record(figure) for figure in self._figures if figure.value in quoted}
        return [f.value for f in self._figures if records and _record(f) in records]

    def _sharing(self, words: set[str]) -> list[float]:
        return [price for price, record in self._records if not words.isdisjoint(record)]

    @cached_property
    def _asked(self) -> set[str]:
        """The words of a question that only looks something up."""
        ask = self._sources.subject.input
        is_sum = self._sources.wants_calculation or figures(ask) or values(ask, ValueKind.DATE)
        return set() if is_sum or re.search(_SPANS_MANY, ask.lower) else _words(ask.lower)

    @cached_property
    def _records(self) -> list[tuple[float, set[str]]]:
        return [(figure.value, _words(_record(figure))) for figure in self._figures]


def own_words(amount: Figure) -> tuple[str, str]:
    """Return the sentence on each side of an amount, as far as the next amount."""
    claim = amount.claim
    after = re.split(r"(?<![-–])[$€£¥]|; |, (?:so|but) ", claim.after)[0]
    return re.split(f"{_AMOUNT}|; ", claim.before)[-1], after


def _may_be_price(figure: Figure) -> bool:
    is_other = figure.is_percent or figure.unit or re.search(_NO_PRICE, figure.label)
    return figure.is_money or not is_other


def _record(figure: Figure) -> str:
    bounds = figure.text.once(_record_bounds)
    at = bisect_right(bounds, figure.start)
    start, end = max(bounds[at - 1], figure.start - _REACH), min(bounds[at], figure.end + _REACH)
    return figure.text.lower[start:end]


def _record_bounds(text: Text) -> list[int]:
    """Return where records start: at a bracket or bullet, or where the keys come round again."""
    bounds = [match.start() for match in re.finditer(_RECORD_BREAK, text.lower)]
    order: dict[str, int] = {}
    last = -1
    for key in re.finditer(r"(?m)^[ -]{0,12}(\w{1,40}):", text.lower):
        place = order.setdefault(key[1], len(order))
        if place < last:
            bounds.append(key.start())
        last = place
    return sorted([0, *bounds, len(text.text)])


def _words(text: str) -> set[str]:
    days = {date.key[-len("MM-DD") :] for date in values(Text.of(text), ValueKind.DATE)}
    return days | terms(text.replace("_", " ")) | set(re.findall(r"\b[a-z]+-?\d+\b", text))


def _is_like(amount: float, price: float) -> bool:
    """Whether they are close in size, or differ only in zeros, order or a leading digit."""
    first, second = (re.findall("[1-9]", f"{number:.2f}") for number in (amount, price))
    is_garbled = sorted(first) == sorted(second) or (len(second) > 1 and first[1:] == second)
    reach = _GARBLED if is_garbled else _CLOSE
    return price / reach < amount < price * reach


def _is_slip(amount: float, price: float) -> bool:
    """Whether two neighbouring digits of a price, of three or more, have changed places."""
    digits = f"{price:.15g}"
    swaps = (digits[:n] + b + a + digits[n + 2 :] for n, (a, b) in enumerate(pairwise(digits)))
    return price >= 100 and f"{amount:.15g}" in swaps
