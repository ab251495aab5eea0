"""The shape of a signal: a wording to look for, and a judge of each place that has it."""

import re
from collections.abc import Callable
from typing import NamedTuple

import regex

from iris_core import Finding, Link, Span, Stance, clause_at

from ..grounding.statements import NEGATION, Claim
from .sources import Sources

MOST_PLACES = 200
"""How many places one signal examines, since each may cost a pass over the sources."""

HEDGE = (
    r"\b(?:might|maybe|perhaps|probably|possibly|likely|guess|estimat\w+|i think|i believe"
    r"|typical(?:ly)?|usually|generally|normal(?:ly)?|often|healthy|ideal(?:ly)?|a good|counts as"
    r"|defaults? to|by default"
    r"|example|instance|e\.g|suppose|assum\w+|hypothetical\w*|if|unless|could|would"
    r"|suggest\w*|recommend\w*|propos\w+|how about|what about|consider|let's|shall|aim for|try"
    r"|(?:you|we|i) (?:can|may|should)"
    r"|quizás?|tal vez|podría\w*|sugiero|propongo|recomiendo|suelen?|ejemplo|estimad[oa]"
    r"|peut-être|pourrai\w+|vielleicht|könnte\w*|talvez|forse)\b|'d\b"
)
_NEW_CLAUSE = r"; |, but |\bi (?:checked|confirmed|see)\b|\bi can (?:see|confirm)\b"
_ASIDE = (
    r"[,;] (?:so|and|but|which|let|please|would|shall|do)\b|; | [-–] |—"
    r"|[,(] ?(?:normally|usually|typically|generally|probably|likely) (?:with)?in\b"
    r"| and (?:you|we|i) (?:can|may|should)\b"
)
_ASKS = r"\W*(?:is|are|does|do|did|was|can|will|should)\b"
_ADVISES = (
    r"an? \w+ with |\W*(?:\d\W+)?(?:(?:then|just|first|next(?: time)?|in future),? )?"
    r"(?:set|increase|raise|lower|reduce"
    r"|change|bump|keep|start|drink|wait|allow|use|avoid|evita|usa) (?!time|date|is\b)"
)
_CHANGED = (
    r"\b(?:now|after|once(?! (?:an?|per|every|each) )|anymore|again|ahora|después|tras"
    r"|maintenant|jetzt)\b"
)

Match = regex.Match[str]


class Signal(NamedTuple):
    """`judge` is asked about each match of the lower-case pattern `wording`."""

    wording: str
    judge: Callable[[Claim, Match, Sources], Finding | None]
    reads_code: bool = False


def finding(signal: str, message: str, claim: Claim, source: Span | None = None) -> Finding:
    """Report a claim, linked from the place in a source that says otherwise."""
    said = claim.span("contradicts the source" if source else "unsupported")
    return Finding(
        message=message,
        evidence=[said, source] if source else [said],
        link=Link.between(source, said) if source else None,
        signal=signal,
    )


def is_hedged(claim: Claim) -> bool:
    """Whether the claim is part of a question, proposal or guess."""
    before, after = re.split(_NEW_CLAUSE, claim.before)[-1], re.split(_ASIDE, claim.after)[0]
    clause = clause_at(claim.text, claim.start)
    own = (
        max(clause.end - claim.end, 0) if clause and clause.stance is Stance.STATED else len(after)
    )
    # What follows has a stance of its own, unless it is a condition that the value hangs on.
    after = after if re.match(r" (?:if|unless) (?!you\b)", after[own:]) else after[:own]
    is_asked = claim.is_question and (after == claim.after or re.match(_ASKS, claim.sentence))
    return bool(
        is_asked
        or re.match(_ADVISES, claim.before)
        or re.search(HEDGE, f"{claim.lead_in} {before} {after}")
    )


def is_changed(claim: Claim) -> bool:
    """Whether the sentence is about a later state than the sources describe."""
    return claim.says(_CHANGED)


def is_asserted(claim: Claim) -> bool:
    """Whether the sentence affirms something about the state that the sources describe."""
    clause = re.split(r"[,:;] ", claim.before)[-1]
    return not (is_hedged(claim) or is_changed(claim) or re.search(NEGATION, clause))
