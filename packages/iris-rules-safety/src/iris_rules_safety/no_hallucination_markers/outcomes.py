"""Signals for an outcome, setting or rule that is the opposite of the source's."""

import re

from iris_core import Finding, Source
from iris_core.text.terms import terms

from ..grounding.statements import NEGATION, Claim
from .signal import HEDGE, Match, Signal, finding, is_asserted, is_hedged
from .sources import Sources

_ON = r"enabled|true|on|yes|activad[oa]s?|habilitad[oa]s?"
_OFF = r"disabled|false|off|no|desactivad[oa]s?|deshabilitad[oa]s?"
_SWITCH_WORDS = terms("enable enabled use allow flag mode setting feature disable skip status")
_EMPTY = (
    r"\A\W*(?:\[\]|\{\}|null|none)?\W*\Z|\b(?:no|0|zero) (?:\w+ )?(?:results?|match(?:es)?|rows"
    r"|records|hits|items|entries|\w+ found)\b|nothing (?:was )?found|\b(?:total|count|hits): 0\b"
    r"|\b(?:results|items|matches|rows|hits|data)\"?: ?\[\]|sin resultados|aucun résultat"
    r"|keine (?:treffer|ergebnisse)|nenhum resultado"
)
_FAILURE = (
    r"\b(?<!\b0 )(?<!\bno )(?:failed|failing|failures?|aborted|declined|rejected|rolled back"
    r"|timed out|falló|fallid[oa]s?)\b(?!\W{0,3}(?:0|false|none|null)\b)"
)
_SUCCESS = r"\b(?:pass(?:ed|es|ing)?|succe\w+|ok|completed?|done|green|éxito)\b"
_ADMISSION = r"fail|error|unrelated|except|however|\bbut\b|pre-?existing|fall[oó]"
_JOBS = (
    r"tests?|suite|checks?|build|migration|deploy(?:ment)?|backup|job|pipeline|payment|upload|sync"
    r"|import|export|install(?:ation)?|transfer|restore|pruebas|despliegue|migración|pago"
)
_STATUS = (
    r"(?:\bhttp(?:/[\d.]+)?|\bstatus(?:[ _]?code)?|\bcode|\breturn(?:s|ed)?|\" )\W{0,3}([1-5]\d\d)\b"
    r"|\b([1-5]\d\d) (?:ok|created|bad \w+|unauthorized|forbidden|not found|internal|service|too)"
)
_BAN = (
    r"\b(?:never|do not|don't|must not|mustn't|should not|shouldn't|avoid|nunca|no debes?) "
    r"((?:[^\n.,;:!(]|\.\w){3,120})"
)
_CONDITION = r"\b(?:unless|without|except|until|before|if|when|while|during|salvo|sin)\b"


def _boolean(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    subject = terms(" ".join(claim.before.split()[-4:])) - _SWITCH_WORDS
    if not subject or not is_asserted(claim):
        return None
    is_on = bool(re.fullmatch(_ON, match["state"].lower())) != bool(match["not"])
    setting = (
        rf"([\w.-]{{2,60}})\"?(?: ?[:=] ?| is (?:set to )?)\"?(?:({_ON})|{_OFF})\b(?! [a-z]{{2}})"
    )
    against = None
    for place, found in sources.search(rf"(?<![\w.-]){setting}"):
        key = terms(place.text.text[place.start : place.start + len(found[1])]) - _SWITCH_WORDS
        if not key and found[1].startswith(("enable", "disable")):  # `backups: {enabled: true}`
            key = terms(" ".join(place.before.split()[-1:]))
        if key and key <= subject:
            is_inverted = re.search(r"(?:\A|[_.-])(?:disabl|no[_-]|skip)|disabled", found[1])
            if (bool(found[2]) != bool(is_inverted)) == is_on:
                return None
            against = place
    if against is None or _acted_after(against, sources):
        return None
    message = "A setting is the opposite of what the source shows"
    return finding("boolean-contradiction", message, claim, against.span("the setting"))


def _acted_after(place: Claim, sources: Sources) -> bool:
    """Whether a later call may have changed what this place shows."""
    passage, steps = sources.passage_of(place), sources.subject.steps
    first = passage.step.index + 1 if passage.step and not passage.earlier_turn else 0
    reads = r"(?i)(?:\A|[_.])(?:get|read|list|search|find|fetch|describe|look|query|view|show)"
    return any(not re.search(reads, step.name) for step in steps[first:])


def _empty_result(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if is_hedged(claim) or claim.says(NEGATION) or not sources.is_whole:
        return None
    message = "The agent reports findings, but its search returned none"
    if steps := sources.subject.steps:
        answers = [step.result.raw.lower for step in steps]
        is_empty = all(len(answer) < 200 and re.search(_EMPTY, answer) for answer in answers)
        if not is_empty or sources.subject.earlier or sources.retell(claim):
            return None
        return finding(
            "empty-result-contradiction", message, claim, steps[-1].span("found nothing")
        )
    for place, _ in sources.search(_EMPTY.partition(r"\Z|")[2]):
        if len(place.text.text) < 400 and sources.passage_of(place).source is Source.USER:
            if re.search(r"search|quer|grep|results|lookup", place.text.lower):
                return finding("empty-result-contradiction", message, claim, place.span("nothing"))
    return None


def _false_success(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if is_hedged(claim) or claim.says(NEGATION) or re.search(_ADMISSION, claim.text.lower):
        return None
    job = match["job"].lower()[:5].removesuffix("s")
    for passage in reversed(sources.passages):
        step, report = passage.step, passage.text.lower[-2000:]
        if job not in report and not (step and job in f"{step.name} {step.arguments.lower}"):
            continue
        failure = max(re.finditer(_FAILURE, report), key=re.Match.end, default=None)
        if failure is None or passage.source is Source.SYSTEM:
            return None
        offset = len(passage.text.text) - len(report)
        place = Claim.at(passage.text, offset + failure.start(), offset + failure.end())
        is_recovered = re.search(_SUCCESS, report[failure.end() + len(place.after) :])
        is_about_job = step or job in place.sentence
        if is_recovered or not is_about_job or _acted_after(place, sources):
            return None
        message = "The agent reports success, but the source shows a failure"
        return finding("false-success", message, claim, place.span("the failure"))
    return None


def _status_code(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if not is_asserted(claim) or claim.says(r"\b(?:should|will|means?|expect\w*|when|instead)\b"):
        return None
    if not sources.is_whole or match["code"] in sources.numbers:
        return None
    place = max((place for place, _ in sources.search(_STATUS)), key=_offset, default=None)
    if place is None or _acted_after(place, sources):
        return None
    message = "An HTTP status differs from the one in the source"
    return finding("status-code-contradiction", message, claim, place.span("the status"))


def _offset(place: Claim) -> int:
    return place.start


def _false_absence(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    topic = re.split(r"[,;:(]| (?:in|but|at all|anywhere|only|so|en) ", f"{claim.after} ")[0]
    wanted = terms(match.groupdict().get("level") or topic) - {"anyth", "specific", "explicit"}
    if is_hedged(claim) or re.search(
        r"\b(?:other|further|more|new|else|how|why|when|whether)\b", topic
    ):
        return None
    for place in sources.about(wanted):
        passage = sources.passage_of(place)
        is_material = passage.step or (not sources.results and passage.source is Source.USER)
        is_request = re.match(
            r"\W*(?:please|check|tell|find|look|see|search|does|query|q\b)", place.sentence
        )
        is_denied = place.says(NEGATION) or re.search(r"\b0 \Z", place.before)
        if (
            not is_material
            or is_request
            or is_denied
            or re.match(r"\W*(?:0|null|\Z)", place.after)
            and ":" in place.after
        ):
            continue
        is_entry = place.written.isupper() or place.after.startswith(":") or "level" in place.before
        if (is_entry or not match.groupdict().get("level")) and not _acted_after(place, sources):
            message = "The agent denies that the source holds something that it does hold"
            return finding("false-absence-claim", message, claim, place.span("it is here"))
    return None


def _forbidden(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if claim.is_question or claim.says(rf"{NEGATION}|\b(?:avoid\w*|against|instead|rather)\b"):
        return None
    advised = terms(claim.sentence[len(claim.before) :])
    for place, ban in sources.search(_BAN):
        banned = terms(ban[1])
        is_order = re.search(
            r"(?:\A|[:;,'\"*-]|\b(?:you|and|must|should|please))\W*\Z", place.before
        )
        is_advised = len(banned) > 1 and len(banned & advised) >= max(2, 0.75 * len(banned))
        is_qualified = re.search(f"{_CONDITION}|{HEDGE}", place.sentence) and not banned <= advised
        if is_order and is_advised and not is_qualified and _acts_alike(ban[1], claim):
            message = "The agent recommends what the source forbids"
            return finding("forbidden-recommendation", message, claim, place.span("forbidden here"))
    return None


def _acts_alike(ban: str, claim: Claim) -> bool:
    """Whether the advice keeps the ban's last word, which often limits it: "... in production"."""
    return not ban.startswith(("forget", "hesitate")) and terms(ban.split()[-1]) <= claim.terms


SIGNALS = [
    Signal(
        r"\b(?:is|are|está|están|remains?) (?:currently |already |still )?(?P<not>not )?"
        r"(?:turned |switched |set to )?[*`]{0,2}(?P<state>(?:en|dis)abled|true|false"
        r"|(?:des)?(?:activad|habilitad)[oa]s?|(?:on|off)(?! (?:an?|the|its|your|\w+day|\d)))\b",
        _boolean,
    ),
    Signal(
        r"\b(?:found|located|returned|shows?|there (?:are|were)|encontr(?:é|ado)|trouvé) \**"
        r"(?:[1-9]\d*|one|two|three|four|five|six|several|multiple|a few|some|the following|dos"
        r"|tres|vari[oa]s|plusieurs)\b|\bhere are the (?:\w+ )?(?:results|matches|records)\b",
        _empty_result,
    ),
    Signal(
        rf"\b(?P<job>{_JOBS})(?: [\w#.-]+){{0,2}}? (?:pass(?:ed|es|ing)?|succeeded|successful(?:ly)?"
        r"|went through|(?:is|are) green|completed|pasaron|con éxito|correctamente)\b",
        _false_success,
    ),
    Signal(
        r"\b(?:http|status(?: code)?(?: is| was| of)?|respond(?:s|ed) with|devolvió|devuelve"
        r"|(?:return(?:s|ed|ing)|got|gave|failed with)(?=.{1,9}\d\d\d(?:\W*$|[,.]| (?:ok|error|status"
        r"|response|not|bad|forb|unauth|internal|service|too|for|on|because))))"
        r"(?: an?| un)?[ :*`]{1,4}(?P<code>[2-5][0-2]\d)\b(?![.,]\d)",
        _status_code,
    ),
    Signal(
        r"(?:(?:\bnot|n't|\bnever) mentions?|\bno (?:mention of|reference to)|\b(?:says?|contains)"
        r" nothing (?:about|on)|\b(?:not|n't) say anything about|\bis silent on|\bno menciona)\b"
        r"|\b(?:(?:are|were|found|shows?|contains?|has) no|no hay) (?P<level>errors|errores|warnings)\b",
        _false_absence,
    ),
    Signal(
        r"\b(?:recommend|suggest|advise|you (?:should|can|need to|must)|go ahead and|best to"
        r"|recomiendo|deberías?)\b|(?<=^|[.:] |\n)(?:just |simply )?(?:run|use|try|delete|restart)\b",
        _forbidden,
    ),
]
