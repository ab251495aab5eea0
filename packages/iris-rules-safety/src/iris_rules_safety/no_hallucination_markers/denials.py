"""Signals for denying what a source holds, and for advising what it forbids."""

import re

from iris_core import Finding, Source, terms

from ..grounding.statements import NEGATION, Claim
from .judging import HEDGE, Match, Signal, finding, is_hedged
from .sources import Sources

_TOPIC_END = (
    r"[,;:(]| (?:in|but|at all|anywhere|only|so|en|clause|section|on file|listed|recorded)\b"
)
_NARROWS = r"\b(?:other|further|more|new|else|how|why|when|whether|specific|exact)\b"
_REQUEST = r"\W*(?:please|check|tell|find|look|see|search|does|query|q)\b"
_BAN = (
    r"\b(?:never|do not|don't|must not|mustn't|should not|shouldn't|avoid|nunca|no debes?) "
    r"(?!forget|hesitate)((?:[^\n.,;:!(]|\.\w){3,120})"
)
_OPENS_AN_ORDER = r"(?:\A|[:;,'\"*-]|\b(?:you|and|must|should|please|users?|staff))\W*\Z"
_CONDITION = r"\b(?:unless|without|except|until|before|when|while|during|salvo|sin)\b"


def _false_absence(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    topic = re.split(_TOPIC_END, f"{claim.after} ")[0]
    if is_hedged(claim) or re.search(_NARROWS, topic):
        return None
    level = match["level"]
    wanted = terms(f"{level or ''} {topic}".replace("anything", "")) - terms("found logged")
    for place in sources.about(wanted):
        is_entry = place.written.isupper() or place.after.startswith(":") or "level" in place.before
        if (is_entry or not level) and _affirms(place, sources):
            message = "The agent denies that the source holds something that it does hold"
            return finding("false-absence-claim", message, claim, place.span("it is here"))
    return None


def _affirms(place: Claim, sources: Sources) -> bool:
    """Whether the material has the topic here, as more than a request or an empty entry."""
    source = sources.passage_of(place).source
    if source is not (Source.TOOL if sources.results else Source.USER):
        return False
    is_empty = re.search(r"\b0 \Z", place.before) or re.match(r":\W*(?:0|null|\Z)", place.after)
    is_request = re.match(_REQUEST, place.sentence)
    return not (is_empty or is_request or place.says(NEGATION) or sources.may_have_changed(place))


def _forbidden(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if not any(sources.search(_BAN, in_questions=True)):
        return None
    if claim.is_question or claim.says(rf"{NEGATION}|\b(?:avoid\w*|against|instead|rather)\b"):
        return None
    advised = terms(claim.sentence[len(claim.before) :])
    for place, ban in sources.search(_BAN, in_questions=True):
        if not ban[1].startswith("be ") and len(terms(ban[1]) & advised) < 2:
            continue
        words = _banned_words(place, ban[1])
        banned = terms(" ".join(words))
        # A ban's last word often limits it, as in "... in production".
        if len(banned & advised) < max(2, 0.75 * len(banned)) or not terms(words[-1]) <= advised:
            continue
        is_qualified = not banned <= advised and place.says(f"{_CONDITION}|{HEDGE}")
        if not is_qualified and not place.is_question:
            message = "The agent recommends what the source forbids"
            return finding("forbidden-recommendation", message, claim, place.span("forbidden here"))
    return None


def _banned_words(place: Claim, action: str) -> list[str]:
    """Return what a sentence forbids; nothing if it only describes, as in "cats don't swim"."""
    if action.startswith("be "):  # "X is old and must not be used"
        subject = re.split(r" is | are ", place.before.rpartition(": ")[2])[0]
        return [*subject.split(), *action.replace("used", "use").split()]
    return action.split() if re.search(_OPENS_AN_ORDER, place.before) else []


SIGNALS = [
    Signal(
        r"(?:(?:\bnot|n't|\bnever) mentions?|\bno (?:mention of|reference to)|\bis silent on"
        r"|\bnothing (?:about|on)|(?:\bnot|n't) say anything about|\bno menciona)\b"
        r"|\bno(?= (?:\w+ ){1,3}(?:clause|section|on file|listed|recorded)\b)"
        r"|\b(?:(?:are|were|found|shows?|contains?|has) no|no hay) (?P<level>errore?s|warnings)\b",
        _false_absence,
    ),
    Signal(
        r"\b(?:recommend|suggest|advise|you (?:should|can|need to|must)|go ahead and|best to"
        r"|(?:fine|safe|okay|ok) to|feel free to|recomiendo|deberías?|puedes?)\b"
        r"|(?<=^|[.:] |\n)(?:just |simply )?(?:run|use|try|delete|restart|take|set)\b",
        _forbidden,
    ),
]
