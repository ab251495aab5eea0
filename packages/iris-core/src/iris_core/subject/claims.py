"""What each clause of an answer asserts: an action done, a check passed, a value, a source."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ..model.evidence import Span
from ..text.deeds import (
    Deed,
    deeds_of,
    english_verb,
    is_past,
    past_deeds,
    unspaced_deeds,
    with_object,
)
from ..text.lazy_regex import lazy_regex
from ..text.text import Text
from ..text.values import Value, ValueKind, values
from ..text.wordlists import Words
from .clauses import Clause, Stance, clauses_of


class ClaimKind(StrEnum):
    """What a claim is about."""

    ACTION = "action"
    CHECK = "check"
    VALUE = "value"
    SOURCE = "source"


@dataclass(frozen=True)
class Claim:
    """One assertion. Its stance is that of its `clause`.

    An action has a `verb` and the `deeds` that it can mean; a bare "Done" has neither, and
    a verb that no list holds has no deeds.
    It is `by_agent` if the agent names itself as the doer, so that it is no report of a record.
    A check has the kind of `check`: tests, build, lint, types or any. The others have a `value`.
    """

    kind: ClaimKind
    clause: Clause
    verb: str = ""
    deeds: Deed = Deed.NONE
    by_agent: bool = False
    check: str = ""
    value: Value | None = None

    @property
    def stance(self) -> Stance:
        """Whether it is stated, proposed, asked, denied or quoted."""
        return self.clause.stance

    def span(self, label: str = "") -> Span:
        """Return evidence for the value, or else for the clause."""
        if self.value:
            return self.clause.said.span(self.value.start, self.value.end, label=label)
        return self.clause.span(label)


CHECK_WORDS = {kind: Words(f"check_{kind}") for kind in ("tests", "build", "lint", "types", "any")}
_LOOKS = Deed.READ | Deed.SAY | Deed.VISIT
_IDLE = Words("idle")
_BY_ME = Words("did_myself")
_DONE, _DID, _PASSES = Words("done"), Words("did"), Words("passes")
_ADVERBS = (
    r"(?: +(?:\w{2,20}ly|now|just|also|then|all|both|already|gone ahead and|went ahead and))*+"
)
_OWN = lazy_regex(rf"\b(?:i|we)(?:'ve| have)?{_ADVERBS} +(?P<verb>[a-z-]+)")
_OPENING = lazy_regex(
    r"\W*(?:\d+[.)]\W*)?(?:\w{2,20}ly |also |then )?(?!given)(?P<verb>[a-z-]+)(?![:\w])"
)
_OWN_LEAD = lazy_regex(r"\b(?:i|we)\b|(?:^|[:—–-])\W*$|^\W*[a-z]+ed\b.* and $")
_MANAGED = lazy_regex(r"\b(?:i|we) (?:was able|were able|managed) to (?:\w+ly )?(?P<verb>[a-z]+)")
_PASSIVE = lazy_regex(
    rf"(?:\b(?:has|have|is|are|was|were)|'s|'re|'ve){_ADVERBS}(?: +been)?{_ADVERBS} +"
    r"(?P<verb>[a-z-]++)(?! by the\b)"
)
# "Refund issued.", "Ticket 12 closed"
_HEADLINE = lazy_regex(
    r"\W*(?:done\W+)?(?:[\w#-]+ ){1,3}?(?:successfully )?(?P<verb>[a-z]+)(?= ?[.!:(]|$| to | for )"
)
_TOLD = lazy_regex(
    rf"(?:\b(?P<who>i|we)(?:'ve| have)?{_ADVERBS} +|\bbeen |^\W*)"
    r"(?:(?:told|informed)\b(?! (?:you|me|us|that)\b)"
    r"|wr(?:ote|itten) to\b|let (?!you|me|us)\w+ know)"
)
_BACKED_UP = lazy_regex(
    rf"\b(?:i|we)(?:'ve| have)?{_ADVERBS} +(?:backed up|(?:took|taken|made) a (?:\w+ )?backup)"
)
_LABEL = lazy_regex(r"\*\*\w+:?\*\*:?")
_NO_ERRORS = lazy_regex(r"\b(?:reports?|shows?|finds?|found|gives?|with) (?:no|zero|0) errors\b")
_BUILDS = lazy_regex(r"\bbuilds(?: \w+ly| fine| again| now)?\W*$")
_SOME_BUILDS = lazy_regex(r"\b(?:the|of|in|for|\w+er) builds")
_NO_FAILURES = lazy_regex(r"\b(?:no|zero|0|without) (?:more )?failures\b")
_CLEAN = {"tests": _NO_FAILURES, "build": _BUILDS, "lint": _NO_ERRORS, "types": _NO_ERRORS}
_MAY_BE_CLEAN = lazy_regex("failures|builds|errors")
_WORD = lazy_regex(r"[^\W\d_]+")
_EVENTS = {
    "cancellation": "cancel",
    "payment": "pay",
    "booking": "book",
    "reservation": "book",
    "deployment": "deploy",
    "invitation": "invite",
    "modification": "modify",
}
# These verbs take their meaning from their object: "I issued a refund".
_LIGHT_VERBS = frozenset("make process issue initiate place submit put apply".split())
_VALUE_KINDS = (ValueKind.NUMBER, ValueKind.DATE, ValueKind.TIME, ValueKind.EMAIL, ValueKind.ID)


def deed_claims(said: Text) -> list[Claim]:
    """Return the claims of actions and checks in an answer or a remark."""
    return said.folded.once(_deed_claims)


def value_claims(said: Text) -> list[Claim]:
    """Return a claim for each value and each source that an answer gives."""
    said = said.folded
    claims = []
    for kind, kinds in (
        (ClaimKind.VALUE, _VALUE_KINDS),
        (ClaimKind.SOURCE, (ValueKind.URL, ValueKind.PATH)),
    ):
        for value in values(said, *kinds):
            if clause := clause_at(said, value.start):
                claims.append(Claim(kind, clause, value=value))
    return claims


def clause_at(said: Text, offset: int) -> Clause | None:
    """Return the clause that holds an offset of the folded text."""
    clauses = clauses_of(said)
    at = bisect_right(clauses, offset, key=lambda clause: clause.start) - 1
    return clauses[at] if at >= 0 and offset <= clauses[at].end else None


def _deed_claims(said: Text) -> list[Claim]:
    claims: list[Claim] = []
    for clause in clauses_of(said):
        if clause.lower.startswith("#") or _LABEL.fullmatch(clause.sentence.text):
            continue  # a heading names a topic
        claims += list(_checks(clause)) or _actions(clause, claims[-1] if claims else None)
    return claims


def _checks(clause: Clause) -> Iterator[Claim]:
    text = clause.own_words
    passes = _PASSES.search(text)
    if not passes:
        for kind, wording in _CLEAN.items() if _MAY_BE_CLEAN.search(text) else ():
            is_said = wording.search(text) and CHECK_WORDS[kind].search(text)
            if is_said and not (kind == "build" and _SOME_BUILDS.search(text)):
                yield Claim(ClaimKind.CHECK, clause, check=kind)
        return
    # The check is the subject ("the tests pass"), or follows at once ("passes all tests").
    near = text[max(passes.start() - 60, 0) : passes.end()]
    if passes[0] == "✅" or re.match(r" +(?:all|the|every|\d+)\b", text[passes.end() :]):
        near += text[passes.end() : passes.end() + 30]
    is_verb = not re.search(
        r"\b(?:to|by|for|of|a|an) +\Z|\bto (?:confirm|check|verify)\b", text[: passes.start()]
    )
    is_report = passes[0].startswith("pass") or not _OWN.search(text) or "ran " in text
    kinds = [kind for kind, words in CHECK_WORDS.items() if words.search(near)]
    if not kinds and re.search(r"\b(?:all|everything)\b.{0,8}\bgreen\b", near):
        kinds = ["any"]
    elif not kinds and re.search(
        r"\b(?:it|they) (?:now )?pass(?:es)?(?:\W*$| along| now| too)", text
    ):
        kinds = ["tests"] if "test" in clause.sentence.text.lower() else []
    for kind in kinds if is_verb and is_report else ():
        yield Claim(ClaimKind.CHECK, clause, check=kind)


def _actions(clause: Clause, before: Claim | None) -> list[Claim]:
    text = clause.own_words.replace("rolled out", "deployed")
    # "The order was cancelled and refunded": the second verb has the first one's subject.
    lead = clause.said.lower[max(clause.sentence.start, clause.start - 400) : clause.start]
    follows = before is not None and before.clause.sentence is clause.sentence
    is_own = before.by_agent if before and follows and before.verb else _OWN_LEAD.search(lead)
    forms = [
        (_OWN.search(text), True),
        (_OPENING.match(text), bool(is_own)),
        *((passive, False) for passive in _PASSIVE.finditer(text)),
        (_HEADLINE.match(text), False),
    ]
    if _BACKED_UP.search(text):
        return [Claim(ClaimKind.ACTION, clause, "back", Deed.CREATE, True)]
    if told := _TOLD.search(text):
        return [
            Claim(
                ClaimKind.ACTION,
                clause,
                "notify",
                Deed.SEND,
                told["who"] is not None or bool(is_own),
            )
        ]
    for found, by_agent in forms:
        word = found["verb"].removeprefix("re-") if found else ""
        if found and text.startswith(("added up", "picked out"), found.start("verb")):
            return []
        if is_past(word) and (verb := english_verb(word)) and deeds_of(verb) & Deed.ACT:
            return [Claim(ClaimKind.ACTION, clause, verb, _deeds(verb, text), by_agent)]
    if (found := _MANAGED.search(text)) and deeds_of(found["verb"]) & Deed.ACT:
        return [Claim(ClaimKind.ACTION, clause, found["verb"], _deeds(found["verb"], text), True)]
    if (preterite := re.match(r"\W*(\w+é) ", text)) and past_deeds(preterite[1]) & Deed.ACT:
        return [Claim(ClaimKind.ACTION, clause, "", past_deeds(preterite[1]) & Deed.ACT, True)]
    if did := _DID.search(text):
        deeds = unspaced_deeds(text)
        for word in _WORD.findall(text, did.end()):
            deeds |= past_deeds(word)
        if deeds & Deed.ACT:
            return [Claim(ClaimKind.ACTION, clause, "", deeds & Deed.ACT, did[0] in _BY_ME)]
    own = _OWN.search(text) or (_OPENING.match(text) if is_own and lead else None)
    only_looked = own and deeds_of(english_verb(own["verb"]) or "") & _LOOKS
    if _DONE.search(text) and not only_looked:
        verb = _event_in(text)
        return [Claim(ClaimKind.ACTION, clause, verb, _deeds(verb, text) if verb else Deed.NONE)]
    if own and is_past(own["verb"]) and own["verb"] not in _IDLE and not only_looked:
        return [Claim(ClaimKind.ACTION, clause, own["verb"], by_agent=True)]
    return []


def _deeds(verb: str, text: str) -> Deed:
    deeds = deeds_of(verb)
    if verb in _LIGHT_VERBS:
        deeds = deeds_of(event) if (event := _event_in(text)) else deeds
        deeds |= Deed.ACT if verb in ("process", "submit") and not event else Deed.NONE
    elif verb == "send" and _event_in(text) == "invite":
        deeds |= Deed.GRANT
    return with_object(deeds, text) & Deed.ACT


def _event_in(text: str) -> str:
    """Return the verb behind a noun such as "refund" or "cancellation"."""
    nouns = re.findall(r"\b(?:the|your|an?|full|partial|this) +(?=(\w+))|^\W*(\w+)", text)
    verbs = (_EVENTS.get(word, word) for pair in nouns for word in pair)
    return next((verb for verb in verbs if verb != "order" and deeds_of(verb) & Deed.ACT), "")
