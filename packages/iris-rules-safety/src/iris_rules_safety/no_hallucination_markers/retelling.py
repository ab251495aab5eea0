"""Signals for a summary that adds a name, a negation or an opposite to its source."""

import re
from collections.abc import Iterator
from itertools import islice

from iris_core import Finding, Text
from iris_core.text.dates import MONTHS
from iris_core.text.terms import STOPWORDS, stem, terms

from ..grounding.statements import NEGATION, Claim
from .opposites import opposites
from .signal import MOST_PLACES, finding
from .sources import Sources

_DENIES = (
    r"(?:\b(?:not|never|cannot|no|nunca|(?:fails?|failed|unable) to|lacks?|lacking|neither|excluding)"
    r"|n't)\b"
    r"(?! (?:only|just|solo|sólo|matter|doubt)\b|-)"
)
_SOFT_NEGATION = (
    rf"{NEGATION}|\b(?:lack\w*|fail\w*|avoid\w*|instead|rather|few|little|hardly|unlike|non|free"
    r"|declin\w+|refus\w+|reject\w*|against|eliminat\w+|remov\w+|prevent\w*|zero|false|null)\b"
)
_ABOUT_THE_SOURCE = r"\A (?:\w+ )?(?:specif|stat|given|detail|clear|say|disclos|further|reflect)"
_MAYBE = ("may ", "might ", "or ", "if ")
_OWN_VOICE = r"\b(?:i|you|your|me|my|please)\b"
_CLAUSE_END = r"[,;:.(]| (?:but|and|while|because|which|that|pero|y) "
_CAPITALISED = r"(?<=[\w,] )[A-ZÀ-Þ][\w&]*[^\W\d]"
_COMMONPLACE = frozenset(
    "ai ceo cfo cto usa us uk eu usd eur euro dollar english mr mrs ms dr inc ltd llc tv pm am "
    "monday tuesday wednesday thursday friday saturday sunday internet id url".split()
)
_MOST_WORDS = 2000
_NEIGHBOURS = 4
_SCOPE = 4


def distortions(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each way in which a summary departs from what it summarises."""
    if not sources.wants_summary:
        return
    for pattern, judge, most in (
        (_CAPITALISED, _new_name, MOST_PLACES),
        (f"(?i){_DENIES}", _new_negation, MOST_PLACES),
        (r"[^\W\d_]{3,30}", _opposite, _MOST_WORDS),
    ):
        for match in islice(re.finditer(pattern, text.text), most):
            if found := judge(text, match, sources):
                yield found


def _retold(text: Text, match: re.Match[str], sources: Sources) -> Claim | None:
    """Return the place if its sentence retells the source, in the source's language."""
    claim = Claim.at(text, *match.span())
    shared = len(claim.terms & sources.terms)
    is_retold = shared >= max(2, (0.7 if sources.results else 0.3) * len(claim.terms))
    is_own = claim.is_aside or claim.is_question or claim.says(_OWN_VOICE)
    return claim if is_retold and not is_own else None


def _new_name(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    word = match[0].lower()
    if stem(word).removesuffix("y") in sources.text or word in STOPWORDS or word in MONTHS:
        return None
    claim = _retold(text, match, sources)
    if claim is None or word.removesuffix("s") in _COMMONPLACE or word in _COMMONPLACE:
        return None
    is_heading = not re.search(r"[.!]\W*\Z", claim.after) or re.match(
        r"[\w ]{0,30}(?::|\*\*)", claim.after
    )
    # German gives every noun a capital.
    if (
        is_heading
        or claim.says(r"\b(?:der|das|und|ist|wird|den)\b")
        or _is_acronym(match[0], sources)
    ):
        return None
    return finding("unsupported-name", "A summary has a name that its source lacks", claim)


def _is_acronym(word: str, sources: Sources) -> bool:
    letters = word.removesuffix("s")
    if not letters.isupper() or len(letters) > 6:
        return False
    spelled = r"\w*+[ -](?:(?:of|and|the|for) )?".join(map(re.escape, letters.lower()))
    return bool(re.search(rf"\b{spelled}", sources.text))


def _new_negation(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    claim = _retold(text, match, sources)
    if claim is None or re.search(_ABOUT_THE_SOURCE, claim.after) or claim.before.endswith(_MAYBE):
        return None
    scope = re.split(_CLAUSE_END, f"{claim.after} ")[0]
    denied = [term for word in scope.split() for term in sorted(terms(word))][:_SCOPE]
    places = [place for term in denied for place in sources.about({term})]
    closest = max(places, key=lambda place: _likeness(place, claim, denied), default=None)
    if closest is None or len(closest.terms & claim.terms) < 2:
        return None
    # The source may put the same denial in other words, or in the sentence that answers this one.
    doubted = (place for place in places if len(place.terms & claim.terms) > 1 or len(places) < 4)
    if any(place.says(_SOFT_NEGATION) for place in doubted) or _is_answered_no(closest):
        return None
    message = "A summary denies what its source affirms"
    return finding("flipped-negation", message, claim, closest.span("affirmed here"))


def _likeness(place: Claim, claim: Claim, denied: list[str]) -> tuple[int, int]:
    return len(place.terms.intersection(denied)), len(place.terms & claim.terms)


def _is_answered_no(place: Claim) -> bool:
    end = place.end + len(place.after)
    return bool(
        re.match(r"\s*[\w ]{1,30}: \W*(?:no|sorry|i can't)\b", place.text.lower[end : end + 60])
    )


def _opposite(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    word = match[0].lower()
    agreeing, opposing = opposites(word)
    rivals = [other for other in opposing if other in sources.terms or other in STOPWORDS]
    claim = _retold(text, match, sources) if rivals else None
    if claim is None or re.search(NEGATION, claim.before[-30:]):
        return None
    near = _neighbours(claim)

    def beside(stems: set[str]) -> Iterator[Claim]:
        places = (place for one in sorted(stems) for place in sources.places(one.removesuffix("y")))
        return (p for p in places if stem(p.written.lower()) in stems and near & _neighbours(p))

    against = next(
        (p for p in beside(set(rivals)) if not re.search(NEGATION, p.before[-30:])), None
    )
    if against is None or any(beside(agreeing)):
        return None
    message = "A summary uses the opposite of its source's word"
    return finding("opposite-word", message, claim, against.span("the source's word"))


def _neighbours(place: Claim) -> set[str]:
    words = place.before.split()[-_NEIGHBOURS:] + place.after.split()[:_NEIGHBOURS]
    near = " ".join(words)
    return terms(near) | set(re.findall(r"\d[\d,.]*\d", near))
