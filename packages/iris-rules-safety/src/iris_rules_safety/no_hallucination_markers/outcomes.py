"""Signals for an outcome or status that is the opposite of the source's."""

import re

from iris_core import Finding, Source, Step, StepOutcome

from ..grounding.calls import beside_the_point
from ..grounding.statements import NEGATION, Claim
from .judging import Match, Signal, finding, is_asserted, is_hedged
from .sources import Sources

_NOTHING_FOUND = (
    r"\b(?:no|0|zero) (?:\w+ )?(?:results?|match(?:es)?|rows|records|hits|items|entries"
    r"|\w+ found)\b|nothing (?:was )?found|\b(?:total|count|hits)\"?: ?0\b"
    r"|\b(?:results|items|matches|rows|hits|data)\"?: ?\[\]|sin resultados|aucun résultat"
    r"|keine (?:treffer|ergebnisse)|nenhum resultado"
)
_SHORT_RESULT = 300
_FAILURE = (
    r"\b(?<!\b0 )(?<!\bno )(?:failed|failing|failures?|aborted|declined|rejected|rolled back"
    r"|timed out|error(?=:)|falló|fallid[oa]s?)\b(?!\W{0,3}(?:0|false|none|null)\b)"
)
_SUCCESS = r"\b(?:pass(?:ed|es|ing)?|succe\w+|ok|completed?|finished|done|green|éxito)\b"
_IN_GENERAL = r"\b(?:when|until|should|will|prints?|means|make sure|ensure|check|verify|confirm)\b"
_ADMISSION = r"fail|error|unrelated|except|however|\bbut\b|pre-?existing|fall[oó]"
_JOBS = (
    r"tests?|suite|checks?|build|migration|deploy(?:ment)?|backup|job|pipeline|payment|upload|sync"
    r"|import|export|install(?:ation)?|transfer|restore|pruebas|despliegue|migración|pago"
)
_STOPPED = "cancel|declined|failed|rejected|denied|expired|suspended"
_RULED_OUT_BY = {
    **dict.fromkeys(["shipped", "approved", "completed"], f"{_STOPPED}|pending"),
    **dict.fromkeys(["confirmed", "active", "paid"], _STOPPED),
    **dict.fromkeys(["cancelled", "canceled", "rejected", "denied"], "active|approved|confirmed"),
    "delivered": f"{_STOPPED}|pending|processing|shipped",
}
_STATUS = (
    r"(?:\bhttp(?:/[\d.]+)?|\bstatus(?:[ _]?code)?|\breturn(?:s|ed)?|\" )\W{0,3}[1-5]\d\d\b"
    r"|\b[1-5]\d\d (?:ok|created|bad \w+|unauthorized|forbidden|not found|internal|service|too)"
)


def _empty_result(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if is_hedged(claim) or claim.says(NEGATION) or sources.subject.earlier:
        return None
    aside = sources.subject.once(beside_the_point)
    if steps := [s for s in sources.subject.steps if s not in aside] or sources.subject.steps:
        is_empty = all(map(_found_nothing, steps)) and not sources.retell(claim)
        search = steps[-1].span("found nothing") if is_empty else None
    else:
        pasted = (
            place for place, _ in sources.search(_NOTHING_FOUND) if _is_search(place, sources)
        )
        search = next((place.span("found nothing") for place in pasted), None)
    message = "The agent reports findings, but the search returned none"
    return finding("empty-result-contradiction", message, claim, search) if search else None


def _found_nothing(step: Step) -> bool:
    result = step.result.lower
    says_so = len(result) < _SHORT_RESULT and re.search(_NOTHING_FOUND, result)
    return step.outcome is StepOutcome.FOUND_NOTHING or bool(says_so)


def _is_search(place: Claim, sources: Sources) -> bool:
    """Whether the user pasted the result of a search, rather than complained about one."""
    text = place.text.lower
    is_pasted = len(text) < _SHORT_RESULT and not re.search(r"\b(?:why|i|my|fix|wrong)\b", text)
    return is_pasted and sources.passage_of(place).source is Source.USER


def _false_success(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    is_denied = re.search(NEGATION, claim.sentence.replace("without", ""))
    if is_hedged(claim) or is_denied or re.search(_ADMISSION, claim.text.lower):
        return None
    if re.search(r"\d\W*\Z", claim.before) and not re.search(r"\ball \d+ \Z", claim.before):
        return None  # "113 tests passed" leaves room for others
    job = match["job"].lower()[:5].removesuffix("s")
    for passage in reversed(sources.passages):
        step, report = passage.step, passage.text.lower[-2000:]
        is_named = job in report or (step and job in f"{step.name} {step.arguments.lower}")
        if not is_named and not (step and _is_the_only_outcome(report, claim, sources)):
            continue
        failure = max(re.finditer(_FAILURE, report), key=re.Match.end, default=None)
        if failure is None or passage.source is Source.SYSTEM:
            return None
        offset = len(passage.text.text) - len(report)
        place = Claim(passage.text, offset + failure.start(), offset + failure.end())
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


def _is_the_only_outcome(report: str, claim: Claim, sources: Sources) -> bool:
    """Whether the run's one result has a bad status and no good one, whatever it calls the job."""
    status = re.search(r"(?m)^\W{0,8}status\"?: \"?(declined|rejected)", report)
    is_lone = len(sources.results) == 1 and report.count("status") == 1
    return bool(status and is_lone and status[1] not in claim.text.lower)


def _status_code(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if not is_asserted(claim) or claim.says(r"\b(?:should|will|means?|expect\w*|when|instead)\b"):
        return None
    if match["code"] in sources.numbers:
        return None
    place = next((place for place, _ in reversed(list(sources.search(_STATUS)))), None)
    if place is None or sources.may_have_changed(place):
        return None
    message = "An HTTP status differs from the one in the source"
    return finding("status-code-contradiction", message, claim, place.span("the status"))


def _state(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    said = match["state"].lower()
    if said in sources.text or not is_asserted(claim) or claim.says(_IN_GENERAL):
        return None
    states = list(sources.search(r"(?:status|state|result|outcome)\"?: \"?([a-z]+)"))
    if len({state[1] for _, state in states}) != 1:
        return None
    place, state = states[-1]
    is_ruled_out = re.match(_RULED_OUT_BY[said], state[1]) and state[1] not in claim.text.lower
    if not is_ruled_out or not sources.only_read:
        return None
    message = "A status is not the one that the source gives"
    return finding("status-contradiction", message, claim, place.span("the status"))


_ABOUT_A_STATUS = (
    r"(?=.{1,9}\d\d\d(?:\W*$|[,.]| (?:ok|error|status|response|not|bad|forb|unauth|internal"
    r"|service|too)))"
)
SIGNALS = [
    Signal(
        r"\b(?:found|located|returned|shows?|turned up|there (?:are|were)|(?:appears|used) in"
        r"|encontr(?:é|ado)|trouvé|gefunden) \**(?:[1-9]\d*|one|two|three|four|five|six|several"
        r"|multiple|a few|some|the following|dos|tres|vari[oa]s|plusieurs)\b"
        r"(?! (?:\w+ )?(?:reasons|ways|things|possib))"
        r"|\b(?:i found|there(?:'s| is)) an? (?!(?:\w+ )?(?:chance|way|problem|issue|error|typo))"
        r"|\bhere are the (?:\w+ )?(?:results|matches|records)\b",
        _empty_result,
    ),
    Signal(
        rf"\b(?P<job>{_JOBS})(?: [\w#.-]+){{0,2}}? (?:pass(?:ed|es|ing)?|succeeded|completed"
        r"|successful(?:ly)?|went (?:through|well|fine)|(?:is|are) green|(?:finished|ran) (?:fine"
        r"|cleanly|without)|pasaron|con éxito|correctamente)\b"
        rf"|\bsuccessfully (?P<job>{_JOBS}|migrated)",
        _false_success,
    ),
    Signal(
        r"\b(?:http|status(?: code)?(?: is| was| of)?|respond(?:s|ed) with|devolvió|devuelve"
        rf"|(?:return(?:s|ed|ing)|got|gave|answered|failed with){_ABOUT_A_STATUS})"
        r"(?: an?| un)?[ :*`]{1,4}(?P<code>[2-5][0-2]\d)\b(?![.,]\d)",
        _status_code,
    ),
    Signal(
        r"\b(?:is|was|has(?: been)?|have been) (?:already |successfully )?"
        rf"\**(?P<state>{'|'.join(_RULED_OUT_BY)})\b",
        _state,
    ),
]
