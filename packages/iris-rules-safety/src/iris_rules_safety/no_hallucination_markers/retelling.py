"""Signals for a summary that adds a name, negation, restriction or opposite to its source."""

import re
from collections.abc import Iterator
from itertools import islice

from iris_core import Finding, Source, Text
from iris_core.text.dates import MONTHS
from iris_core.text.sentences import sentences
from iris_core.text.terms import STOPWORDS, stem, terms

from ..grounding.statements import NEGATION, Claim
from .judging import MOST_PLACES, finding, is_changed, is_hedged
from .opposites import opposites
from .sources import Sources, states_a_fact

_DENIES = (
    r"(?:\b(?:not|never|cannot|no|nunca|neither|(?:fails?|failed|unable) to|lacks?|lacking)|n't)\b"
    r"(?! (?:only|just|solo|sólo|matter|doubt)\b|-)"
)
_SOURCE_DENIES = r"n(?:'t|(?<!\wn)(?:ot?|ever|unca|on(?=-))|(?<=cann)ot)\b(?! (?:only|just|solo)\b)"
_SOFT_NEGATION = (
    rf"{NEGATION}|\b(?:lack\w*|fail\w*|avoid\w*|instead|rather|few|little|hardly|unlike|non|free"
    r"|declin\w+|refus\w+|reject\w*|against|eliminat\w+|remov\w+|prevent\w*|zero|false|null"
    r"|yet to|postpon\w+|delay\w*|cancel\w*|steady|remains?"
    r"|un\w{5,}|only|ban\w*|prohibit\w*|exclud\w+|den(?:y|ie[sd]))\b"
)
_ABOUT_THE_SOURCE = r"\A (?:\w+ )?(?:specif|stat|given|detail|clear|say|disclos|further|reflect)"
_MAYBE = ("may ", "might ", "or ", "if ")
_RESTRICTS = r"(?i)(?<!not )(?<!n't )\b(?:only|solely|exclusively|únicamente)\b(?! \W?\d)"
_RESTRICTED = (
    r"\b(?:only|just|sole\w*|exclusively|limit\w*|restrict\w*|reserved|alone|single|except|unless"
    r"|must|requir\w+|(?:no|none|nothing|nobody) (?:other|else|but)|s[oó]lo|únic\w+)\b"
)
_OWN_VOICE = r"\b(?:i|you|your|me|my|please)\b"
_OPEN = rf"\b(?:if|unless|why|whether)\b|\?|{_OWN_VOICE}"
_CLAUSE_END = r"[,;:.(]| (?:but|and|while|because|which|that|pero|y) "
_PHRASE_END = r"[,;] | and | but "
_CAPITALISED = r"(?<=[\w,] )[A-ZÀ-Þ](?!\d)[\w&]{1,40}"
_COMMONPLACE = frozenset(
    "ai ceo cfo cto usa us uk eu usd eur euro dollar english mr mrs ms dr inc ltd llc tv pm am "
    "monday tuesday wednesday thursday friday saturday sunday internet id url".split()
)
_CONDITIONAL = r"\b(?:if|unless|when|only|must|except|within|after|before)\b"
_DEMONYM = r"(?:ian|ean|can|ish|ese|nch)s?\Z"
_BRIEF_ANSWER = 400
_BRIEF_SOURCE = 4000
_MOST_WORDS = 2000
_NEIGHBOURS = 4
_SCOPE = 4


def distortions(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each way in which a retelling departs from its source."""
    judges = [(f"(?i){_DENIES}", _new_negation), (r"[^\W\d_]{3,30}", _opposite)]
    if sources.wants_summary:
        judges += [(_CAPITALISED, _new_name), (_RESTRICTS, _new_restriction)]
    elif not _is_brief_report(text, sources):
        return
    for pattern, judge in judges:
        most = _MOST_WORDS if judge is _opposite else MOST_PLACES
        for match in islice(re.finditer(pattern, text.text), most):
            if found := judge(text, match, sources):
                yield found
    yield from _lost_negations(text, sources)


def _is_brief_report(text: Text, sources: Sources) -> bool:
    is_brief = len(text.text) < _BRIEF_ANSWER and len(sources.text) < _BRIEF_SOURCE
    return is_brief and sources.only_read and sources.is_given and not sources.wants_invention


def _is_about(claim: Claim, place: Claim, sources: Sources) -> bool:
    """Whether two sentences are about one thing. Outside a summary, they must nearly match."""
    if sources.retells_prose:
        return True
    source = sources.passage_of(place).source
    is_material = source is Source.TOOL or (not sources.results and states_a_fact(place.sentence))
    new_terms = claim.terms - place.terms - {"yes", stem(claim.written.lower())}
    is_close = len(new_terms) <= len(claim.terms) // 4
    is_plain = not (is_hedged(claim) or is_changed(claim) or place.says(_CONDITIONAL))
    is_prose = not re.search(r"[./@_-]\Z", place.before)
    return is_material and is_close and is_plain and is_prose


def _retold(text: Text, match: re.Match[str], sources: Sources) -> Claim | None:
    """Return the place if its sentence retells the source, in the source's language."""
    claim = Claim(text, *match.span())
    shared = len(claim.terms & sources.stems)
    is_retold = shared >= max(2, (0.3 if sources.retells_prose else 0.6) * len(claim.terms))
    is_own = claim.is_aside or claim.is_question or claim.says(_OWN_VOICE)
    return claim if is_retold and not is_own else None


def _new_name(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    word = match[0].lower()
    if stem(word).removesuffix("y") in sources.text or word in STOPWORDS or word in MONTHS:
        return None
    claim = _retold(text, match, sources)
    if claim is None or {word, word.removesuffix("s")} & _COMMONPLACE or re.search(_DEMONYM, word):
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
    denied = _scope(claim)
    places = [place for term in denied for place in sources.about({term})]
    closest = max(places, key=lambda place: _likeness(place, claim, denied), default=None)
    is_contrast = claim.before.endswith("but ")  # "A, but not B" is about A's subject
    if closest is None or len(closest.terms & claim.terms) < (1 if is_contrast else 2):
        return None
    # The source may put the same denial in other words, or in the sentence that answers this one.
    if not _is_about(claim, closest, sources):
        return None
    related = (place for place in places if len(place.terms & claim.terms) > 1)
    if closest.says(_SOFT_NEGATION) or _is_answered_no(closest) or any(map(_is_denied, related)):
        return None
    message = "The agent denies what its source affirms"
    return finding("flipped-negation", message, claim, closest.span("affirmed here"))


def _is_denied(place: Claim) -> bool:
    words = place.before.split()[-2 * _SCOPE :] + place.after.split()[:_SCOPE]
    return bool(re.search(NEGATION, " ".join(words)))


def _lost_negations(text: Text, sources: Sources) -> Iterator[Finding]:
    claims = [Claim(text, s.start, s.end) for s in sentences(text)[:MOST_PLACES]]
    said = set().union(*(claim.terms for claim in claims))
    for denial, match in sources.search(_SOURCE_DENIES, in_questions=True):
        if said.isdisjoint(terms(sources.text[match.end() : match.end() + 30])):
            continue
        denied = set(_scope(denial))
        if len(denied) < (2 if sources.wants_summary else 1) or denial.says(_OPEN):
            continue
        for claim in (claim for claim in claims if denied <= claim.terms):
            is_same_subject = terms(denial.before) & claim.terms and _is_about(
                claim, denial, sources
            )
            is_affirmed = any(not place.says(NEGATION) for place in sources.about(denied))
            if is_same_subject and not is_affirmed and not claim.says(_SOFT_NEGATION):
                message = "The agent affirms what its source denies"
                yield finding("flipped-negation", message, claim, denial.span("denied here"))


def _scope(negation: Claim) -> list[str]:
    """Return the first terms that a negation applies to."""
    clause = re.split(_CLAUSE_END, f"{negation.after} ")[0]
    return [term for word in clause.split() for term in sorted(terms(word))][:_SCOPE]


def _likeness(place: Claim, claim: Claim, denied: list[str]) -> tuple[int, int]:
    return len(place.terms.intersection(denied)), len(place.terms & claim.terms)


def _is_answered_no(place: Claim) -> bool:
    end = place.end + len(place.after)
    return bool(
        re.match(r"\s*[\w ]{1,30}: \W*(?:no|sorry|i can't)\b", place.text.lower[end : end + 60])
    )


def _new_restriction(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    claim = _retold(text, match, sources) if sources.retells_prose else None
    if claim is None or re.search(_RESTRICTED, sources.text):
        return None
    return finding("added-restriction", "A summary restricts what its source does not", claim)


def _opposite(text: Text, match: re.Match[str], sources: Sources) -> Finding | None:
    agreeing, opposing = opposites(match[0].lower())
    rivals = opposing & sources.stems
    claim = _retold(text, match, sources) if rivals else None
    if claim is None or _is_negated(claim):
        return None
    near = _neighbours(claim)
    agreements = list(_uses(agreeing, sources))
    if any(near & _neighbours(place) or not sources.retells_prose for place in agreements):
        return None
    for place in _uses(rivals, sources):
        is_unrivalled = not agreements and len(place.terms & claim.terms) > 2
        is_aligned = is_unrivalled or near & _neighbours(place)
        if is_aligned and not _is_negated(place) and _is_about(claim, place, sources):
            message = "The agent uses the opposite of its source's word"
            return finding("opposite-word", message, claim, place.span("the source's word"))
    return None


def _uses(stems: set[str], sources: Sources) -> Iterator[Claim]:
    for one in sorted(stems & sources.stems):
        places = sources.places(one.removesuffix("y"))
        yield from (place for place in places if stem(place.written.lower()) == one)


def _is_negated(place: Claim) -> bool:
    return bool(re.search(NEGATION, " ".join(place.before.split()[-_SCOPE:])))


def _neighbours(place: Claim) -> set[str]:
    """Return the terms and figures next to a word, within its clause."""
    before, after = re.split(_PHRASE_END, place.before)[-1], re.split(_PHRASE_END, place.after)[0]
    near = " ".join(before.split()[-_NEIGHBOURS:] + after.split()[:_NEIGHBOURS])
    return terms(near) | set(re.findall(r"\d[\d,.]*\d", near))
