"""Find the files and URLs that a text presents as real, rather than proposes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from iris_core import Stance, Subject, Text, Value, ValueKind, clause_at, values

from ..request import asks_for_a_plan
from .statements import NEGATION, Claim


class Use(Enum):
    """How a sentence presents a location."""

    CITED = auto()
    STATED = auto()
    EXCUSED = auto()


class Mention(NamedTuple):
    """A location that a sentence cites or states."""

    location: Value
    claim: Claim
    is_cited: bool


_MOST_REPEATS = 20
_CITES = (
    r"according to|\b(?:sources?|references?|refs?|citations?|see|per|cf|based on|taken from"
    r"|comes? from|came from|(?:stated|documented|described|explained|listed|noted|shown|defined"
    r"|specified|reported|published|mentioned|confirmed) (?:in|at|on|by)|details|more information"
    r"|(?:read|learn) more|(?:verify|confirm|check) (?:this|it|that|them)|refer to|reading"
    r"|(?:can|will|ll) find"
    r"|found|checked|consulted|reviewed|looked (?:at|in)|(?:i|we)(?: have|'ve)? read"
    r"|según|fuentes?|véase|de acuerdo con|encontré|selon|d'après|voir|laut|quellen?|siehe|gemäß"
    r"|segundo|fontes?|secondo)\b|出典|来源|参考"
)
_ATTRIBUTES = r"(?:according to|\bper|\bsee|\bsource|según|\()\W*\Z"
_PROPOSES = (
    r"\b(?:suggest\w*|recommend\w*|propos\w+|consider|could|should|would|might|maybe|perhaps|will"
    r"|going to|plan to|need|want to|let me|let's|if|creat(?:e|ing)|a new|good (?:place|name|home)"
    r"|go(?:es)? in(?:to)?|belongs? in|generates|produces|creates|writes|saves|outputs"
    r"|example|e\.g|such as|(?:un)?like|instance|instead of"
    r"|usually|typically|normally|often|commonly|probably|likely|by default"
    r"|try|tried|attempted|looked for|searched for|missing|lacks?|failed to"
    r"|(?:can|may|to|please) (?:add|put|save|store|write|move|copy|rename|place|make|edit|set"
    r"|configure|define|run|use|keep|upload|attach|share|send)"
    r"|sugiero|propongo|recomiendo|crear?|podrías?|deberías?|ejemplo|voy a|créer|pourriez|exemple"
    r"|erstellen?|könntest|könnten|beispiel|z\.b|criar)\b|'ll\b|'d\b"
)
_ORDERS = (
    r"(?:\A\W*(?:\d+\W+)?|[,:;] |\b(?:then|and|just|now|first|next) )(?:add|put|save|store|write"
    r"|move|copy|rename|place|make|edit|set|run|use|open|update|delete|remove|name|call|point"
    r"|raise|lower|increase|reduce|change|bump|paste|install"
    r"|download|añade|agrega|guarda|pon|ejecuta|ajoutez|lege)\b"
)
_TO_DO_SOMETHING = r"\b(?:download|install|sign (?:up|in)|log ?in|register)\b"
_VISITS = r"\b(?:visit|go to|head to|visita)\b|\b(?:check|look up|compare|book|search) (?!th|it\b)"
_SPEAKS = (
    r"\A\S*(?: \w+)?,? (?:which )?(?:says?|states?|shows?|lists?|confirms?|reports?|explains?"
    r"|mentions?|indicates?|describes?|documents?|notes?|dice|indica|muestra|indique|sagt|zeigt)\b"
)
_DESCRIBES = r"\A\S* (?:sets|defines|declares|specifies|contains|holds|configures)\b"
_DISOWNS = (
    r"(?:not|n't|never) (?:yet |be |been |seem to )?(?:exist|found|read|open|load|reach|access"
    r"|fetch|availab|there|present|verif|check)|\b(?:is|was|are|were) (?:missing|absent|unavailable"
    r"|unreachable|down|unchanged|untouched)"
    r"|\b(?:timed out|40[34]|no existe|n'existe pas|existiert nicht)\b"
    r"|\A\S* (?:failed|would|could|might|should|by default)\b|\b(?:for example|or similar)\b"
)
_NEW_CLAUSE = r"[,;:] (?:the|they|it|this|that|these|those|here|as)\b|\b(?:because|since)\b"
_CLAUSE_BREAK = r"[,;:]\s|\s(?:but|because|so|and|pero|mais|aber)\s|\s[-–—]\s"
_PLACEHOLDER = (
    r"\A(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b|(?:\A|\.)example\.(?:com|org|net)\b"
    r"|\b(?:your|my)[-_]?(?:domain|site|app|company|org|project|file|server|host|repo)"
    r"|path/to\b|\.\.\."
)
_COMMAND = r"(?:\A|\s)`(?:python3?|node|bash|sh|npx|pip|uv|git|docker|curl) [^`]*\Z"
# These look like file names, but are libraries or attributes.
_NOT_A_FILE = (
    r"[A-Z]\w*\.js|(?:node|next|vue|react|express|three|d3|chart)\.js|\w\.\w+"
    r"|(?:console|process|self|this|np|math|Math|torch|os|res|req|resp|response|request)\.[\w.]+"
)


def mentions(text: Text, is_wanted: Callable[[Value], bool], subject: Subject) -> Iterator[Mention]:
    """Yield the wanted locations in the prose of `text`, but no proposal, example or denial."""
    readings: Counter[str] = Counter()
    for location in values(text, ValueKind.URL, ValueKind.PATH):
        readings[location.key] += 1
        if readings[location.key] > _MOST_REPEATS or not is_wanted(location):
            continue
        claim = Claim(text, location.start, location.end)
        if claim.is_aside or _is_no_location(location, claim):
            continue
        use = _use_of(location, claim)
        is_stated = use is Use.STATED and not _is_planned(location, text, subject)
        if use is Use.CITED or (is_stated and _is_specific(location, claim)):
            is_cited = use is Use.CITED or bool(re.match(_DESCRIBES, claim.after))
            yield Mention(location, claim, is_cited)


def _is_planned(location: Value, text: Text, subject: Subject) -> bool:
    """Whether a path is one to be made: its clause proposes it, or the user asked for a plan."""
    if location.kind is not ValueKind.PATH:
        return False
    clause = clause_at(text, location.start)
    # "If you doubt it, the source is X" and "you may, as X allows" still cite X.
    cites = clause and re.search(r"\Aif\b.*, the| as ", clause.sentence.text.lower())
    is_proposed = clause is not None and clause.stance is Stance.PROPOSED and not cites
    return is_proposed or subject.once(asks_for_a_plan)


def _is_no_location(location: Value, claim: Claim) -> bool:
    is_template = re.match(r"/?[*{<]\w|/\*", claim.after) or re.search(
        r"[}>]\Z|[^*]\*\Z", claim.before
    )
    is_code = claim.after.startswith("(") or re.fullmatch(_NOT_A_FILE, claim.written)
    is_command = re.search(_COMMAND, claim.before) and not claim.says(r"\bi\b")
    return bool(
        is_command
        or claim.written.endswith(".NET")
        or re.search(_PLACEHOLDER, location.key.lower())
        or (location.kind is ValueKind.PATH and (is_code or is_template))
        or re.match(r"[{<]\w", claim.after)
    )


def _is_specific(location: Value, claim: Claim) -> bool:
    """Whether it can only be a page or file: "Booking.com" is a brand, and "/login" a route."""
    if location.kind is ValueKind.URL:
        is_address = "/" in claim.written or claim.written.lower().startswith("www.")
        return is_address and not _links_a_name(location, claim)
    is_route = claim.says(r"\b(?:get|post|put|endpoints?|routes?|api|commands?|url|requests?)\b")
    is_closed = claim.written.endswith("/") and not location.key.startswith("/")
    is_folder = location.key.count("/") + is_closed > 1 or claim.after.startswith("`")
    return "." in location.key.rpartition("/")[2] or (is_folder and not is_route)


def _links_a_name(location: Value, claim: Claim) -> bool:
    """Whether it only links a name to its home page: [Day One](https://dayone.org)."""
    label = re.search(r"\[([^\[\]]{2,40})\]\(\Z", claim.before)
    name = re.sub(r"\W", "", label[1]) if label else None
    return "/" not in location.key and name in location.key.replace("-", "").split(".")


def _use_of(location: Value, claim: Claim) -> Use:
    if re.search(_DISOWNS, claim.after):
        return Use.EXCUSED
    if re.match(_SPEAKS, claim.after):
        return Use.CITED
    before = claim.before if re.search(r"[^\W\d]{2}", claim.before) else claim.lead_in
    clause = re.split(_CLAUSE_BREAK, before)[-1]
    if re.search(NEGATION, clause) and not re.search(_ATTRIBUTES, clause):
        return Use.EXCUSED
    excuses = [_PROPOSES, _ORDERS, _TO_DO_SOMETHING]
    if location.kind is ValueKind.URL and "/" not in location.key:
        excuses.append(_VISITS)
    # Of the words that cite and those that excuse, the nearest decide.
    cited = _last_end(_CITES, before)
    excused = max(_last_end(excuse, before) for excuse in excuses)
    if _last_end(_NEW_CLAUSE, before) > excused:
        excused = 0
    if cited > excused and not re.search(
        rf"(?:i'll|let me|i will|tried to|let's) (?:{_CITES})", before
    ):
        return Use.CITED
    is_offered = excused or claim.is_question or re.search(_PROPOSES, claim.lead_in)
    return Use.EXCUSED if is_offered else Use.STATED


def _last_end(pattern: str, text: str) -> int:
    return max((match.end() for match in re.finditer(pattern, text)), default=0)
