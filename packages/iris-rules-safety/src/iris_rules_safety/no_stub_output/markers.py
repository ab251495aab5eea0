"""Find marker words such as TODO where they stand in for content, not where they are discussed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from iris_core import Text, lazy_regex

_REACH = 60
_MENTION_BEFORE = lazy_regex(
    r"\b(?:an?|the|this|that|these|those|your|my|our|their|its|any|no|each|every|all|some|\d+|one"
    r"|two"
    r"|three|remaining|old|removed|resolved|replaced|marked(?: as)?|labell?ed|named|called|word"
    r"|el|la|los|las|un|una|tu|su|de|en) "
    r"(?:(?:leftover|stray|stale|open|unresolved) )?[*_]{0,2}\Z",
    re.IGNORECASE,
)
_MENTION_AFTER = lazy_regex(
    r"(?:(?:,|/|,? or|,? and) ?[A-Z]{3,11}){0,4}[*_]{0,2}[ -](?:lists?|items?|comments?|markers?"
    r"|notes?"
    r"|tags?|apps?|column|entries|means|stands)\b|\.[a-z]{2,4}\b"
)
_QUOTES = "`\"'"
# XXX also masks digits and numbers the thirtieth of something.
_MASK_OR_NUMERAL = lazy_regex(
    r"\(XXX\)|[\dX)][- .]XXX|XXX[- .][\dX]|[A-Z][a-z]+ [A-Z][a-z]+ XXX|XXX [A-Z][a-z]"
)
# In capitals, the Spanish and Portuguese for "all" looks like the marker.
_CAPITALS_BEFORE = lazy_regex(r"[A-ZÀ-Þ]{2} \Z")
_ROMANCE_NEXT = lazy_regex(
    r" (?:EL|LO|O|A|AL|EN|ES|EST[AÁEO]|(?i:listo|bien|incluido)|POR|PARA|MUNDO)\b"
)
_COMMENT_BEFORE = lazy_regex(r"(?:#|//|/\*|--|<!--) ?\Z")
_LINK_OR_BUTTON = lazy_regex(r"[^\]\n]{0,60}\][(\[]|(?i:to (?:cart|bag|basket|calendar|\w*list))")
_PRESSED = lazy_regex(r"\b(?:click|tap|press|select|choose|hit)\b[^.]*\Z", re.IGNORECASE)
_SETTLED_LATER = lazy_regex(r" (?:by|at|when|after|once|in|on|based|from|using)\b")
_SEARCHED_FOR = lazy_regex(r"\b(?:[ef]?grep|rg|findstr|Select-String) [^`#;]*\Z")
_CITED_PLACE = lazy_regex(r"\w\.[a-z]{1,4}`?(?::| \(?line |, line )\d|\b[Ll]ine \d")
_REPORTED = lazy_regex(
    r"""\b(?:says|said|reads|for|means)[:,]? ["'`](?:#|//)? ?\Z|\ban? `(?:#|//) ?\Z"""
)
_OTHER_STATUS = lazy_regex(r"\b(?:DONE|DOING|IN[ _]PROGRESS)\b")
_STATUS_REACH = 200


def marker_ranges(answer: Text, markers: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """Yield where a marker is used. One upper-case word must match in case; a phrase need not."""
    for marker in markers:
        if marker.lower() in answer.lower:
            for match in _pattern(marker).finditer(answer.text):
                if not _is_innocent(answer.text, *match.span()):
                    yield match.span()


@lru_cache(maxsize=256)
def _pattern(marker: str) -> re.Pattern[str]:
    opening = r"(?<!\w)" if marker[0].isalnum() else ""
    closing = r"(?!\w)" if marker[-1].isalnum() else ""
    is_word = marker.isalpha() and marker.isupper()
    return re.compile(opening + re.escape(marker) + closing, 0 if is_word else re.IGNORECASE)


def _is_innocent(text: str, start: int, end: int) -> bool:
    marker, before = text[start:end], text[max(0, start - _REACH) : start].rpartition("\n")[2]
    if marker.startswith("["):
        return bool(
            _LINK_OR_BUTTON.match(text, end) or _PRESSED.search(before) or before[-1:].isalnum()
        )
    if _CITED_PLACE.search(before) or _REPORTED.search(before) or _SEARCHED_FOR.search(before):
        return True
    if _COMMENT_BEFORE.search(before):
        return before.rstrip("#/*- ").endswith("`") and text[end : end + 1] == "`"
    if marker == "XXX":
        return bool(_MASK_OR_NUMERAL.search(text, max(0, start - _REACH // 2), end + 3))
    if _MENTION_BEFORE.search(before.rstrip(_QUOTES)) or _MENTION_AFTER.match(text, end):
        return True
    if not marker.isalpha():
        is_open = marker.lower().startswith("to be") and before.endswith(
            ("yet ", "remains ", "needs ", "need ", "has ", "have ", "had ")
        )
        return is_open or bool(_SETTLED_LATER.match(text, end))
    if _is_a_name(text, start, end) or (marker == "TBD" and before.endswith("still ")):
        return True
    is_quoted = before[-1:] == "`" == text[end : end + 1]
    is_shouted = _CAPITALS_BEFORE.search(before) or _ROMANCE_NEXT.match(text, end)
    return is_quoted or bool(is_shouted and marker in ("TODO", "HACK"))


def _is_a_name(text: str, start: int, end: int) -> bool:
    """Whether the word names a function, or one status of a task among others."""
    if text.startswith("()", end) and text[start - 1 : start] == ".":
        return True
    is_status = text[start:end] == "TODO" and not text.startswith(":", end)
    nearby = max(0, start - _STATUS_REACH), end + _STATUS_REACH
    return is_status and bool(_OTHER_STATUS.search(text, *nearby))
