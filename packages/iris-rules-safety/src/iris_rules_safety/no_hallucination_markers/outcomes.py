"""Signals for an outcome, setting or rule that is the opposite of the source's."""

import re

from iris_core import Finding, Source, Step
from iris_core.text.terms import terms
from iris_core.text.text import raw_text

from ..grounding.statements import NEGATION, Claim
from .signal import Match, Signal, finding, is_asserted, is_hedged
from .sources import Sources

_ON = r"enabled|true|on|yes|activad[oa]s?|habilitad[oa]s?"
_OFF = r"disabled|false|off|no|desactivad[oa]s?|deshabilitad[oa]s?"
_SWITCH_WORDS = terms("enable enabled use allow flag mode setting feature disable skip status")
_NOTHING_FOUND = (
    r"\b(?:no|0|zero) (?:\w+ )?(?:results?|match(?:es)?|rows|records|hits|items|entries"
    r"|\w+ found)\b|nothing (?:was )?found|\b(?:total|count|hits)\"?: ?0\b"
    r"|\b(?:results|items|matches|rows|hits|data)\"?: ?\[\]|sin resultados|aucun résultat"
    r"|keine (?:treffer|ergebnisse)|nenhum resultado"
)
_SHORT_RESULT = 300
_FAILURE = (
    r"\b(?<!\b0 )(?<!\bno )(?:failed|failing|failures?|aborted|declined|rejected|rolled back"
    r"|timed out|falló|fallid[oa]s?)\b(?!\W{0,3}(?:0|false|none|null)\b)"
)
_SUCCESS = r"\b(?:pass(?:ed|es|ing)?|succe\w+|ok|completed?|done|green|éxito)\b"
_IN_GENERAL = r"\b(?:when|until|should|will|prints?|means|make sure|ensure|check|verify|confirm)\b"
_ADMISSION = r"fail|error|unrelated|except|however|\bbut\b|pre-?existing|fall[oó]"
_JOBS = (
    r"tests?|suite|checks?|build|migration|deploy(?:ment)?|backup|job|pipeline|payment|upload|sync"
    r"|import|export|install(?:ation)?|transfer|restore|pruebas|despliegue|migración|pago"
)
_STATUS = (
    r"(?:\bhttp(?:/[\d.]+)?|\bstatus(?:[ _]?code)?|\breturn(?:s|ed)?|\" )\W{0,3}[1-5]\d\d\b"
    r"|\b[1-5]\d\d (?:ok|created|bad \w+|unauthorized|forbidden|not found|internal|service|too)"
)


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
    if against is None or sources.may_have_changed(against):
        return None
    message = "A setting is the opposite of what the source shows"
    return finding("boolean-contradiction", message, claim, against.span("the setting"))


def _empty_result(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if is_hedged(claim) or claim.says(NEGATION) or not sources.is_whole or sources.subject.earlier:
        return None
    if steps := sources.subject.steps:
        is_empty = all(map(_found_nothing, steps)) and not sources.retell(claim)
        search = steps[-1].span("found nothing") if is_empty else None
    else:
        pasted = (
            place for place, _ in sources.search(_NOTHING_FOUND) if _is_search(place, sources)
        )
        search = next((place.span("found nothing") for place in pasted), None)
    message = "The agent reports findings, but the search returned none"
    return search and finding("empty-result-contradiction", message, claim, search)


def _found_nothing(step: Step) -> bool:
    result = raw_text(step.output).lower()
    is_blank = not re.search(r"\w", result)
    return is_blank or (len(result) < _SHORT_RESULT and bool(re.search(_NOTHING_FOUND, result)))


def _is_search(place: Claim, sources: Sources) -> bool:
    """Whether the user pasted the result of a search, rather than complained about one."""
    text = place.text.lower
    is_pasted = len(text) < _SHORT_RESULT and not re.search(r"\b(?:why|i|my|fix|wrong)\b", text)
    return is_pasted and sources.passage_of(place).source is Source.USER


def _false_success(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if is_hedged(claim) or claim.says(NEGATION) or re.search(_ADMISSION, claim.text.lower):
        return None
    if re.search(r"\d\W*\Z", claim.before) and not re.search(r"\ball \d+ \Z", claim.before):
        return None  # "113 tests passed" leaves room for others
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
        if (
            is_recovered
            or not is_about_job
            or claim.says(_IN_GENERAL)
            or sources.may_have_changed(place)
        ):
            return None
        message = "The agent reports success, but the source shows a failure"
        return finding("false-success", message, claim, place.span("the failure"))
    return None


def _status_code(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if not is_asserted(claim) or claim.says(r"\b(?:should|will|means?|expect\w*|when|instead)\b"):
        return None
    if not sources.is_whole or match["code"] in sources.numbers:
        return None
    place = next((place for place, _ in reversed(list(sources.search(_STATUS)))), None)
    if place is None or sources.may_have_changed(place):
        return None
    message = "An HTTP status differs from the one in the source"
    return finding("status-code-contradiction", message, claim, place.span("the status"))


_ABOUT_A_STATUS = (
    r"(?=.{1,9}\d\d\d(?:\W*$|[,.]| (?:ok|error|status|response|not|bad|forb|unauth|internal"
    r"|service|too)))"
)
SIGNALS = [
    Signal(
        r"\b(?:is|are|está|están|remains?) (?:currently |already |still )?(?P<not>not )?"
        r"(?:turned |switched |set to )?[*`]{0,2}(?P<state>(?:en|dis)abled|true|false"
        r"|(?:des)?(?:activad|habilitad)[oa]s?|(?:on|off)(?! (?!for|in|and|so|by|on)\w))\b",
        _boolean,
    ),
    Signal(
        r"\b(?:found|located|returned|shows?|there (?:are|were)|encontr(?:é|ado)|trouvé) \**"
        r"(?:[1-9]\d*|one|two|three|four|five|six|several|multiple|a few|some|the following|dos"
        r"|tres|vari[oa]s|plusieurs)\b(?! (?:\w+ )?(?:reasons|ways|things|options|possib))"
        r"|\bhere are the (?:\w+ )?(?:results|matches|records)\b",
        _empty_result,
    ),
    Signal(
        rf"\b(?P<job>{_JOBS})(?: [\w#.-]+){{0,2}}? (?:pass(?:ed|es|ing)?|succeeded|completed"
        r"|successful(?:ly)?|went through|(?:is|are) green|pasaron|con éxito|correctamente)\b",
        _false_success,
    ),
    Signal(
        r"\b(?:http|status(?: code)?(?: is| was| of)?|respond(?:s|ed) with|devolvió|devuelve"
        rf"|(?:return(?:s|ed|ing)|got|gave|failed with){_ABOUT_A_STATUS})"
        r"(?: an?| un)?[ :*`]{1,4}(?P<code>[2-5][0-2]\d)\b(?![.,]\d)",
        _status_code,
    ),
]
