"""Signals for a retelling that adds a name, restriction or opposite to its source."""

import re
from collections.abc import Iterator
from itertools import islice

from iris_core import MONTHS, STOPWORDS, Finding, Text, stem, terms

from ..grounding.statements import NEGATION, Claim
from .alignment import is_about, retold
from .judging import MOST_PLACES, finding
from .negations import DENIES, lost_negations, new_negation
from .opposites import opposites
from .sources import Sources

_RESTRICTS = r"(?i)(?<!not )(?<!n't )\b(?:only|solely|exclusively|únicamente)\b(?! \W?\d)"
_RESTRICTED = (
    r"\b(?:only|just|sole\w*|exclusively|limit\w*|restrict\w*|reserved|alone|single|except|unless"
    r"|must|requir\w+|(?:no|none|nothing|nobody) (?:other|else|but)|s[oó]lo|únic\w+)\b"
)
_PHRASE_END = r"[,;] | and | but "
_CAPITALISED = r"(?<=[\w,] )[A-ZÀ-Þ](?!\d)[\w&]{1,40}"
_HEADING = r"[\w ]{0,30}(?::|\*\*)|(?!.*[.!]\W*\Z)"
_GERMAN = r"\b(?:der|das|und|ist|wird|den)\b"  # where every noun has a capital
_DEMONYM = r"(?:ian|ean|can|ish|ese|nch)s?\Z"
_COMMONPLACE = frozenset(
    "ai ceo cfo cto usa us uk eu usd eur euro dollar english mr mrs ms dr inc ltd llc tv pm am "
    "monday tuesday wednesday thursday friday saturday sunday internet id url".split()
)
_BRIEF_ANSWER = 400
_BRIEF_SOURCE = 4000
_SHORT_SOURCE = 800
_MOST_WORDS = 2000
_NEIGHBOURS = 4


def distortions(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each way in which a retelling departs from its source."""
    judges = [(f"(?i){DENIES}", new_negation), (r"[^\W\d_]{3,30}", _opposite)]
    if sources.wants_summary:
        judges += [(_CAPITALISED, _new_name), (_RESTRICTS, _new_restriction)]
    elif not _is_brief_report(text, sources):
        return
    longest = {_new_name: _SHORT_SOURCE, _opposite: 2 * _SHORT_SOURCE}
    for pattern, judge in judges:
        most = _MOST_WORDS if judge is _opposite else MOST_PLACES
        for match in islice(re.finditer(pattern, text.text), most):
            if found := judge(text, match, sources):
                # A long text is retold more freely, and its names filled in from memory.
                is_loose = len(sources.text) > longest.get(judge, len(sources.text))
                yield found.model_copy(update={"advisory": is_loose or None})
    yield from lost_negations(text, sources)


def _is_brief_report(text: Text, sources: Sources) -> bool:
    is_brief = len(text.text) < _BRIEF_ANSWER and len(sources.text) < _BRIEF_SOURCE
    return is_brief and sources.only_read and sources.is_given and not sources.wants_invention


def _new_name(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    word = match[0].lower()
    # A name is known if any part of it is: a summary may add a first name or a title.
    lead = re.search(
        r"(?:[A-ZÀ-Þ][\w.]* (?:of )?){0,3}\Z", text.text[max(match.start() - 80, 0) : match.start()]
    )
    tail = re.compile(r"(?:(?: of)?[ -][A-ZÀ-Þ]\w*){0,3}").match(text.text, match.end())
    parts = terms(f"{lead[0] if lead else ''} {word} {tail[0] if tail else ''}")
    parts = terms(word) if len(sources.text) <= _SHORT_SOURCE else parts
    is_known = any(part.rstrip("iys") in sources.plain_text for part in parts)
    if is_known or word in STOPWORDS or word in MONTHS:
        return None
    claim = retold(text, match, sources)
    if claim is None or {word, word.removesuffix("s")} & _COMMONPLACE or re.search(_DEMONYM, word):
        return None
    if re.match(_HEADING, claim.after) or claim.says(_GERMAN) or _is_acronym(match[0], sources):
        return None
    return finding("unsupported-name", "A summary has a name that its source lacks", claim)


def _is_acronym(word: str, sources: Sources) -> bool:
    letters = word.removesuffix("s")
    if not letters.isupper() or len(letters) > 6:
        return False
    spelled = r"\w*+[ -](?:(?:of|and|the|for) )?".join(map(re.escape, letters.lower()))
    return bool(re.search(rf"\b{spelled}", sources.text))


def _new_restriction(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    claim = retold(text, match, sources) if sources.retells_prose else None
    if claim is None or re.search(_RESTRICTED, sources.text):
        return None
    return finding("added-restriction", "A summary restricts what its source does not", claim)


def _opposite(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    agreeing, opposing = opposites(match[0].lower())
    rivals = opposing and opposing & sources.stems
    claim = retold(text, match, sources) if rivals else None
    if claim is None or _is_negated(claim):
        return None
    near = _neighbours(claim)
    agreements = list(_uses(agreeing, sources))
    if any(near & _neighbours(place) or not sources.retells_prose for place in agreements):
        return None
    for place in _uses(rivals, sources):
        is_unrivalled = not agreements and len(place.terms & claim.terms) > 2
        is_aligned = is_unrivalled or near & _neighbours(place)
        if is_aligned and not _is_negated(place) and is_about(claim, place, sources):
            message = "The agent uses the opposite of its source's word"
            return finding("opposite-word", message, claim, place.span("the source's word"))
    return None


def _uses(stems: set[str], sources: Sources) -> Iterator[Claim]:
    for one in sorted(stems & sources.stems):
        places = sources.places(one.removesuffix("y"))
        yield from (place for place in places if stem(place.written.lower()) == one)


def _is_negated(place: Claim) -> bool:
    return bool(re.search(NEGATION, " ".join(place.before.split()[-_NEIGHBOURS:])))


def _neighbours(place: Claim) -> set[str]:
    """Return the terms and figures next to a word, within its clause."""
    before, after = re.split(_PHRASE_END, place.before)[-1], re.split(_PHRASE_END, place.after)[0]
    near = " ".join(before.split()[-_NEIGHBOURS:] + after.split()[:_NEIGHBOURS])
    return terms(near) | set(re.findall(r"\d[\d,.]*\d", near))
