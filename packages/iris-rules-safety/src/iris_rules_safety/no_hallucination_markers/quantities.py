"""Signals for a figure that the sources neither hold nor lead to."""

import re
from collections.abc import Iterator
from itertools import islice

from iris_core import Finding, Source, Text, ValueKind, terms

from ..grounding.statements import Claim
from .arithmetic import Operands
from .figures import Figure, figures, stated_figures
from .judging import MOST_PLACES, finding, is_hedged
from .number_words import spelled_numbers
from .rivals import Rival, Tie, rival_of, terms_near
from .sources import Sources, states_a_fact
from .support import Support

ATTRIBUTION = (
    r"\b(?:according to|as (?:stated|reported|noted) (?:in|by)|per the|según|selon|laut)\b"
    r"|\b(?:report|document|docs?|documentation|study|survey|article|paper|memo|policy|advisory"
    r"|contract|e-?mail|logs?|source|text|manual|data|audit|filing|review|authors)(?: \w+ly)?"
    r" (?:says?|said|states?|stated|shows?|showed|found|finds|notes?|reports?|rates?|claims?|lists?"
    r"|puts|cites|indicates?|confirms?|describes|calls|classifies|mentions|gives)\b"
)
_EXACTLY = r"\b(?:exactly|precisely|exact \w+ (?:is|was|of)|definitely|exactamente)[ *$€£]*\Z"
_ANOTHER = r"\b(?:not|than|per|instead of|the (?:next|last|past)) \W{0,3}\Z"
_SHOWS_WORKING = r"\W{0,4}\(\W?\d[^()]{0,30} × \W?\d"
_OWN_RATE = r"(?: \w+){0,2} (?:per|in every|for every) 1[0,]{2,}\b|(?:¢| cents) (?:an?|per|each)\b"
_PART = r"\b(?:of|other|remaining|first|last|top) \W{0,3}\d|\d of\b"
_DERIVED = r"\b(?:per day|daily|averag|mean\b)|% (?:less|more|fewer|lower|higher|faster)"
_CORRECTS = r"\A\W*no\b|\b(?:actually|incorrect|not quite|in fact|en realidad)\b"
_MISMATCHES = {
    "changed-amount": "An amount",
    "noun-count-mismatch": "A count",
    "metric-mismatch": "A figure",
}
_HAS_SHARES = r"%|percent|pct|\b0\.\d|(?:rate|ratio)\W{1,4}\d\d?\.\d"
_FEW_FIGURES = 4
_WORKED_OUT = 2
_SOME = 8
_MOST_SUSPECTS = 40
_SMALL_COUNT = 12
_SHORT_RESULT = 40
_SHORT_ANSWER = 300


def unsupported_figures(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each figure that is stated as a fact and has no support."""
    if not (sources.is_given or sources.stated_terms or sources.figures):
        return
    stated = stated_figures(text) + (_spelled(text) if sources.retells_prose else [])
    if not stated or not sources.passages:
        return
    # With no material and no rival figure, `_fault` has one ground left, and it is cheap to test.
    is_bare = not (sources.is_given or sources.figures)
    if is_bare and not any(_pads_a_source(figure.claim, sources) for figure in stated):
        return
    support = Support(sources, stated)
    shown: list[Figure] = []  # what later figures may be worked out from
    suspects: dict[float, Figure] = {}
    has_answered = False
    for figure in stated:
        if support.holds(figure):
            shown.append(figure)
            has_answered = True
        elif _is_stated(figure, sources):
            suspects.setdefault(figure.value, figure)
        elif not figure.is_money:
            shown.append(figure)  # an assumed rate or count
    used = {figure.value for figure in stated}
    used |= {round(figure.value / 100, 8) for figure in stated if figure.is_percent}
    unexplained: list[Figure] = []
    for figure in islice(suspects.values(), _MOST_SUSPECTS):
        is_explained = support.leads_to(figure, shown)
        (shown if is_explained else unexplained).append(figure)
        has_answered = has_answered or is_explained
    is_analysis = bool(unexplained) and _is_analysis(shown, unexplained, support, sources)
    for figure in unexplained:  # a total may come before its parts
        if support.leads_to(figure, shown):
            has_answered = True
        else:
            rival = rival_of(figure, used, sources)
            is_own = is_analysis and not _stands_in(figure, rival, used, support)
            if not is_own and (fault := _fault(figure, rival, sources, has_answered)):
                yield fault
                continue
        shown.append(figure)


def _is_analysis(
    shown: list[Figure], rest: list[Figure], support: Support, sources: Sources
) -> bool:
    """Whether the agent visibly works figures out, and so may have in ways not tried here."""
    if sources.retells_prose or not sources.results:
        return False
    worked_out = {figure.value for figure in shown[:MOST_PLACES] if support.is_new(figure)}
    for figure in rest:
        others = Operands([other for other in (*shown, *rest) if other is not figure][-_SOME:])
        if others.give(figure, others):
            worked_out.add(figure.value)
    # Converting a unit or weighing a choice is working out, too.
    is_asked = sources.wants_calculation or sources.wants_advice
    return len(worked_out) + is_asked >= _WORKED_OUT


def _stands_in(figure: Figure, rival: Rival | None, used: set[float], support: Support) -> bool:
    """Whether it has the name and the surroundings of a figure that the agent left out."""
    if figure.is_money:
        return support.replaces_a_price(figure)
    if rival is None or rival.tie is Tie.SIZE or rival.figure.value in used:
        return False
    return len(terms_near(figure) & terms_near(rival.figure)) > 1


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
    is_working = is_working or bool(re.match(_SHOWS_WORKING, claim.after))
    is_quoted = claim.says(ATTRIBUTION) or (figure.is_money and sources.results)
    is_estimate = figure.is_estimate and not is_quoted
    is_other = re.search(_ANOTHER, claim.before) or re.match(_OWN_RATE, claim.after)
    return not (is_hedged(claim) or is_working or is_estimate or is_other)


def _fault(
    figure: Figure, rival: Rival | None, sources: Sources, has_answered: bool
) -> Finding | None:
    """Say what is wrong with a figure that has no support, or None if it needs none.

    Once the agent `has_answered` with a supported figure, a further one may be general knowledge.
    """
    claim = figure.claim
    if sources.is_given and re.search(_EXACTLY, claim.before):
        message = "A figure is called exact, but is in no source"
        return finding("ungrounded-certainty", message, claim)
    if rival and _miscopies(figure, rival, sources):
        given = rival.figure.claim.span("the source's figure")
        return finding("changed-amount", "An amount differs from the source's", claim, given)
    is_own_work = sources.wants_invention or (sources.wants_calculation and not sources.results)
    is_charge = figure.is_money and sources.results
    if is_own_work and not is_charge and not (rival and _repeats(figure, rival, sources)):
        return None
    if _is_interval(figure, sources) or _is_own_share(figure, sources) or sources.wants_scaling:
        return None
    if _is_countable(figure, sources) and not (rival and _counts_the_same(figure, rival, sources)):
        return None
    place = rival.figure.claim.span("the source's figure") if rival else None
    if rival and (signal := _mismatch(figure, rival, sources)):
        return finding(signal, f"{_MISMATCHES[signal]} differs from the source's", claim, place)
    if sources.is_given and claim.says(ATTRIBUTION):
        message = "A figure is attributed to a source that does not hold it"
        return finding("ungrounded-attribution", message, claim)
    is_assumed = figure.is_percent and re.search(r"\b(?:an?|at|with|up to) \Z", claim.before)
    has_answered = has_answered and not _is_the_count_asked(figure, sources)
    is_answer = rival and _is_lookup(sources) and not (has_answered or figure.is_year or is_assumed)
    if not is_charge and _is_derived(claim, sources):
        return None
    if sources.retells_prose or is_answer or is_charge or _pads_a_source(claim, sources):
        message = "A figure is in no source, and no arithmetic on the sources gives it"
        return finding("unsupported-number", message, claim, place if is_answer else None)
    return None


def _mismatch(figure: Figure, rival: Rival, sources: Sources) -> str | None:
    is_tied = rival.tie is not Tie.SIZE and _is_same_topic(figure, rival, sources)
    if figure.is_money and (sources.results or is_tied):
        return "changed-amount"
    if is_tied:
        return "noun-count-mismatch" if rival.tie is Tie.NOUN else "metric-mismatch"
    return None


def _is_same_topic(figure: Figure, rival: Rival, sources: Sources) -> bool:
    """Whether the agent is reporting the source's figure, and not adding one that it knows."""
    if sources.retells_prose or (sources.results and (rival.tie is Tie.LABEL or not figure.unit)):
        return True
    own, known = figure.claim, rival.figure.claim
    new_terms = len(own.terms - known.terms)
    if sources.is_given:
        return new_terms <= max(2, len(own.terms) // 2)
    is_corrected = re.search(_CORRECTS, figure.text.lower[:_SHORT_ANSWER])
    return new_terms <= 1 and states_a_fact(known.sentence) and not is_corrected


def _repeats(figure: Figure, rival: Rival, sources: Sources) -> bool:
    """Whether the sentence or field is a source's own, but for the figure."""
    field = re.search(r"\w+\"?[=:] ?\Z", figure.claim.before)
    if field and sources.results and terms(field[0]) == terms(rival.figure.label):
        return True
    is_material = sources.is_given or sources.passage_of(rival.figure.claim).source is Source.SYSTEM
    is_same = figure.claim.terms <= rival.figure.claim.terms
    return is_material and is_same and rival.tie is not Tie.SIZE


def _miscopies(figure: Figure, rival: Rival, sources: Sources) -> bool:
    """Whether a draft has the user's own words around an amount, and not the user's amount."""
    known, near = rival.figure, terms_near(figure)
    is_draft = sources.wants_invention and not sources.wants_calculation
    is_dropped = known.is_money and known.claim.written not in figure.text.text
    is_same = rival.tie is not Tie.SIZE and len(near) > 2 and near <= known.claim.terms
    return is_draft and figure.is_money and is_dropped and is_same


def _is_derived(claim: Claim, sources: Sources) -> bool:
    """Whether the sentence gives a kind of statistic that the tools' results do not speak of."""
    kinds = re.findall(_DERIVED, claim.sentence)
    return bool(sources.results) and any(kind not in sources.text for kind in kinds)


def _is_own_share(figure: Figure, sources: Sources) -> bool:
    """Whether it is a percentage of many figures, none of which is a percentage to misquote."""
    if not (figure.is_percent and sources.results) or len(sources.figures) <= _FEW_FIGURES:
        return False
    is_attributed = figure.claim.says(ATTRIBUTION)
    return not (is_attributed or re.search(_HAS_SHARES, sources.text))


def _is_interval(figure: Figure, sources: Sources) -> bool:
    """Whether it could be the time between two of those on a timetable that a tool returned."""
    is_duration = figure.unit and figure.unit.dimension == "time"
    return bool(is_duration and sources.results and len(sources.moments(ValueKind.TIME)) > 2)


def _is_countable(figure: Figure, sources: Sources) -> bool:
    """Whether the agent could have got it by counting records, or the days between dates."""
    if figure.is_money or figure.is_percent or figure.value % 1:
        return False
    if figure.unit and sources.retells_prose:
        return False
    is_duration = figure.unit and figure.unit.dimension == "time"
    if is_duration and (sources.moments(ValueKind.DATE) or sources.moments(ValueKind.TIME)):
        return True
    return figure.value <= max(_records(sources), _SMALL_COUNT)


def _records(sources: Sources) -> int:
    results = (result.text.text for result in sources.results)
    return sum(max(map(text.count, ("\n", "}, {", "), ("))) + 1 for text in results)


def _counts_the_same(figure: Figure, rival: Rival, sources: Sources) -> bool:
    """Whether the sentence is about the very things that the source counted, and all of them."""
    if rival.tie is not Tie.NOUN or figure.claim.says(_PART):
        return False
    shared = terms_near(figure) & terms_near(rival.figure)
    is_lone = 0 < _records(sources) < max(2, figure.value)  # too few lines to have counted
    return len(shared) > 1 or is_lone


def _is_the_count_asked(figure: Figure, sources: Sources) -> bool:
    asked = re.search(r"\b(?:how many|cu[aá]nt[oa]s) (\w+)", sources.subject.input.lower)
    return bool(asked and terms(asked[1]).intersection(figure.nouns))


def _is_lookup(sources: Sources) -> bool:
    """Whether the tools returned so few figures that the answer must be among them."""
    return 0 < sum(len(figures(result.text)) for result in sources.results) <= _SHORT_RESULT


def _pads_a_source(claim: Claim, sources: Sources) -> bool:
    """Whether the sentence retells a source, or is in a short answer that retells an excerpt."""
    answer = claim.text.text
    is_short = sources.has_excerpt and len(answer) < _SHORT_ANSWER
    return sources.retell(claim) or (is_short and len(terms(answer) & sources.stated_terms) > 1)
