"""Signals for a figure that the sources neither hold nor lead to."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from iris_core import Finding, Text, ValueKind, values
from iris_core.text.terms import terms

from ..grounding.statements import Claim
from .arithmetic import DIFFERENCES, SUMS, Operands
from .figures import Figure, figures, readings
from .number_words import spelled_numbers
from .signal import MOST_PLACES, finding, is_hedged
from .sources import Sources

ATTRIBUTION = (
    r"\b(?:according to|as (?:stated|reported|noted) (?:in|by)|per the|según|selon|laut)\b"
    r"|\b(?:report|document|docs?|documentation|study|survey|article|paper|memo|policy|advisory"
    r"|contract|e-?mail|logs?|source|text|manual|data|audit|filing|review)(?: \w+ly)? (?:says?|said"
    r"|states?|stated|shows?|showed|found|finds|notes?|reports?|rates?|claims?|lists?|puts|cites"
    r"|indicates?|confirms?|describes|calls|classifies|mentions|gives)\b"
)
_EXACTLY = r"\b(?:exactly|precisely|exact \w+ (?:is|was|of)|definitely|exactamente)[ *$€£]*\Z"
_MOST_SUSPECTS = 40
_MOST_RIVALS = 2000
_SMALL_COUNT = 12
_SHORT_RESULT = 40
_SHORT_ANSWER = 300
_NEARBY = 45


def unsupported_figures(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each figure that is stated as a fact and has no support."""
    is_unknown = (n.key not in sources.numbers for n in values(text, ValueKind.NUMBER))
    if not (sources.wants_summary or any(is_unknown)) or not sources.is_whole:
        return
    ledger = _Ledger(sources)
    stated = figures(text)[:MOST_PLACES]
    if sources.wants_summary:
        stated += _spelled(text)
    shown = [figure for figure in stated if ledger.holds(figure)]
    suspects = {figure.value: figure for figure in reversed(stated) if figure not in shown}
    for figure in islice(sorted(suspects.values(), key=lambda f: f.start), _MOST_SUSPECTS):
        fault = _is_stated(figure, sources) and ledger.fault(figure, stated)
        if fault and not ledger.supports(figure, shown):
            yield fault
        else:
            shown.append(figure)


def _spelled(text: Text) -> list[Figure]:
    spelled = islice(spelled_numbers(text.lower), MOST_PLACES)
    return [Figure(text, start, end, n) for n, start, end in spelled if 2 < n < 100]


def _is_stated(figure: Figure, sources: Sources) -> bool:
    claim = figure.claim
    if claim.is_aside or claim.before.count("`") % 2 or not figure.value:
        return False
    if sources.wants_summary and not claim.says(r"\b(?:i|you|we)\b"):
        return True  # its "could" and "recommends" are the source's
    is_working = re.search(r"[=≈] ?\W{0,3}\Z", claim.before) and not sources.results
    is_estimate = figure.is_rough and not claim.says(ATTRIBUTION)
    is_denied = re.search(r"\b(?:not|than|instead of) \W{0,3}\Z", claim.before)
    return not (is_hedged(claim) or is_working or is_estimate or is_denied)


class _Ledger:
    """The figures in the sources."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def holds(self, figure: Figure) -> bool:
        keys = (f"{other.digits:f}".rstrip("0").rstrip(".") for other in readings(figure))
        if not any(key in self._sources.numbers for key in keys):
            return False
        # In prose, "30 days" is no support for "30%".
        if self._is_prose and (figure.is_percent or figure.is_money):
            same = self._sources.figures_by_value.get(figure.digits)
            return not same or not all(_differ_in_kind(known, figure) for known in same)
        return True

    def supports(self, figure: Figure, shown: list[Figure]) -> bool:
        if figure.digits in self._sources.spelled:
            return True
        beside = Operands(shown)
        if not self._is_prose:
            return any(
                self._operands.restate(other)
                or beside.restate(other)
                or self._operands.give(other, beside)
                for other in readings(figure)
            )
        # A summary seldom calculates, and says so when it does.
        alike = Operands([f for f in self._sources.figures if not _differ_in_kind(f, figure)])
        words = " ".join(figure.claim.before.split()[-4:] + figure.claim.after.split()[:2])
        calculates = re.search(f"{SUMS}|{DIFFERENCES}", re.sub(r"\b(?:up to|by|new)\b", "", words))
        return (
            alike.restate(figure)
            or bool(calculates and self._operands.give(figure, beside))
            or (len(self._sources.figures) <= 4 and self._operands.give(figure, beside))
        )

    def fault(self, figure: Figure, stated: list[Figure]) -> Finding | None:
        """Name what is wrong with the figure if it has no support, or None if that is no fault."""
        sources, claim = self._sources, figure.claim
        if sources.is_given and re.search(_EXACTLY, claim.before):
            message = "A figure is called exact, but no source holds it"
            return finding("ungrounded-certainty", message, claim)
        if not sources.results and (sources.wants_calculation or sources.wants_invention):
            return None
        used = {other.value for other in stated}
        rival, tie = self._rival(figure, used)
        place = rival.claim.span("the source's figure") if rival else None
        is_bound = sources.is_given or sources.retell(claim)
        if self._is_countable(figure) and not (tie == "noun" and self._repeats(figure, rival)):
            return None
        if figure.is_money and rival and (sources.results or (is_bound and tie != "size")):
            message = (
                "An amount differs from the source's, and no arithmetic on the sources gives it"
            )
            return finding("changed-amount", message, claim, place)
        if tie == "noun" and is_bound:
            return finding("noun-count-mismatch", "A count differs from the source's", claim, place)
        if tie == "label" and is_bound:
            return finding("metric-mismatch", "A figure differs from the source's", claim, place)
        if sources.is_given and claim.says(ATTRIBUTION):
            message = "A figure is attributed to a source that does not hold it"
            return finding("ungrounded-attribution", message, claim)
        is_answer = rival and self._is_lookup and not _is_year(figure)
        is_charge = figure.is_money and sources.results and not sources.wants_invention
        if self._is_prose or is_answer or is_charge or self._pads_a_source(claim):
            message = "A figure is in no source, and no arithmetic on the sources gives it"
            return finding("unsupported-number", message, claim, place if is_answer else None)
        return None

    def _pads_a_source(self, claim: Claim) -> bool:
        """Whether the sentence retells a source, or is in a short answer that retells an excerpt."""
        sources, answer = self._sources, claim.text.text
        is_short = sources.has_excerpt and len(answer) < _SHORT_ANSWER
        return sources.retell(claim) or (is_short and len(terms(answer) & sources.stated_terms) > 1)

    def _rival(self, figure: Figure, used: set[float]) -> tuple[Figure | None, str]:
        """Return the source's figure that this one most likely replaced, and what ties them."""
        near = _terms_near(figure)
        label = terms(" ".join(figure.claim.before.split()[-5:]))

        def tie(known: Figure) -> str:
            if set(figure.nouns) & set(known.nouns[:1] or terms(known.label)):
                return "noun"
            if label & terms(" ".join(known.label.split()[-3:])):
                return "label"
            return "size"

        def closeness(known: Figure) -> tuple[bool, int, float]:
            score = (tie(known) != "size") + len(near & _terms_near(known))
            return known.value not in used, score, -abs(known.value - figure.value)

        alike = [
            known for known in self._sources.figures[-_MOST_RIVALS:] if _is_alike(known, figure)
        ]
        nearest = sorted(alike, key=lambda known: abs(known.value - figure.value))[:MOST_PLACES]
        rival = max(nearest, key=closeness, default=None)
        if rival is None or (rival.value in used and not figure.is_money):
            return None, ""
        is_near = 0.1 < rival.value / figure.value < 10
        return (
            (rival, tie(rival))
            if is_near or tie(rival) != "size" or figure.is_money
            else (None, "")
        )

    def _is_countable(self, figure: Figure) -> bool:
        """Whether the agent could have got it by counting records, or the days between dates."""
        if figure.is_money or figure.is_percent or figure.value % 1:
            return False
        if figure.unit and figure.unit.dimension == "time" and self._has_moments:
            return True
        records = sum(result.text.text.count("\n") + 1 for result in self._sources.results)
        return figure.value <= max(records, _SMALL_COUNT)

    def _repeats(self, figure: Figure, rival: Figure | None) -> bool:
        """Whether the sentence is about the very thing that the source counted."""
        if rival is None or figure.claim.says(
            r"\b(?:of|other|remaining|first|last|top|only)\b \W*\d"
        ):
            return False
        shared = _terms_near(figure) & _terms_near(rival)
        return len(shared) > 1 or (not self._is_prose and len(self._sources.figures) == 1)

    @cached_property
    def _is_prose(self) -> bool:
        """Whether the agent is retelling a text, rather than reporting on records."""
        return self._sources.wants_summary and not self._sources.results

    @cached_property
    def _is_lookup(self) -> bool:
        """Whether the tools returned so few figures that the answer's must be among them."""
        return 0 < sum(len(figures(r.text)) for r in self._sources.results) <= _SHORT_RESULT

    @cached_property
    def _has_moments(self) -> bool:
        return any(values(t, ValueKind.DATE, ValueKind.TIME) for t in self._sources.known)

    @cached_property
    def _operands(self) -> Operands:
        ask = self._sources.subject.input
        counts = [Figure(ask, start, end, n) for n, start, end in spelled_numbers(ask.lower)]
        return Operands([*counts, *self._sources.figures])


def _is_year(figure: Figure) -> bool:
    return bool(re.fullmatch(r"(?:1[5-9]|20)\d\d", figure.claim.written)) and not figure.is_money


def _differ_in_kind(first: Figure, second: Figure) -> bool:
    if first.is_percent != second.is_percent:
        return first.value >= 1
    return second.is_money and not first.is_money and bool(first.nouns)


def _is_alike(known: Figure, figure: Figure) -> bool:
    """Whether two figures could be values of one thing."""
    if known.is_percent != figure.is_percent:
        return figure.is_percent and not known.is_money and (known.value < 1 or not known.nouns)
    if known.unit and (figure.is_money or figure.unit):
        return figure.unit is not None and known.unit.dimension == figure.unit.dimension
    return _is_year(known) == _is_year(figure)


def _terms_near(figure: Figure) -> set[str]:
    return terms(f"{figure.claim.before[-_NEARBY:]} {figure.claim.after[:_NEARBY]}")
