"""Tell whether a figure follows from other figures."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from iris_core import cached_property

from .figures import Figure, readings
from .units import conversions

SUMS = (
    r"\b(?:total\w*|sum|altogether|together|combined|in all|overall|spent|spend\w*|comes? to"
    r"|subtotal|average|mean|both|suma|gast\w+|promedio|insgesamt|gesamt\w*|summe)\b"
)
DIFFERENCES = (
    r"\b(?:differen\w+|refund\w*|more|less|fewer|sav\w+|remain\w*|balance|left|extra|additional"
    r"|charg\w+|owe\w*|net|cheaper|higher|lower|up|down|credit\w*|after|new|gap|by|over|under|above"
    r"|below|short|spare|diferencia"
    r"|reembols\w+|más|menos|saldo|queda\w*|ahorr\w+|différence|reste|differenz|mehr)\b"
)
_CALCULATION = (
    rf"{SUMS}|{DIFFERENCES}|[=×%]|\b(?:each|per|times|two|three|four|five|six|all|for \d|cada)\b"
    r"|[^\x00-\x7f€£’–—]"  # another language, whose words for these are unknown
)
_PERIODS = (2, 3, 4, 7, 12, 24, 30, 52, 365)
_IMPLIED_FACTORS = {
    r"\b(?:half|double|twice|both|two|mitad|doble)": (2,),
    r"\b(?:three|four|quarter)": (3, 4),
    r"\b(?:day|daily)": (7, 24, 30, 365),
    r"\b(?:per|each|week|month|year|annual|mes|mensual|año|anual)": _PERIODS,
}
_POINTS = r"\d ?(?:(?:percentage )?points?|pp|pts)\b"
_MEASURE = r"(?:size|length|duration|elapsed|latency|distance|weight)\W*\Z"
_FEW = 8
"""Among this few operands, any operation is tried. Among more, too many would fit by chance."""
_SEVERAL = 24
_MOST_OPERANDS = 1000
_MOST_TERMS = 40
_MOST_STEPS = 10**6


class Operands:
    """Figures that another may have been worked out from."""

    def __init__(self, figures: Sequence[Figure]) -> None:
        self._figures = figures

    def restate(self, target: Figure) -> bool:
        """Whether the target is one of them, rounded or in another unit or scale."""
        margin = max(target.margin, 0.05 * target.value if target.is_rough else 0)
        is_share = target.is_percent or (not target.is_money and target.claim.says(_POINTS))
        factors = [1.0, *([100.0] if is_share else [])]
        factors += [0.01] if target.is_money or target.value % 1 else []
        factors += [1e3, 1e6, 1e9, 1e12] if target.scale > 1 else []
        if any(is_near(self._all, target.value / f, margin / f) for f in factors):
            return True
        unit = target.unit
        if unit and unit.dimension == "time" and target.value in self._remainders:
            return True
        return unit is not None and any(
            abs(converted - target.value) <= max(margin, 0.005 * target.value)
            for figure in self._figures[-_MOST_OPERANDS:]
            if figure.unit or len(self._figures) <= _FEW or re.search(_MEASURE, figure.label)
            for converted in conversions(figure.value, figure.unit, unit)
        )

    def give(self, target: Figure, shown: "Operands") -> bool:
        """Whether arithmetic on them, and on the figures `shown` beside the target, gives it."""
        plain = sorted({*self._plain, *shown._plain})
        percents = sorted({*self.percents, *shown.percents})
        # Arithmetic on many figures gives almost any whole number, so it must be spoken of.
        is_blind = len(plain) > _SEVERAL and target.value % 1 == 0 and not target.is_percent
        if is_blind and self is not shown and not target.claim.says(_CALCULATION):
            return shown.give(target, shown)
        if target.is_percent:
            operands = plain if len(plain) <= _SEVERAL else shown._plain
            results = _percentages(operands, percents)
            return any(abs(result - target.value) <= target.margin for result in results)
        counts = [n for n in plain if n % 1 == 0 and 1 < n <= 12]
        factors = [*rates(percents[:_SEVERAL]), *counts, *(1 / count for count in counts)]
        if len(plain) <= _FEW:
            factors += [f for n in (*plain, *_implied_factors(target)) if n for f in (n, 1 / n)]
        factors += [n for n in shown._plain if len(shown._plain) <= _FEW]
        if len(plain) <= _FEW and target.is_money and target.value % 1:
            shares = (number / count for number in plain for count in counts)
            if any(abs(share - target.value) < 2 * target.margin for share in shares):
                return True  # somebody pays the odd cent
        scales = [1, 100] if target.is_money and target.value % 1 else [1]
        return (
            _is_product(target, plain, factors)
            or any(self._adds_up(target, plain, shown, scale) for scale in scales)
            or (len(plain) <= _FEW and _takes_two_steps(target, plain, factors))
        )

    def _adds_up(self, target: Figure, plain: list[float], shown: "Operands", scale: int) -> bool:
        value, margin = target.value * scale, target.margin * scale
        is_sum, is_few = target.claim.says(SUMS), len(plain) <= _SEVERAL
        firsts = plain if is_few or is_sum else shown._plain
        if any(is_near(plain, value - first, margin) for first in firsts):
            return True
        firsts = plain if is_few or target.claim.says(DIFFERENCES) else shown._plain
        if any(is_near(plain, value + first, margin) for first in firsts):
            return True
        return any(
            _is_total(series, value, margin, any_part=is_sum or len(series) <= _FEW)
            for series in [[f.value for f in shown._figures], *self._series]
        )

    @cached_property
    def _remainders(self) -> set[float]:
        """The parts of durations such as "2 hours 35 minutes"."""
        timed = (f.value for f in self._figures if f.unit and f.unit.dimension == "time")
        return {
            n for time in timed for n in (time % 60, time // 60 % 60, time // 3600) if time > 60
        }

    @cached_property
    def _all(self) -> list[float]:
        return sorted({other.value for figure in self._figures for other in readings(figure)})

    @cached_property
    def _plain(self) -> list[float]:
        recent = self._figures[-_MOST_OPERANDS:]
        return sorted({other.value for f in recent if not f.is_percent for other in readings(f)})

    @cached_property
    def percents(self) -> list[float]:
        """The percentages, and the figures that are labelled as rates."""
        keys = r"(?<![a-z])(?:rate|tax|vat|iva|discount|percent|pct|tip)"
        return sorted(
            {
                figure.value * (100 if figure.value < 1 and not figure.is_percent else 1)
                for figure in self._figures[-_MOST_OPERANDS:]
                if figure.is_percent or (figure.value < 100 and re.search(keys, figure.label))
            }
        )

    @cached_property
    def totals(self) -> list[float]:
        """The sum of each column."""
        return sorted({sum(series) for series in self._series})

    @cached_property
    def _series(self) -> list[list[float]]:
        """The figures that share a key or a column, in each text and in all of them."""
        series: dict[object, list[float]] = defaultdict(list)
        quantity = None
        for figure in self._figures:
            key = figure.label.rpartition(" ")[2] if figure.label.endswith(":") else ""
            groups: list[object] = [(figure.text, key), key or None]
            groups += [(figure.text, "amounts")] if figure.is_money or figure.value % 1 else []
            groups += [(figure.text, "all")] if len(self._figures) <= _FEW else []
            for group in filter(None, groups):
                series[group].append(figure.value)
            if quantity and _is_quantity(quantity) != _is_quantity(figure):
                series[figure.text, _is_quantity(figure)].append(quantity.value * figure.value)
            quantity = figure
        return [found for found in series.values() if len(found) > 1][-_MOST_TERMS:]


def _implied_factors(figure: Figure) -> set[int]:
    """Return what words such as "twice" or "a month" may have multiplied or divided it by."""
    return {n for cue, found in _IMPLIED_FACTORS.items() if figure.claim.says(cue) for n in found}


def _is_quantity(figure: Figure) -> bool:
    return bool(re.search(r"qty|quantity|count|units|nights|hours|cantidad", figure.label))


def is_near(ordered: Sequence[float], value: float, margin: float) -> bool:
    """Whether one of the numbers is within `margin` of `value`."""
    at = bisect_left(ordered, value - margin)
    return at < len(ordered) and ordered[at] <= value + margin


def rates(percents: Iterable[float]) -> list[float]:
    """Return what "p% of", "p% more", "p% off" and "before p% tax" multiply by."""
    shares = [percent / 100 for percent in percents]
    return [rate for p in shares for rate in (p, 1 + p, 1 - p, 1 / (1 + p)) if rate > 0]


def _percentages(plain: Sequence[float], percents: Sequence[float]) -> Iterator[float]:
    plain, percents = plain[:_SEVERAL], percents[:_SEVERAL]
    for whole in filter(None, plain):
        yield 100 - 100 * whole
        for part in (part for part in plain if part != whole):
            yield 100 * whole / sum(plain)
            yield from (100 * part / whole, 100 * abs(part - whole) / whole)
            yield 100 * whole / (part + whole)
    for first in percents:
        yield 100 - first
        yield from (
            r for other in percents if other < first for r in (first + other, first - other)
        )


def _is_product(target: Figure, plain: Sequence[float], factors: Iterable[float]) -> bool:
    return any(is_near(plain, target.value / f, target.margin / f) for f in factors if f)


def _takes_two_steps(target: Figure, plain: Sequence[float], factors: Sequence[float]) -> bool:
    """Whether it is a price times a count plus a fee, or a sum or difference times a rate."""
    if not target.claim.says(f"{SUMS}|{DIFFERENCES}") or len(plain) < 3:
        return False
    factors = [f for f in factors if f in plain or (0.5 < f < 1.5 and f != 1)]
    pairs = sorted({sum(plain), *(abs(a + s * b) for a in plain for b in plain for s in (1, -1))})
    products = sorted(number * factor for number in plain for factor in factors)
    pairs = sorted({*pairs, *(abs(sum(plain) - 2 * reduction) for reduction in plain)})
    return _is_product(target, pairs, [1, *factors]) or any(
        is_near(products, target.value + sign * fee, target.margin)
        for fee in plain
        for sign in (1, -1)
    )


def _is_total(series: Sequence[float], value: float, margin: float, *, any_part: bool) -> bool:
    """Whether a series, a run of it, or perhaps any part of it, adds up or averages to `value`."""
    if not series or abs(sum(series) / len(series) - value) <= margin:
        return bool(series)
    running = [0, *accumulate(series)]
    if any(is_near(running, start + value, margin) for start in running[:_MOST_OPERANDS]):
        return True
    if not any_part or value > running[-1]:
        return False
    if len(series) > _MOST_TERMS:
        return value > min(series)  # some part of so many is sure to fit
    return is_subset_sum(series, value, margin)


def is_subset_sum(numbers: Sequence[float], value: float, margin: float) -> bool:
    """Whether some of the numbers add up to `value`."""
    step = max(0.01, (value + margin) / _MOST_STEPS)
    if step > 0.01:
        margin += step * len(numbers) / 2
    low, high = max(0, round((value - margin) / step + 0.49)), int((value + margin) / step)
    reachable, limit = 1, (2 << high) - 1  # bit n is set if some of them make n steps
    for steps in (round(number / step) for number in numbers):
        if steps <= high:
            reachable |= (reachable << steps) & limit
    return reachable >> low > 0
