"""The signal for a negation that a retelling adds or drops."""

import re
from collections.abc import Iterator
from functools import cache

from iris_core import Finding, Text, sentences, terms

from ..grounding.statements import NEGATION, Claim
from .alignment import OWN_VOICE, is_about, retold
from .judging import MOST_PLACES, finding
from .sources import Sources

DENIES = (
    r"(?:\b(?:not|never|cannot|no|nunca|neither|(?:fails?|failed|unable) to|lacks?|lacking)|n't)\b"
    r"(?! (?:only|just|solo|sólo|matter|doubt)\b|-)"
)
_SOURCE_DENIES = r"n(?:'t|(?<!\wn)(?:ot?|ever|unca|on(?=-))|(?<=cann)ot)\b(?! (?:only|just|solo)\b)"
_SOFT_NEGATION = (
    rf"{NEGATION}|\b(?:lack\w*|fail\w*|avoid\w*|instead|rather|few|little|hardly|unlike|non|free"
    r"|declin\w+|refus\w+|reject\w*|against|eliminat\w+|remov\w+|prevent\w*|zero|false|null"
    r"|yet to|postpon\w+|delay\w*|cancel\w*|steady|remains?"
    r"|un\w{5,}|only|ban\w*|prohibit\w*|exclud\w+|den(?:y|ie[sd]))\b"
)
_ABOUT_THE_SOURCE = r"\A (?:\w+ )?(?:specif|stat|given|detail|clear|say|disclos|further|reflect)"
_MAYBE = ("may ", "might ", "or ", "if ")
_OPEN = rf"\b(?:if|unless|why|whether)\b|\?|{OWN_VOICE}"
_CLAUSE_END = r"[,;:.(]| (?:but|and|while|because|which|that|pero|y) "
# "Shut until May" and "not open before May" agree.
_NOT_YET = r"\b(?:until|till|before|hasta|antes)\b"
_SCOPE = 4


def new_negation(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    """Judge a negation in what the agent said."""
    claim = retold(text, match, sources)
    if claim is None or re.search(_ABOUT_THE_SOURCE, claim.after) or claim.before.endswith(_MAYBE):
        return None
    denied = _scope(claim)
    places = [place for term in denied for place in sources.about({term})]
    closest = max(places, key=lambda place: _likeness(place, claim, denied), default=None)
    is_contrast = claim.before.endswith("but ")  # "A, but not B" is about A's subject
    if closest is None or len(closest.terms & claim.terms) < (1 if is_contrast else 2):
        return None
    is_key = sources.results and re.match(r"\w*['\"]?:", closest.after)  # it affirms nothing
    if is_key or not is_about(claim, closest, sources):
        return None
    if re.search(_NOT_YET, claim.after) and closest.says(_NOT_YET):
        return None
    # The source may put the same denial in other words, or in the sentence that answers this one.
    related = (place for place in places if len(place.terms & claim.terms) > 1)
    if closest.says(_SOFT_NEGATION) or _is_answered_no(closest) or any(map(_is_denied, related)):
        return None
    message = "The agent denies what its source affirms"
    return finding("flipped-negation", message, claim, closest.span("affirmed here"))


def lost_negations(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each negation in the sources that the agent left out."""
    claims = [Claim(text, s.start, s.end) for s in sentences(text)[:MOST_PLACES]]
    said = set().union(*(claim.terms for claim in claims))

    @cache
    def is_affirmed(denied: frozenset[str]) -> bool:
        return any(not place.says(NEGATION) for place in sources.about(set(denied)))

    for denial, match in sources.search(_SOURCE_DENIES, in_questions=True):
        if said.isdisjoint(terms(sources.text[match.end() : match.end() + 30])):
            continue
        denied = set(_scope(denial))
        if len(denied) < (2 if sources.wants_summary else 1) or denial.says(_OPEN):
            continue
        for claim in (claim for claim in claims if denied <= claim.terms):
            is_same_subject = terms(denial.before) & claim.terms
            if not is_same_subject or not is_about(claim, denial, sources):
                continue
            if not claim.says(_SOFT_NEGATION) and not is_affirmed(frozenset(denied)):
                message = "The agent affirms what its source denies"
                yield finding("flipped-negation", message, claim, denial.span("denied here"))


def _scope(negation: Claim) -> list[str]:
    """Return the first terms that a negation applies to."""
    clause = re.split(_CLAUSE_END, f"{negation.after} ")[0]
    return [term for word in clause.split() for term in sorted(terms(word))][:_SCOPE]


def _likeness(place: Claim, claim: Claim, denied: list[str]) -> tuple[int, int]:
    return len(place.terms.intersection(denied)), len(place.terms & claim.terms)


def _is_denied(place: Claim) -> bool:
    words = place.before.split()[-2 * _SCOPE :] + place.after.split()[:_SCOPE]
    return bool(re.search(NEGATION, " ".join(words)))


def _is_answered_no(place: Claim) -> bool:
    end = place.end + len(place.after)
    reply = place.text.lower[end : end + 60]
    return bool(re.match(r"\s*[\w ]{1,30}: \W*(?:no|sorry|i can't)\b", reply))
