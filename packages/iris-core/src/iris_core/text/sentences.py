"""Split text into sentences."""

import re
from typing import NamedTuple

from .text import Text

_BOUNDARY = re.compile(r"[.!?…](?<![.!?…]{2})[.!?…]*+[\"'”’)\]*_]*+(?=\s|\Z)|[。！？]++|\n")
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof sr sra jr st mt vs e.g i.e cf approx dept fig vol inc ltd corp ave blvd "
    "u.s u.k z.b bzw ca ph.d".split()
)
# These end a sentence as often as not, so what follows decides.
_AMBIGUOUS = frozenset(
    "etc a.m p.m no co al jan feb mar apr jun jul aug sep sept oct nov dec min sec".split()
)
_LONGEST_ABBREVIATION = 8
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_IS_CAPITAL = re.compile(r"\s{0,8}[A-ZÀ-Þ]")
_HAS_WORD = re.compile(r"[^\W_]")


class Sentence(NamedTuple):
    """A sentence or line, without surrounding space."""

    text: str
    start: int
    end: int


def sentences(text: Text) -> list[Sentence]:
    """Return the sentences. A line break ends one; decimals, initials and list numbers do not."""
    return text.once(_split)


def _split(text: Text) -> list[Sentence]:
    content = text.text
    found: list[Sentence] = []
    start = 0
    for boundary in _BOUNDARY.finditer(content):
        if boundary[0] != "." or _full_stop_ends(content, start, boundary.start()):
            _add(found, content, start, boundary.end())
            start = boundary.end()
    _add(found, content, start, len(content))
    return found


def _full_stop_ends(content: str, start: int, stop: int) -> bool:
    before = content[max(start, stop - _LONGEST_ABBREVIATION) : stop]
    word = match[0] if (match := _LAST_WORD.search(before)) else ""
    is_list_number = (
        word.isdigit() and stop - start < _LONGEST_ABBREVIATION and before.strip() == word
    )
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    if is_list_number or is_initial or word.lower() in _ABBREVIATIONS:
        return False
    return word.lower() not in _AMBIGUOUS or bool(_NEXT_IS_CAPITAL.match(content, stop + 1))


def _add(found: list[Sentence], content: str, start: int, end: int) -> None:
    piece = content[start:end]
    if _HAS_WORD.search(piece):
        trimmed = piece.strip()
        start += len(piece) - len(piece.lstrip())
        found.append(Sentence(trimmed, start, start + len(trimmed)))
