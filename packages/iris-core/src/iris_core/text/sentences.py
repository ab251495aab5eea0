"""Split text into sentences."""

import re
from typing import NamedTuple

from .lazy_regex import lazy_regex
from .terms import FENCED_CODE
from .text import Text

LIST_MARKER = re.compile(r"(?:[-*+•–](?: \[[ xX]\])?|\(?\d{1,3}[.)]|\(?[a-z]\)|\|)[ \t]+")
"""What opens an item of a list, or a row of a table."""

# It opens with one class, to which `re` can skip ahead.
_BOUNDARY = lazy_regex(
    r"[\n.!?…。！？।؟](?:(?<=\n)|(?<=[。！？।؟])[。！？।؟]*+"
    r"|(?<![.!?…]{2})[.!?…]*+[\"'”’)\]*_]*+(?=\s|\Z))"
)
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof sr sra jr st mt vs e.g i.e cf approx dept fig vol inc ltd corp ave blvd "
    "u.s u.k z.b bzw ca ph.d".split()
)
# These end a sentence as often as not, so what follows decides.
_AMBIGUOUS = frozenset(
    "etc a.m p.m no co al jan feb mar apr jun jul aug sep sept oct nov dec min sec".split()
)
_LONGEST_ABBREVIATION = 8
_LAST_WORD = lazy_regex(r"[\w.]*\Z")
_NEXT_IS_CAPITAL = lazy_regex(r"\s{0,8}[A-ZÀ-Þ]")
_NEXT_OPENS_SENTENCE = lazy_regex(
    r" {1,8}(?:The|This|That|It|If|In|I|We|You|They|Your|Then)\b(?!\.)"
)
_HAS_WORD = lazy_regex(r"[^\W_]")


class Sentence(NamedTuple):
    """A sentence or line, without surrounding space."""

    text: str
    start: int
    end: int


def sentences(text: Text) -> list[Sentence]:
    """Return the sentences. A line break ends one; decimals, initials and list numbers do not."""
    return text.once(_split)


def prose_sentences(text: Text) -> list[Sentence]:
    """Return the sentences that are outside fenced code."""
    return text.once(_outside_code) if "```" in text.text else sentences(text)


def _outside_code(text: Text) -> list[Sentence]:
    return _sentences_in(FENCED_CODE.sub(lambda code: " " * (len(code[0]) - 1) + "\n", text.text))


def _split(text: Text) -> list[Sentence]:
    return _sentences_in(text.text)


def _sentences_in(content: str) -> list[Sentence]:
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
    # "Take vitamin C. It helps." has no initial, since no name is "It".
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    is_initial = is_initial and not _NEXT_OPENS_SENTENCE.match(content, stop + 1)
    if is_list_number or is_initial or word.lower() in _ABBREVIATIONS:
        return False
    return word.lower() not in _AMBIGUOUS or bool(_NEXT_IS_CAPITAL.match(content, stop + 1))


def _add(found: list[Sentence], content: str, start: int, end: int) -> None:
    piece = content[start:end]
    if _HAS_WORD.search(piece):
        trimmed = piece.strip()
        start += len(piece) - len(piece.lstrip())
        found.append(Sentence(trimmed, start, start + len(trimmed)))
