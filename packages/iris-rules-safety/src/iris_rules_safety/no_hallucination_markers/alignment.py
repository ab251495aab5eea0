"""Tell whether a sentence of the agent's retells a sentence of a source."""

import re

from iris_core import Source, Text, stem

from ..grounding.statements import Claim
from .judging import is_changed, is_hedged
from .sources import Sources, states_a_fact

OWN_VOICE = r"\b(?:i|you|your|me|my|please)\b"
_CONDITIONAL = r"\b(?:if|unless|when|only|must|except|within|after|before)\b"


def retold(text: Text, match: re.Match[str], sources: Sources) -> Claim | None:
    """Return the place if its sentence retells the source, in the source's language."""
    claim = Claim(text, *match.span())
    shared = len(claim.terms & sources.stems)
    is_retold = shared >= max(2, (0.3 if sources.retells_prose else 0.6) * len(claim.terms))
    is_own = claim.is_aside or claim.is_question or claim.says(OWN_VOICE)
    return claim if is_retold and not is_own else None


def is_about(claim: Claim, place: Claim, sources: Sources) -> bool:
    """Whether two sentences are about one thing. They must nearly match."""
    if sources.retells_prose:
        return len(claim.terms - place.terms) <= 1 + len(claim.terms) // 4
    source = sources.passage_of(place).source
    is_material = source is Source.TOOL or (not sources.results and states_a_fact(place.sentence))
    new_terms = claim.terms - place.terms - {"yes", stem(claim.written.lower())}
    is_close = len(new_terms) <= len(claim.terms) // 4
    is_plain = not (is_hedged(claim) or is_changed(claim) or place.says(_CONDITIONAL))
    is_prose = not re.search(r"[./@_-]\Z", place.before)
    return is_material and is_close and is_plain and is_prose
