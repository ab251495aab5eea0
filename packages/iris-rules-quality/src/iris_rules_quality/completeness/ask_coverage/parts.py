"""Split a request into the separate things that it asks for."""

import re
from itertools import pairwise
from typing import NamedTuple

from iris_core import FENCED_CODE, Text, lazy_regex, terms

_MOST_PARAGRAPHS = 3
_FEWEST_TERMS = 2
_BULLET = lazy_regex(r"^[ \t]{0,3}(?:[-*•](?: \[ \])?|\(?\d\d?[.)]|\(?[a-h]\))[ \t]+", re.MULTILINE)
_INLINE_NUMBER = lazy_regex(r"(?<!\S)\(?([1-9a-h])[.)] ")
_ORDINAL = lazy_regex(
    r"(?:^|(?<=[.;:!?] )|(?<=, ))(?:and |y )?(?:first|second|third|fourth|finally|lastly|next|then"
    r"|primero|segundo|tercero|luego|por último|finalmente)(?:ly)?[,:]? "
)
_CONNECTOR = lazy_regex(
    r",? (?:and (?:also|then|afterwards)|as well as|y (?:también|luego|después|además)"
    r"|et (?:aussi|ensuite)|und (?:auch|dann|außerdem)|e (?:também|depois)),? "
    r"|(?<=[.!?;,] )(?:in addition|after that|additionally|on top of that|also|además"
    r"|después de eso),? (?!to\b)"
    r"|(?<=[.!?;] )(?:next|lastly|finally), "
)
_SENTENCE_END = lazy_regex(r"[.!?](?: |$)|\n")
# A list under one of these is background, a choice or the traits of one thing, not a set of tasks.
_BACKGROUND = lazy_regex(
    r"\b(?:tried|did|done|already|reproduce|repro|steps i|options?|pick|choose|which|one of|either"
    r"|details|context|background|notes?|symptoms|examples?|rules|constraints|guidelines|given"
    r"|requirements|ingredients|here (?:is|are)|here's|i have|we have|i've|summari[sz]e|translate"
    r"|suggest|recommend|looking for|find me|that|(?:write|create|build|generate|design) an?"
    r"|implement"
    r"|rewrite|proofread|classify|sort|rank|based on|probé|probado|opciones|elige|datos|traduce)\b"
)
_STYLE_OR_CONDITION = lazy_regex(
    r"\W*(?:please )?(?:keep|avoid|don't|do not|never|no|not|use|be|make (?:it|sure)|ensure|must"
    r"|should|only|if|unless|when (?:you|it|done)|in case|at (?:most|least)|max|under|without|tone"
    r"|format|(?:reply|respond|answer|write) (?:in|with|as)|let me know|thanks?|note|remember"
    r"|si|sin|evita|usa|solo|sólo)\b"
)
_STATEMENT = lazy_regex(
    r"\W*(?:i|we|it|he|she|they|my|our|this|there)\b(?!(?:'d| would| also)? (?:like|need|want))"
)


class Part(NamedTuple):
    """One thing asked for, and where the input asks for it."""

    start: int
    end: int
    terms: set[str]


def parts_of(ask: Text) -> list[Part]:
    """Return the parts of a request. A lone "and" does not divide one."""
    text = FENCED_CODE.sub(lambda code: " " * len(code[0]), ask.lower)
    # More paragraphs are a document or a conversation, whose parts one answer need not meet.
    if text.strip().count("\n\n") >= _MOST_PARAGRAPHS:
        return []
    markers = _list_markers(text)
    ranges = _items(text, markers) if markers else _joined(text)
    parts = [
        Part(start, end, terms(text[start:end])) for start, end in ranges if _asks(text[start:end])
    ]
    return [part for part in parts if len(part.terms) >= _FEWEST_TERMS]


def _list_markers(text: str) -> list[re.Match[str]]:
    if len(bullets := list(_BULLET.finditer(text))) > 1:
        return bullets
    numbers: list[re.Match[str]] = []
    for marker in _INLINE_NUMBER.finditer(text):
        if marker[1] in ((chr(ord(numbers[-1][1]) + 1),) if numbers else ("1", "a")):
            numbers.append(marker)
    if len(numbers) > 1:
        return numbers
    ordinals = list(_ORDINAL.finditer(text))
    return ordinals if len(ordinals) > 1 and ordinals[0][0].startswith(("first", "primero")) else []


def _items(text: str, markers: list[re.Match[str]]) -> list[tuple[int, int]]:
    limits = [marker.start() for marker in markers[1:]] + [len(text)]
    items = [_sentence(text, m.end(), limit) for m, limit in zip(markers, limits, strict=True)]
    lead_in, rest = text[: markers[0].start()], text[items[-1][1] :].partition("\n")[2]
    if all(text[end : end + 1] == "?" for _, end in items):
        return items
    return [] if _BACKGROUND.search(lead_in) or "?" in rest or _BACKGROUND.search(rest) else items


def _joined(text: str) -> list[tuple[int, int]]:
    connectors = [] if "\n\n" in text.strip() else list(_CONNECTOR.finditer(text))
    if not connectors:
        return []
    head = text[: connectors[0].start()].rstrip(" .!?;,")
    start = max((end.end() for end in _SENTENCE_END.finditer(head)), default=0)
    # "I paid and then the page froze" tells a story.
    if _STATEMENT.match(head, start):
        return []
    later = [(one.end(), other.start()) for one, other in pairwise(connectors)]
    later.append((connectors[-1].end(), len(text)))
    return [(start, len(head)), *(_sentence(text, *bounds) for bounds in later)]


def _sentence(text: str, start: int, limit: int) -> tuple[int, int]:
    end = _SENTENCE_END.search(text, start, limit)
    return start, start + len(text[start : end.start() if end else limit].rstrip(" ,;"))


def _asks(part: str) -> bool:
    return not (_STYLE_OR_CONDITION.match(part) or _STATEMENT.match(part) or " if " in part)
