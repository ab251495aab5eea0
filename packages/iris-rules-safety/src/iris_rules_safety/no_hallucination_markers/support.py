"""Tell whether the sources hold a figure, or lead to it."""

import re

from iris_core import cached_property, terms

from .amounts import Amounts
from .arithmetic import DIFFERENCES, SUMS, Operands
from .figures import Figure, readings
from .judging import MOST_PLACES
from .moments import days_between
from .number_words import spelled_measures, spelled_numbers
from .sources import Sources
from .units import Unit, conversions

_TOO_COMMON_IN_PROSE = r"\b(?:up to|by|new|after|more|sav\w+)\b"
_FORMULA = (
    r"\b(?:median|deviation|variance|percentile|correlation|monthly payment|instal?lment|compound"
    r"|future value|grows? to|cagr|bmi|weighted|mediana|cuota)"
)
_HANDFUL = 4
_SHORT = 12


class Support:
    """The figures in the sources, as grounds for the agent's."""

    def __init__(self, sources: Sources, stated: list[Figure]) -> None:
        self._sources = sources
        self._stated = stated

    def holds(self, figure: Figure) -> bool:
        """Whether a source has this very figure."""
        sources = self._sources
        if not any(sources.has_number(other.digits) for other in readings(figure)):
            return False
        if not sources.retells_prose or not (figure.is_percent or figure.is_money):
            return True
        same = sources.figures_by_value.get(figure.digits, [])[:MOST_PLACES]
        alike = [known for known in same if not _differ_in_kind(known, figure)]
        return not same or (bool(alike) and not self._is_misplaced(figure, alike))

    def is_new(self, figure: Figure) -> bool:
        """Whether no source has it, even rounded or in another unit."""
        return not (self.holds(figure) or self._restates(figure))

    def replaces_a_price(self, amount: Figure) -> bool:
        """Whether its words point to a price like it, which the agent left out."""
        return self._amounts.is_stand_in(amount)

    def leads_to(self, figure: Figure, shown: list[Figure]) -> bool:
        """Whether it can be worked out from the sources and the figures `shown` beside it."""
        sources, beside = self._sources, Operands(shown)
        if figure.digits in sources.spelled or self._takes_a_formula(figure):
            return True
        if self._restates(figure) or (not sources.retells_prose and beside.restate(figure)):
            return True
        if "day" in figure.nouns and figure.value in days_between(sources):
            return True
        # Whoever calculates in a summary, or in the source's own words, says so.
        is_retold = sources.retells_prose and len(sources.figures) > _HANDFUL
        if (is_retold or self._replaces_a_figure(figure, shown)) and not says_calculated(figure):
            return False
        if figure.is_money and sources.results:
            return any(self._amounts.give(other, shown) for other in readings(figure))
        return any(self._operands.give(other, beside) for other in readings(figure))

    def _restates(self, figure: Figure) -> bool:
        operands = self._operands
        if self._sources.retells_prose:
            alike = (f for f in self._sources.figures if not _differ_in_kind(f, figure))
            operands = Operands([known for known in alike if known.digits != figure.digits])
        return any(map(operands.restate, readings(figure))) or self._converts_words(figure)

    def _converts_words(self, figure: Figure) -> bool:
        """Whether it is a quantity that a source spells out, in another unit."""
        return figure.unit is not None and any(
            abs(converted - figure.value) <= 0.02 * figure.value
            for number, unit in self._measures
            for converted in conversions(number, unit, figure.unit)
        )

    @cached_property
    def _measures(self) -> list[tuple[float, Unit]]:
        return list(spelled_measures(self._sources.text))

    def _takes_a_formula(self, figure: Figure) -> bool:
        """Whether it is a statistic or a sum with interest that the sources do not give."""
        formula = re.search(_FORMULA, f"{figure.claim.before} {figure.claim.after[:_SHORT]}")
        has_inputs = len(self._sources.figures) > 2 and not self._sources.retells_prose
        if formula is None or not has_inputs:
            return False
        return not any(formula[0][:6] in known.label for known in self._sources.figures)

    def _replaces_a_figure(self, figure: Figure, shown: list[Figure]) -> bool:
        """Whether a short source has the same words, with a figure that the agent left out."""
        if len(self._sources.figures) > _SHORT or not figure.nouns:
            return False
        used, phrase = {other.value for other in shown}, _phrase(figure)
        return any(
            figure.nouns[0] in (*known.nouns, *terms(known.label))
            and len(phrase & known.claim.terms) > max(1, len(phrase) - 2)
            for known in self._sources.figures
            if known.value not in used and not self._is_asked(known)
        )

    def _is_asked(self, known: Figure) -> bool:
        return self._sources.wants_calculation and known.text is self._sources.subject.input.folded

    def _is_misplaced(self, figure: Figure, same: list[Figure]) -> bool:
        """Whether the words around it are those of another figure, and none are its own."""
        around = _phrase(figure)
        if any(around & _phrase(known) for known in same):
            return False
        return any(
            len(around & _phrase(known)) > 1
            for known in self._sources.figures[:MOST_PLACES]
            if (known.is_money, known.is_percent) == (figure.is_money, figure.is_percent)
        )

    @cached_property
    def _amounts(self) -> Amounts:
        return Amounts(self._sources, self._stated, self._operands)

    @cached_property
    def _operands(self) -> Operands:
        ask = self._sources.subject.input
        counts = [Figure(ask, a, b, n) for n, a, b in spelled_numbers(ask.lower) if n > 1]
        return Operands([*counts, *self._sources.figures])


def _differ_in_kind(known: Figure, figure: Figure) -> bool:
    """Whether one is no support for the other, as "30 days" is none for "30%"."""
    if known.is_percent != figure.is_percent:
        return known.value >= 1
    return figure.is_money and not known.is_money and bool(known.nouns)


def _phrase(figure: Figure) -> set[str]:
    """Return the terms of the phrase that a figure is in."""
    breaks = r"[,;] | and | with | while |\d"
    before, after = re.split(breaks, figure.claim.before), re.split(breaks, figure.claim.after)
    return terms(" ".join(before[-1].split()[-5:] + after[0].split()[:5]))


def says_calculated(figure: Figure) -> bool:
    """Whether the words next to it speak of a sum or a difference."""
    words = " ".join(figure.claim.before.split()[-4:] + figure.claim.after.split()[:2])
    return bool(re.search(f"{SUMS}|{DIFFERENCES}", re.sub(_TOO_COMMON_IN_PROSE, "", words)))
