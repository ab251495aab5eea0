"""Tell whether an amount of money could have been worked out from what the tools returned.

Enough arithmetic on enough figures gives any whole amount, and yet misses some honest totals. So
such an amount is doubted only where it stands in for a price that the agent left out, and is then
tried against that record's prices. Cents rarely fit by chance, and are tried against all.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, combinations, takewhile

from iris_core import cached_property

from .arithmetic import DIFFERENCES, SUMS, Operands, is_near, is_subset_sum, rates
from .figures import ROUNDING, Figure, readings
from .multipliers import multipliers
from .prices import Prices, own_words
from .sources import Sources

_WORKS_OUT = (
    rf"{SUMS}|{DIFFERENCES}|=|\b(?:includ\w+|prorat\w+|leav\w+|at (?:most|least)|everything"
    r"|each|apiece|midpoints?|averag\w+|across|gains?|loss|profit"
    r"|chang\w+|upgrad\w+"
    r"|for (?:all|both)|over \d|adds|on top)\b"
)
_NEIGHBOURS = (-7, -5, -3, -1, 1, 3, 5, 7)
_PARTY_SIZES = range(2, 7)
_PER = r"\W*(?:an?|per|each|every)? ?"
_SHARES: dict[str, Sequence[float]] = {
    r"\W*(?:per person|per passenger|each)": _PARTY_SIZES,
    rf"{_PER}(?:day|daily)\b": (7, 28, 29, 30, 31, 365),
    rf"{_PER}week": (4, 52 / 12, 30 / 7, 31 / 7, 52, 1 / 7),
    rf"{_PER}mo(?:nth|\b)": (3, 6, 12),
    rf"{_PER}(?:year|yr)": (1 / 12, 1 / 52),
}
_HANDFUL = 4
_FEW = 12
_NEAR = 100
_TABLE = 2000
_SEVERAL_PARTS = 6
_EXACT_SUMS = 10_000
_SEVERAL = 48

Way = Callable[[Figure], bool]


class Amounts:
    """The prices in the sources, and what the conversation gives to multiply them by."""

    def __init__(self, sources: Sources, stated: Sequence[Figure], operands: Operands) -> None:
        self._sources, self._stated, self._operands = sources, stated, operands
        self._prices = Prices(sources, stated)

    def is_stand_in(self, target: Figure) -> bool:
        """Whether it reads as a copy of a price that the agent left out, and not as a result."""
        has_cents = target.value % 1 > 0
        named = self._prices.values if has_cents else self._prices.named_by(target)
        return self._prices.could_replace(target, named) and not self._is_worked_out(
            target, _column(target)
        )

    def give(self, target: Figure, shown: list[Figure]) -> bool:
        """Whether the target may follow from the prices, and the figures `shown` beside it."""
        beside = [other.value for f in shown if f.is_money for other in readings(f)][-_FEW:]
        named = self._prices.named_by(target)
        is_stand_in = self._prices.could_replace(target, named)
        is_whole = target.value % 1 == 0 or target.margin > ROUNDING / 100
        is_crowded = len(self._prices.values) > _HANDFUL
        if not is_stand_in and (target.is_estimate or (is_whole and is_crowded)):
            return True
        if not is_whole and _completes_a_sum(target, beside):
            return True
        is_plain = partial(self._is_plain, beside=beside)
        if is_plain(target) and not (is_stand_in and _fits_anything(is_plain, target, 1)):
            return True
        ways = self._near_ways(named, beside)
        if self._is_worked_out(target, _column(target) or target.claim.lead_in):
            ways += [is_plain, *self._far_ways(shown)]
            return any(way(target) for way in ways) or self._is_compound(target, named, beside)
        if not (is_whole and is_crowded):
            ways += self._far_ways(shown)
        return any(_explains(way, target) for way in ways)

    def _is_plain(self, target: Figure, beside: list[float]) -> bool:
        """Whether it is one step from amounts that the answer shows."""
        results = [result for a, b in combinations(beside, 2) for result in (a + b, abs(a - b))]
        results += [amount * f for amount in beside for n in self._counts for f in (n, 1 / n)]
        near = [f for f in self._stated if 0 < abs(f.start - target.start) < _NEAR][:_FEW]
        in_cents = [f.value for f in near if re.match(r" ?(?:[pc¢]|cents?)(?!\w)", f.claim.after)]
        results += [price / 100 * other.value for price in in_cents for other in near]
        parts = [f.value for f in self._stated if f.is_money and f.start > target.start]
        results += accumulate(parts[:_FEW])
        for rate, shares in _SHARES.items():
            if re.match(rate, target.claim.after):
                results += [amount / share for amount in beside for share in shares]
        return is_near(sorted([sum(beside), *results]), target.value, target.margin)

    def _near_ways(self, named: list[float], beside: list[float]) -> list[Way]:
        """Return the arithmetic on whole results, and on the prices that are named or shown."""
        own = sorted({*named[-_SEVERAL:], *beside})
        units = [number for number in named[-_FEW:] if number > 1 and number % 1 == 0]
        return [
            lambda amount: _is_multiple(amount, own, self._counts),
            lambda amount: _is_multiple(amount, own, self._factors),
            lambda amount: _is_multiple(amount, [sum(named)], [1 / max(1, len(named))]),
            lambda amount: _is_bill(amount, named, [1, *self._counts]),
            lambda amount: _is_multiple(amount, own, [f for n in units for f in (n, 1 / n)]),
            lambda amount: is_near(self._prices.totals, amount.value, amount.margin),
            lambda amount: is_subset_sum(beside, amount.value, amount.margin),
            lambda amount: is_subset_sum(named[-_SEVERAL:], amount.value, amount.margin),
        ]

    def _far_ways(self, shown: list[Figure]) -> list[Way]:
        beside = Operands(shown)
        return [
            lambda amount: _is_multiple(amount, self._prices.values, self._factors),
            lambda amount: self._operands.give(amount, beside),
            self._is_quotient,
            lambda amount: _is_bill(amount, self._prices.values[:_FEW], [1]),
        ]

    def _is_compound(self, target: Figure, named: list[float], beside: list[float]) -> bool:
        """Whether it is a midpoint, a bill of two lines, or a difference for a whole party."""
        gaps = sorted(abs(a - b) for a in [0, *beside] for b in [*beside, *named[-_FEW:]])
        return (
            _is_bill(target, named, [0.5])
            or _is_bill(target, self._prices.values, [1, *self._counts])
            or _is_multiple(target, gaps, [*self._counts, *_PARTY_SIZES])
        )

    def _is_worked_out(self, target: Figure, heading: str) -> bool:
        """Whether its words speak of a calculation whose result no source has a field for."""
        before, after = own_words(target)
        cues = set(re.findall(_WORKS_OUT, f"{heading} {before} {after}"))
        cues -= {"by", "new", "charge"}  # these stand beside copied amounts just as often
        is_shown = re.search(r"× ?\d|(?<![\d ])[ |*]*[+−]\W\Z", before)
        return bool(is_shown or (cues and cues.isdisjoint(self._prices.unused_fields)))

    def _is_quotient(self, target: Figure) -> bool:
        """Whether it is an amount for each of something, or the total of several columns."""
        totals, prices = self._operands.totals, self._prices.values
        amounts = sorted({*prices, *totals, *(a + b for a, b in combinations(totals, 2))})
        counts = [*totals, *_PARTY_SIZES, *(n for n in prices[-_SEVERAL:] if n % 1 == 0)]
        return _is_multiple(target, amounts, [1, *(1 / count for count in counts if count)])

    @cached_property
    def _counts(self) -> list[float]:
        return multipliers(self._sources, self._stated)

    @cached_property
    def _factors(self) -> list[float]:
        """Counts, their products and ratios, and rates."""
        counts = [1, *self._counts]
        percents = [*self._operands.percents, *(f.value for f in self._stated if f.is_percent)]
        products = {a * b for a, b in combinations(counts, 2)}
        factors = products | {a / b for a in counts for b in counts}
        factors |= {2 * product for product in products}  # two meals a day, or there and back
        return sorted(factors | {rate * n for rate in rates(percents[:_FEW]) for n in counts})


def _column(amount: Figure) -> str:
    """Return the heading of the amount's column, if it is in a table."""
    *above, row = amount.text.lower[max(0, amount.start - _TABLE) : amount.start].split("\n")
    table = list(takewhile(lambda line: line.startswith("|"), reversed(above)))
    if not (row.startswith("|") and table):
        return ""
    return "".join(table[-1].split("|")[row.count("|") :][:1])


def _completes_a_sum(target: Figure, beside: list[float]) -> bool:
    """Whether, with some amounts of the answer, it adds up to another of them, to the cent."""
    return len(beside) <= _SEVERAL_PARTS and any(
        is_subset_sum([part for part in beside if part < total], total - target.value, 0.005)
        for total in beside
        if target.value < total < _EXACT_SUMS
    )


def _is_multiple(target: Figure, amounts: Sequence[float], factors: Sequence[float]) -> bool:
    return any(is_near(amounts, target.value / f, target.margin / f) for f in factors if f)


def _is_bill(target: Figure, prices: Sequence[float], counts: Sequence[float]) -> bool:
    """Whether it is the sum of two prices, each times a count."""
    lines = sorted(price * n for price in prices for n in counts) if len(prices) <= _SEVERAL else []
    return any(is_near(lines, target.value - line, target.margin) for line in lines)


def _explains(way: Way, target: Figure) -> bool:
    """Whether the arithmetic gives the target, to the cent unless it is rounded, and few others."""
    step = target.margin / ROUNDING / target.scale
    trials = [(replace(target, is_exact=True), min(step, 1))]
    trials += [(target, step)] if target.is_rough or target.margin > 1 else []
    return any(way(amount) and not _fits_anything(way, amount, gap) for amount, gap in trials)


def _fits_anything(way: Way, target: Figure, step: float) -> bool:
    """Whether the same arithmetic gives several of the amounts around the target too."""
    around = (target.digits + step * n for n in _NEIGHBOURS)
    return sum(way(replace(target, digits=digits)) for digits in around if digits > 0) > 1
