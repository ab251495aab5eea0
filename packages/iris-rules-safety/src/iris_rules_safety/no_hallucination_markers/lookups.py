"""Signals for a short answer that misreports the record which it has just looked up."""

import re
from collections.abc import Iterator

from iris_core import (
    Finding,
    Origin,
    Stance,
    Text,
    clause_at,
    clauses_of,
    find_whole,
    lazy_regex,
    terms,
    unaccented,
)

from ..grounding.statements import Claim
from ..wordlists import words
from .judging import finding, is_asserted, is_hedged
from .sources import Sources

_EITHER_OR = words("either_or")
# A reference, a phone number or a version. With so many digits it is no standard or model name.
_CODE = lazy_regex(
    r"(?<![\w./#$-])(?:[a-z]{2,5}[-_](?:\d{4}-)?\d{5,}|\d{3}-\d{4}|\d{1,3}\.\d{1,3}\.\d{1,3}"
    r"|(?=[a-f\d]*\d[a-f])(?=[a-f\d]*[a-f]\d)[a-f\d]{7,40}|[\w.+-]+@[\w-]+(?:\.[\w-]+)+)(?![\w-]|\.\w)"
)
_WAITS = r"(?m)(?:state|status|decision): \W?(?:pending|awaiting|under.review|queued|changes.req)"
_FINISHED = lazy_regex(r"\b(?:completed|issued|approved|delivered|shipped|finished|succeeded)\b")
_CURRENCIES = {"usd": r"\$|\busd\b|dollars?", "eur": r"€|\beur(?:os?)?\b", "gbp": r"£|\bgbp\b"}
_NAME = lazy_regex(
    r"(?:(?<=\bis )|(?<=\bto )|(?<=\bby )|(?<=\bwas )|^)[A-Z][a-z]+ [A-Z][a-z]+\b(?! [A-Z])"
)
_QUOTED_ERROR = lazy_regex(r"[`\"“]((?:\w*error|fatal|\w*exception)\b[^`\"”\n]{10,200})[`\"”]")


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
    if sources.changed_nothing:
        yield from _statuses(text, sources)
        yield from _flags(text, sources)
        yield from _still_open(text, sources)
        yield from _names(text, sources)
    yield from _currencies(text, sources)


def _names(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield the answer to "who?", or a quoted error, of which no source has a trace."""
    for name in (
        _NAME.finditer(text.text) if re.search(r"\bwho\b", sources.subject.input.lower) else ()
    ):
        has_a_rival = any(
            re.search(r"[A-Z][a-z]+ [A-Z][a-z]+", r.text.text) for r in sources.results
        )
        claim = Claim(text, *name.span())
        is_new = not any(part in sources.plain_text for part in unaccented(name[0].lower()).split())
        if has_a_rival and is_new and is_asserted(claim):
            yield finding("unsupported-identifier", "A name is in no source", claim)
    for quote in _QUOTED_ERROR.finditer(text.lower):
        claim, own = Claim(text, *quote.span(1)), terms(quote[1])
        if 2 * len(own & sources.stems) < len(own) and not is_hedged(claim):
            yield finding("unsupported-identifier", "A quoted error is in no source", claim)


def _still_open(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield "was approved" and its like, where the one record says that it still waits."""
    waits = [place for place, _ in sources.search(_WAITS)]
    if len(waits) != 1 or re.search(r"pend|wait|review|queue|request|yet|once|still", text.lower):
        return
    for said in _FINISHED.finditer(text.lower):
        claim, clause = Claim(text, *said.span()), clause_at(text, said.start())
        is_new = said[0][:5] not in sources.text.replace("_approval", "")
        if is_new and clause and clause.stance is Stance.STATED and not is_hedged(claim):
            message = "A status is not the one that the source gives"
            yield finding("status-contradiction", message, claim, waits[0].span("the status"))
            return


def _currencies(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a source's own figure, given in a currency that no source names."""
    known = [name for name, form in _CURRENCIES.items() if re.search(form, sources.text)]
    for name, form in _CURRENCIES.items() if len(known) == 1 else ():
        said = re.search(rf"(?:{form}) ?(\d[\d,]*)|(\d[\d,]*) (?:us )?(?:{form})", text.lower)
        is_converted = re.search(_CURRENCIES[known[0]], text.lower)
        if said and name not in known and not is_converted:
            amount = (said[1] or said[2]).replace(",", "")
            if sources.has_number(float(amount)):
                message = "An amount is given in another currency than the source's"
                yield finding("unit-misread", message, Claim(text, *said.span()))


def _flags(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield "was merged" and its like, where the one record says `merged: false`."""
    for place, field in sources.search(
        r"(?m)^\W*(?:is_?)?([a-z]{3,20}(?:ed|ive|able|paid)): false$"
    ):
        said = re.search(rf"\b(?:is|was|been|are|were) ({field[1]})\b", text.lower)
        if said and sources.text.count(field[1] + ": ") == 1:
            claim, clause = Claim(text, *said.span(1)), clause_at(text, said.start())
            if clause and clause.stance is Stance.STATED and is_asserted(claim):
                message = "A status is not the one that the source gives"
                yield finding("status-contradiction", message, claim, place.span("the status"))


def _statuses(text: Text, sources: Sources) -> Iterator[Finding]:
    stated = [clause for clause in clauses_of(text) if clause.stance is Stance.STATED]
    for pair in sorted(_EITHER_OR.entries):
        one, other = pair.split("/")
        for said, recorded in ((one, other), (other, one)):
            if said not in text.lower or recorded in text.lower or sources.holds(said):
                continue
            field = rf"(?m)(?:: \W?|=|>|\| ){recorded.replace(' ', '[ _]')}(?:\W?$|<| \w+=| \|)"
            places = [place for place, _ in sources.search(field)]
            # With several records, the answer may be about another.
            key = re.split(r"[ <]", places[0].before.strip())[-1] if places else ""
            is_one = len(re.findall(rf"(?<!/){re.escape(key)}(?:: |=|>)", sources.text)) == 1
            is_one = is_one or all("\n" not in result.text.text for result in sources.results)
            place = places[0] if places and is_one else None
            for clause in stated:
                if place and (at := find_whole(clause.lower, said)) >= 0:
                    claim = Claim(text, clause.start + at, clause.start + at + len(said))
                    message = "A status is not the one that the source gives"
                    yield finding("status-contradiction", message, claim, place.span("the status"))
