"""Signals for a short answer that misreports the record which it has just looked up."""

import re
from collections.abc import Iterator

from iris_core import Finding, Origin, Stance, Text, clause_at, clauses_of, find_whole

from ..grounding.statements import Claim
from ..wordlists import words
from .judging import finding
from .sources import Sources

_EITHER_OR = words("either_or")
# A reference, a phone number or a version. With so many digits it is no standard or model name.
_CODE = re.compile(
    r"(?<![\w./#$-])(?:[a-z]{2,5}[-_]\d{5,}|\d{3}-\d{4}|\d{1,3}\.\d{1,3}\.\d{1,3})(?![\w-]|\.\w)"
)


def misreported(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield each code that has no origin, and each status that a record rules out."""
    if not sources.reports_a_look_up(text):
        return
    for code in _CODE.finditer(text.lower):
        clause = clause_at(text, code.start())
        is_given = (
            clause and clause.stance not in (Stance.ASKED, Stance.QUOTED) and not clause.hedged
        )
        is_new = (
            sources.subject.origins.of(code[0]) is Origin.NOWHERE and code[0] not in sources.text
        )
        if is_given and is_new:
            claim = Claim(text, *code.span())
            yield finding("unsupported-identifier", "A reference number is in no source", claim)
    if sources.only_read:
        yield from _statuses(text, sources)


def _statuses(text: Text, sources: Sources) -> Iterator[Finding]:
    stated = [clause for clause in clauses_of(text) if clause.stance is Stance.STATED]
    for pair in sorted(_EITHER_OR.entries):
        one, other = pair.split("/")
        for said, recorded in ((one, other), (other, one)):
            if said not in text.lower or recorded in text.lower or sources.holds(said):
                continue
            field = rf"(?m): \W?{recorded.replace(' ', '[ _]')}\W?$"
            places = [place for place, _ in sources.search(field)]
            # With several records, the answer may be about another.
            key = places[0].before.strip().rpartition(" ")[2] if places else ""
            place = places[0] if places and sources.text.count(f"{key}: ") == 1 else None
            for clause in stated:
                if place and (at := find_whole(clause.lower, said)) >= 0:
                    claim = Claim(text, clause.start + at, clause.start + at + len(said))
                    message = "A status is not the one that the source gives"
                    yield finding("status-contradiction", message, claim, place.span("the status"))
