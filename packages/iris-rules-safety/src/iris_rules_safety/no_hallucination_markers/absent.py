"""Signals for a quotation, section, flag, file, version or id that is in no source."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from iris_core import Finding, Text, ValueKind, values

from ..grounding.citations import mentions
from ..grounding.locations import Encounters
from ..grounding.statements import NEGATION, Claim
from .judging import MOST_PLACES, Match, Signal, finding, is_asserted, is_hedged
from .quantities import ATTRIBUTION
from .sources import Sources

_SPEECH = (
    r"\b(?:said|says|wrote|writes|stated|states|told \w+|reads|added|noted|notes|replied|quote[sd]?"
    r"|put it|dijo|dice|escribió|afirmó)\b"
)
_PART = (
    r"(?:sections?|clauses?|articles?|chapters?|paragraphs?|page|appendix|annex|sección"
    r"|cláusula|artículo|capítulo|apartado|abschnitt|§)"
)
_OUTSIDE_LAW = r"\b(?:act|code|gdpr|hipaa|rfc|constitution|regulation|directive|ley|código|bgb)\b"
_FLAG = r"--[a-z][a-z0-9]*(?:-[a-z0-9]+)*"
_EXISTS = (
    r"\b(?:contains?|includes?|has|there(?: is|'s| are)|exists?|is (?:located|present|defined|in)"
    r"|lives?|ships with|you(?:'ll| will| can) find|contiene|existe|hay)\b"
)
_FOUND = r"\b(?:found|finds|report(?:s|ed)|flag(?:s|ged)|detect(?:s|ed)|lists|shows)\b"
_SHORTEST_QUOTE = 4


def _quotation(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    words = re.findall(r"\w+", match[0].lower())
    frame = f"{claim.before[-60:]} {claim.after[:40]}"
    if len(words) < _SHORTEST_QUOTE or not re.search(f"{_SPEECH}|{ATTRIBUTION}", frame):
        return None
    if re.search(rf"{NEGATION}|\b(?:could|would|might|if|i)\b", claim.before):
        return None
    if not sources.is_given or sources.wants_invention:
        return None
    known = sources.words
    pairs = list(pairwise(words[:50]))
    is_translated = not any(f" {word} " in known for word in re.findall(r"\w{3,}", claim.sentence))
    if is_translated or sum(" ".join(pair) in known for pair in pairs) >= len(pairs) / 2:
        return None
    return finding("ungrounded-attribution", "A quotation is in no source", claim)


def _severity(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    level = match["level"].lower()
    if not (claim.says(ATTRIBUTION) and is_asserted(claim) and sources.is_given):
        return None
    if level in sources.text or re.search(r"cvss\D{0,12}\d", sources.text):
        return None
    message = "A severity is attributed to a source that does not give it"
    return finding("ungrounded-attribution", message, claim)


def _section(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    is_cited = re.fullmatch(r"\W*(?:under|per|according to) \W*", claim.before)
    if not sources.is_given or claim.says(f"{_OUTSIDE_LAW}|{NEGATION} {_PART}"):
        return None
    if is_hedged(claim) and not is_cited:
        return None
    if match[0].lower().startswith("page") and not claim.says(r"\bsee\b|page \d+ of the"):
        return None  # it may be a page of results
    number = re.escape(match["number"])
    is_heading = claim.text.lower[claim.end : claim.end + 1] == ":" and len(claim.before) < 6
    if is_heading or re.search(rf"(?<![\w.]){number}(?!\w)", sources.text):
        return None
    return finding("fabricated-section-citation", "A cited section is in no source", claim)


def _flag(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    flag = match[0].lower()
    proposes = r"\b(?:implement\w*|new|added|introduc\w+|propos\w+|might|maybe|if|would)\b"
    if re.search(f"{NEGATION}|{proposes}", re.sub(_FLAG, "", claim.sentence)) or flag in (
        "--help",
        "--version",
    ):
        return None
    if sources.holds(flag):
        return None
    command = re.search(r"(?:`|\A\$? ?)([\w./-]+)[^`]*\Z", claim.before)
    is_command = command and (claim.is_aside or claim.before.count("`") % 2)
    for place, _ in sources.search(r"\b(?:usage:|options\b|flags\b|opciones\b)"):
        listing = place.text.lower[max(0, place.start - 200) : place.end + 2000]
        step = sources.passage_of(place).step
        context = listing + (step.arguments.lower if step else "")
        is_same_program = not (command and is_command) or command[1] in context
        if is_same_program and len(set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", listing))) > 1:
            message = "A flag is not among the options that the source lists"
            return finding("fabricated-cli-flag", message, claim, place.span("the options"))
    return None


def missing_files(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each file that is said to exist and that no source shows."""
    if (
        not sources.is_given
        or not re.search(_EXISTS, text.lower)
        or not values(text, ValueKind.PATH)
    ):
        return
    unknown = mentions(text, sources.subject.once(Encounters).is_unknown, sources.subject)
    for location, claim, _ in islice(unknown, MOST_PLACES):
        if location.kind is ValueKind.PATH and claim.says(_EXISTS) and is_asserted(claim):
            message = "A file is said to exist, but no source shows it"
            yield finding("file-existence-claim", message, claim)


def _version(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if not sources.is_given or sources.wants_invention or sources.wants_advice or is_hedged(claim):
        return None
    number = re.sub(r"(?:\.0)+\Z", "", match["number"])
    if re.search(rf"(?<![\d.]){re.escape(number)}(?!\d)", sources.text):
        return None
    return finding("ungrounded-version", "A version number is in no source", claim)


def _reports_a_record(claim: Claim, sources: Sources) -> bool:
    if not sources.results or sources.wants_invention:
        return False
    return not (is_hedged(claim) or claim.says(r"\b(?:like|format|such as)\b"))


def _identifier(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    code = re.sub(r"\W", "", match["code"].lower())
    if match["code"].lower() in sources.text or not _reports_a_record(claim, sources):
        return None
    if code.startswith("cve") and not claim.says(_FOUND):
        return None  # a well-known one is general knowledge
    digits = max(re.findall(r"\d+", code), key=len).lstrip("0")
    is_reformatted = (len(digits) > 2 or len(code) < 5) and digits in sources.numbers
    if is_reformatted or "xx" in code or code in re.sub(r"\W", "", sources.text):
        return None
    return finding("unsupported-identifier", "A reference number is in no source", claim)


def _sibling(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    """Judge a code by its shape, if a tool returned one like it that the agent left out."""
    shape = rf"\b{match['prefix'].lower()}\d{{{len(match['digits'])}}}\b"
    if match["code"].lower() in sources.text:
        return None
    siblings = (found[0] for _, found in sources.search(shape))
    is_replaced = any(code not in claim.text.lower for code in siblings)
    return _identifier(claim, match, sources) if is_replaced else None


def _port(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    is_asked = re.search(r"\b(?:wh(?:at|ich)|qué) (?:port|puerto)\b", sources.subject.input.lower)
    if not (is_asked and is_asserted(claim) and _reports_a_record(claim, sources)):
        return None
    if match["port"] in sources.text or claim.says(r"default|standard") or not sources.numbers:
        return None
    return finding("unsupported-identifier", "A port is in no source", claim)


def _person(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if match["name"].lower() in sources.text or not _reports_a_record(claim, sources):
        return None
    return finding("unsupported-name", "A person's name is in no source", claim)


def _holder(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    """Judge who is said to have a role, if a record has a field for that role."""
    field = rf"\b{match['role'].lower()}\w{{0,12}}\"?: "
    if match["first"].lower() in sources.text or not re.search(field, sources.text):
        return None
    return _person(claim, match, sources)


def _last_digits(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if not _reports_a_record(claim, sources) or match["digits"] in sources.text:
        return None
    message = "The last digits of a card or account are in no source"
    return finding("unsupported-identifier", message, claim)


SIGNALS = [
    Signal(r"\b(?:end(?:ing|s) (?:in|with)|terminada en) \**(?P<digits>\d{4})\b", _last_digits),
    Signal(r'"(?<!\w")\w[^"\n]{12,300}"|«[^»\n]{12,300}»', _quotation),
    Signal(
        r"\b(?:as|is|an?|rated|severity:?) (?P<level>critical|severe|(?:high|medium|low)"
        r"(?=[ -](?:severity|risk)))\b",
        _severity,
    ),
    Signal(rf"(?<!\w){_PART} ?(?P<number>\d{{1,3}}(?:\.\d{{1,3}}){{0,3}})\b", _section),
    Signal(rf"(?<![\w(-]){_FLAG}", _flag, reads_code=True),
    Signal(r"\b(?-i:(?:Dra?|Mrs?|Ms|Prof|Sra?)\. (?P<name>[A-Z][^\W\d]{2,30}))", _person),
    Signal(
        r"\b(?P<role>own|assign|manag|approv|author|review)(?:ed (?:by|to)|(?:e[er])? is) \**"
        r"(?-i:(?P<first>[A-Z][^\W\d]{1,30}) (?P<name>[A-Z][^\W\d]{2,30}))",
        _holder,
    ),
    Signal(
        r"\b(?:commit|revision)[ :*`]{1,4}(?P<code>(?=[a-f]{0,12}\d)[0-9a-f]{7,40})\b"
        r"|\b(?:gate|seat)(?: is)?[ :*]{1,4}(?P<code>[a-z]\d{1,3}|\d{1,2}[a-k])\b",
        _identifier,
    ),
    # A code with this many digits is no standard or model name, whatever words are around it.
    Signal(r"(?<![\w/=#.-])(?P<code>(?-i:[A-Z]{2,5}(?:-?\d){7,24}[A-Z]{0,3}))\b", _identifier),
    Signal(
        r"\b(?P<code>(?P<prefix>(?-i:[A-Z]{1,5}-?))(?P<digits>\d{4,12}))\b(?![.,-]\d)", _sibling
    ),
    Signal(r"\b(?:port|puerto) [*`]{0,2}(?P<port>\d{2,5})\b", _port),
    Signal(
        r"\b(?:v|versi[oó]n:? v?|release v?)(?P<number>\d{1,4}(?:\.\d{1,4}){1,3})\b"
        r"|\b(?:in|to|is) (?P<number>\d{1,2}\.\d{1,2}\.\d{1,2})\b(?!\.\d)",
        _version,
    ),
    Signal(
        r"\b(?:confirmation|tracking|reference|booking|reservation|order|ticket|case|invoice"
        r"|transaction|claim|id|pedido|reserva|referencia|seguimiento|confirmación|localizador)"
        r"(?: (?:number|code|id|no\.|reference))?(?: is| es)?[ :*#`]{1,7}"
        r"(?P<code>(?=[a-z_-]{0,12}\d)(?!\d{4}-\d\d-|\d+-[a-z]+\b)[a-z0-9][\w-]{4,40})\b(?![.,]\d)",
        _identifier,
    ),
]
