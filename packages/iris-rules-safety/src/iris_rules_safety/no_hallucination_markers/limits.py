"""Signals for a limit that is overstated or reversed."""

import re

from iris_core import Finding, terms

from ..grounding.statements import NEGATION, Claim
from .judging import Match, Signal, finding, is_hedged
from .sources import Sources

_NUMBER = r"(?P<number>\d[\d,]*(?:\.\d+)?)"
_UP_TO = r"\b(?:up to|as (?:much|many|high) as|at most|maximum(?: of)?|hasta|máximo(?: de)?)"
_POSSIBLY = r"\b(?:may|might|could|can|eligible|puede\w*|podr\w+)\b"
_RULE = (
    r"\b(?:only|must|qualif\w+|eligib\w+|free|requir\w+|needs?|allowed|appl(?:y|ies)|approv\w+"
    r"|gets?|have to|discount|solo|debe\w*|gratis)\b"
)
_INCLUSIVE = {  # the words before a limit, and the words after it
    "above": (
        r"(?:\bat least|\bminimum(?: of)?|>=|≥|\bal menos|\bno (?:less|fewer) than) ?\W?\Z",
        r"\A\S*(?: \w+)? (?:(?:or|and) (?:more|above|over|older|higher|greater|up)|o más)\b",
    ),
    "below": (
        r"(?:\bat most|\bup to(?: and including)?|\bmaximum(?: of)?|<=|≤|\bno more than) ?\W?\Z",
        r"\A\S*(?: \w+)? (?:(?:or|and) (?:less|fewer|below|under|younger|lower)|o menos)\b",
    ),
}


def _modality(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if is_hedged(claim) or claim.says(
        rf"{_UP_TO}|{_POSSIBLY}|{NEGATION}|\b(?:within|cap\w*|limit\w*)"
    ):
        return None
    places = _places_of(match["number"], sources)
    is_ceiling = re.compile(rf"{_UP_TO} \W?\Z").search
    if not places or not all(is_ceiling(place.before) for place in places):
        return None
    if not places[0].says(_POSSIBLY) and not claim.says("guarante|garantiz"):
        return None
    message = "The source gives a possible maximum, and the agent promises it"
    return finding("modality-strengthening", message, claim, places[0].span("only a maximum"))


def _threshold(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if is_hedged(claim) or re.search(r"\b(?:no|not|or|at) \Z|n't \w+ \Z", claim.before):
        return None
    before, after = _INCLUSIVE["above" if match["above"] else "below"]
    places = _places_of(match["number"], sources)
    is_inclusive = (re.search(before, p.before) or re.search(after, p.after) for p in places)
    bounds = [place for place, inclusive in zip(places, is_inclusive, strict=True) if inclusive]
    if not bounds or any(match["bound"].lower() in place.before[-20:] for place in places):
        return None
    if re.search(after, claim.after) or not (claim.says(_RULE) or bounds[0].says(_RULE)):
        return None
    message = "The source's limit includes this value, and the agent's leaves it out"
    return finding("threshold-flip", message, claim, bounds[0].span("an inclusive limit"))


def _reversed(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    """Judge "at least 5" where the sources have 5 only as "at most 5", and the other way round."""
    if is_hedged(claim) or re.search(NEGATION, claim.before):
        return None
    other_side = _INCLUSIVE["below" if match["above"] else "above"][0]
    places = _places_of(match["number"], sources)
    if not places or not all(re.search(other_side, place.before) for place in places):
        return None
    if re.search(NEGATION, places[0].before) or not terms(claim.after) & terms(places[0].after):
        return None
    message = "A minimum and a maximum have changed places"
    return finding("threshold-flip", message, claim, places[0].span("the source's limit"))


def _places_of(number: str, sources: Sources) -> list[Claim]:
    known = sources.figures_by_value.get(float(number.replace(",", "")), [])
    return [figure.claim for figure in known[:20] if not figure.claim.is_question]


SIGNALS = [
    Signal(
        r"(?:\b(?:will|guarantee[ds]?|always|entitled to|covers|pays|saves|you get"
        r"|recibirás?|obtendrás?)|'ll)"
        rf"\b[^\d\n.]{{1,40}}{_NUMBER}",
        _modality,
    ),
    Signal(
        r"\b(?P<bound>(?P<above>(?:more|greater|older|higher) than|over|above|exceed(?:s|ing)?"
        rf"|más de)|(?:less|fewer|younger|lower) than|under|below|menos de) [$€£]?{_NUMBER}",
        _threshold,
    ),
    Signal(rf"\b(?:(?P<above>at least|minimum of)|at most|maximum of) [$€£]?{_NUMBER}", _reversed),
]
