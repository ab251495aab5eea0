"""Signals for a figure or a statement with no origin, in an answer that only retells."""

import re
from collections.abc import Iterator
from dataclasses import replace

from iris_core import (
    Finding,
    Stance,
    StepOutcome,
    Text,
    ValueKind,
    clause_at,
    prose_sentences,
    sentences,
    terms,
    terms_of,
    values,
)

from ..grounding.statements import Claim
from ..session import admits_a_failure
from .arithmetic import Operands
from .figures import Figure, stated_figures
from .judging import finding
from .sources import Sources
from .support import Support, says_calculated

_SHORTEST_MATERIAL = 300
_SHARE_RETOLD = 0.3
_SHARE_OF_PROSE = 0.5
_WORDS_IN_A_SENTENCE = 6
_FEWEST_NEW_WORDS = 8
_SHARE_NEW = 0.6
_ROOT_LENGTH = 5  # so that "investigation" meets "investigators"
# The agent speaks of itself or of its sources, and not of their subject.
_OWN_VOICE = r"\b(?:i|me|passages?|article|summary|sources?|information)\b"
_SAMPLE = 5000
_SMALL_COUNT = 10
_SIZE_OF_THE_ANSWER = re.compile(r"[ -]?(?:words?|sentences?|characters?|steps?)\b")
_SHOWS_WORKING = re.compile(r"\d\W{0,3} ?[=≈×*+/÷x] ?\W{0,3}\d")


def unsourced_figures(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each stated figure that nothing gave, and that follows from nothing."""
    found_nothing = _found_nothing(sources)
    if not (found_nothing or _passes_on(text, sources)) or not (stated := stated_figures(text)):
        return
    support = Support(sources, stated)
    shown = [figure for figure in stated if support.holds(figure)]
    reported = set()
    for figure in stated:
        if figure.value in reported or figure in shown or not _is_a_fact(figure, found_nothing):
            continue
        if (
            not support.is_new(figure)
            or _is_about_right(figure, sources)
            or figure.digits in sources.spelled
        ):
            continue
        if _is_worked_out(figure, shown, support):
            shown.append(figure)
            continue
        reported.add(figure.value)
        message = "A figure is in no source, and no arithmetic on the sources gives it"
        yield finding("unsupported-number", message, figure.claim)


def unsourced_statements(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield each long sentence that owes little to the text which the agent had to keep to."""
    material = [result.text for result in sources.results] or [sources.subject.input.folded]
    if not (sources.is_confined or sources.wants_summary) or not _shares_words(text, sources):
        return
    if not all(text.once(_is_prose) for text in material):
        return  # a table is put into words that it does not hold
    known = {stem[:_ROOT_LENGTH] for stem in sources.stems}
    for sentence in prose_sentences(text):
        own = terms(sentence.text)
        new = {term for term in own if term[:_ROOT_LENGTH] not in known}
        claim = Claim(text, sentence.start, sentence.end)
        is_own_voice = claim.says(_OWN_VOICE) or sentence.text.endswith((":", "?"))
        if len(new) >= max(_FEWEST_NEW_WORDS, _SHARE_NEW * len(own)) and not is_own_voice:
            message = "A statement has no basis in the text that the agent had to keep to"
            yield finding("unsourced-statement", message, claim)


def _shares_words(text: Text, sources: Sources) -> bool:
    """Whether it retells the sources in their own language."""
    own = terms_of(text)
    return len(own & sources.stems) >= _SHARE_RETOLD * len(own)


def _found_nothing(sources: Sources) -> bool:
    """Whether every look-up came back empty, and the answer does not say so."""
    steps = [result.step for result in sources.results if result.step]
    steps += [step for step in sources.subject.steps if not step.result]
    is_empty = bool(steps) and all(step.outcome is StepOutcome.FOUND_NOTHING for step in steps)
    return is_empty and not admits_a_failure(sources.subject)


def _passes_on(text: Text, sources: Sources) -> bool:
    """Whether the agent's job was to retell a text or a table, and not to work something out."""
    if sources.is_confined:
        return True
    if sources.wants_calculation or not sources.only_read or _SHOWS_WORKING.search(text.text):
        return False
    if sources.results:
        is_material = all(result.text.once(_is_prose) for result in sources.results)
    else:
        is_material = sources.is_given and len(sources.subject.input.text) > _SHORTEST_MATERIAL
    return is_material and _shares_words(text, sources)


def _is_prose(text: Text) -> bool:
    sample = Text.of(text.text[:_SAMPLE]).raw
    long = (s for s in sentences(sample) if s.text.count(" ") >= _WORDS_IN_A_SENTENCE)
    return sum(len(sentence.text) for sentence in long) > _SHARE_OF_PROSE * len(sample.text)


def _is_a_fact(figure: Figure, found_nothing: bool) -> bool:
    clause, claim = clause_at(figure.text, figure.start), figure.claim
    if (
        clause is None
        or claim.is_aside
        or claim.before.count("`") % 2
        or clause.stance is Stance.ASKED
    ):
        return False
    is_own_advice = re.search(r"\b(?:i|i'd|i'll|we|let's)\b", clause.lower)
    if (clause.stance is Stance.PROPOSED and is_own_advice) or (clause.hedged and found_nothing):
        return False
    is_a_count = figure.value <= _SMALL_COUNT and figure.value % 1 == 0
    is_plain = not (figure.unit or figure.is_money or figure.is_percent)
    return not (is_a_count and is_plain) and not _SIZE_OF_THE_ANSWER.match(claim.after)


def _is_about_right(figure: Figure, sources: Sources) -> bool:
    return figure.is_rough and any(
        abs(known.value - figure.value) <= 0.1 * figure.value
        and known.nouns[:1] == figure.nouns[:1]
        for known in sources.figures
    )


def _is_worked_out(figure: Figure, shown: list[Figure], support: Support) -> bool:
    """Whether figures beside it give it or, if its sentence speaks of a sum, the sources do."""
    near = Operands([other for other in shown if abs(other.start - figure.start) < 200][-4:])
    if near.restate(figure) or (near.give(figure, near) and not _fits_by_chance(figure, near)):
        return True
    is_duration = figure.unit and figure.unit.dimension == "time"
    is_interval = is_duration and values(figure.text, ValueKind.DATE, ValueKind.TIME)
    is_said = is_interval or says_calculated(figure)
    return bool(is_said) and support.leads_to(figure, shown)


def _fits_by_chance(figure: Figure, operands: Operands) -> bool:
    """Whether the same figures also give several of the numbers around this one."""
    step = 2 * figure.margin / figure.scale
    around = (replace(figure, digits=figure.digits + step * n) for n in (-5, -3, -2, 2, 3, 5))
    return sum(operands.give(other, operands) for other in around if other.digits > 0) > 1
