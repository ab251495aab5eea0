"""The signal for a yes-or-no field that the agent reports the wrong way round."""

import re
from collections.abc import Iterator
from itertools import chain

from iris_core import STOPWORDS, Finding, Text, stem

from ..grounding.statements import Claim
from .judging import finding, is_changed, is_hedged
from .sources import Sources

_ON = r"enabled|true|on|yes|active|activad[oa]s?|habilitad[oa]s?"
_OFF = r"disabled|false|off|no|inactive|blocked|desactivad[oa]s?|deshabilitad[oa]s?"
_SEPARATORS = (":", "=", " is(?: set to)?")  # one at a time, since `re` skips ahead to a literal
_VALUE = rf" ?\"?(?:({_ON})|{_OFF})\b(?! [a-z]{{2}}|-)"
_KEY_WORD = r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*"
_FILLERS = STOPWORDS | {"enable", "enabled", "use", "allow", "flag", "mode", "status"}
_INVERTING = frozenset({"disable", "disabled", "no", "not", "skip"})
_ADVERBS = r"(?:currently |already |still |also )?"
_NOT = r"(?P<not>n't| not| no longer)?"
# "backups are not turned on"
_STATE_AFTER = (
    rf"[*`]*(?: \w+)??(?: (?:is|are|remains?|está|están){_NOT})? {_ADVERBS}"
    rf"(?:turned |switched |set to )?[*`]*(?:(?P<on>{_ON})|{_OFF})\b(?! (?!for|in|and|so|by|on)\w)"
)
# "the lamp is out of stock"
_PREDICATE = rf"(?:\b(?:is|are|está)|'s){_NOT} {_ADVERBS}(?:in |(?P<un>out of |un|in|non-?))?\**\Z"
_PHRASE_END = r"\**(?:[.,;!]|\Z| (?:on|for|in|at|and|so)\b)"

Setting = tuple[bool, Claim]


def flipped_settings(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each field that has one value in the sources, and the other here."""
    for key, settings in _settings(text, sources).items():
        is_on, place = settings[-1]
        if any(other != is_on for other, _ in settings) or sources.may_have_changed(place):
            continue
        words = r"\w*(?: is| are)?( not)?[ _-]?".join(map(re.escape, key))
        match = re.search(rf"{words}\w*", text.lower)
        claim = match and Claim(text, *match.span())
        if not (match and claim) or claim.is_aside or is_hedged(claim) or is_changed(claim):
            continue
        state = _state(claim)
        if state is not None and (state != any(match.groups())) != is_on:
            message = "A setting is the opposite of what the source shows"
            yield finding("boolean-contradiction", message, claim, place.span("the setting"))


def _settings(text: Text, sources: Sources) -> dict[tuple[str, ...], list[Setting]]:
    """Return the values of each field whose words all occur in `text`."""
    found: dict[tuple[str, ...], list[Setting]] = {}
    searches = (sources.search(mark + _VALUE, in_questions=True) for mark in _SEPARATORS)
    for place, value in chain.from_iterable(searches):
        before = place.text.text[max(0, place.start - 80) : place.start].split()
        # In `backups: enabled: true`, the name is the key before.
        name = "".join(before[-2:] if before[-1:] == ["enabled"] else before[-1:])
        words = [word.lower() for word in re.findall(_KEY_WORD, re.split("[.(,]", name)[-1])]
        key = tuple(stem(word) for word in words if word not in _FILLERS | _INVERTING)
        if key and all(word in text.lower for word in key) and not place.is_question:
            is_on = bool(value[1]) == _INVERTING.isdisjoint(words)
            found.setdefault(key, []).append((is_on, place))
    return found


def _state(claim: Claim) -> bool | None:
    """Return whether the sentence says that the field is on, or None if it only names it."""
    if re.search(r"\b(?:no|not|whether|when|that|which)\b.*\w \w+ \Z", claim.before[-30:]):
        return None
    if re.match(r"\W*(?:none|neither|nothing)\b[^:;]*\Z", claim.before):
        return None
    if state := re.match(_STATE_AFTER, claim.after):
        is_denied = state["not"] or re.search(r"(?:n't|not) have \Z", claim.before)
        return bool(state["on"]) != bool(is_denied)
    if not re.match(_PHRASE_END, claim.after):
        return None
    if predicate := re.search(_PREDICATE, claim.before):
        return not (predicate["not"] or predicate["un"])
    return True if re.search(r" (?:is|are) ", claim.written) else None
