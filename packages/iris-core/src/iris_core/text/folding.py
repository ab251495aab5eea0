"""Undo the ways in which text can look the same to a reader and differ to a pattern."""

import re
import unicodedata
from collections.abc import Iterator

import regex

from .edits import Edit

_PUNCTUATION = str.maketrans("‘’‚‛ʼ“”„‟‐‒−", "'''''\"\"\"\"---")
_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһԛԝкмтпгӏАВЕКМНОРСТХУІЈЅοαικνρτυεγΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxijsdhqwkmtnrlABEKMHOPCTXYIJSoaikvptueyABEZHIKMNOPTYX",
)
# The tag block mirrors ASCII and renders as nothing, so it can hide a whole sentence.
_TAG_OFFSET = 0xE0000
_FOLDABLE = regex.compile(
    r"(?P<tag>[\U000E0020-\U000E007E])"
    r"|(?P<invisible>[\p{Default_Ignorable_Code_Point}--[\U000E0020-\U000E007E]]+)"
    r"|\p{Latin}[\u0300-\u034e]{1,8}"
    r"|[\p{NFKC_QC=N}‘’‚‛ʼ“”„‟‐‒−]",
    regex.VERSION1,
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_OTHER_SCRIPT = regex.compile(r"[\p{Cyrillic}\p{Greek}]")
_WORD = regex.compile(r"\p{L}+")
_LATIN = regex.compile(r"[A-Za-z]")


def normalising_edits(text: str) -> Iterator[Edit]:
    """Apply NFKC, straighten quotes and hyphens, and drop invisible characters."""
    for match in _foldable(text):
        if match.lastgroup == "invisible":
            folded = ""
        elif match.lastgroup == "tag":
            folded = chr(ord(match[0]) - _TAG_OFFSET)
        else:
            folded = unicodedata.normalize("NFKC", match[0]).translate(_PUNCTUATION)
        yield match.start(), match.end(), folded


def _foldable(text: str) -> Iterator[regex.Match[str]]:
    # The pattern is slow, and of ASCII it matches only the letter under an accent.
    for run in _NOT_ASCII.finditer(text):
        yield from _FOLDABLE.finditer(text, max(0, run.start() - 1), run.end())


def look_alike_edits(text: str) -> Iterator[Edit]:
    """Turn Cyrillic and Greek twins of Latin letters back, in words that mix scripts."""
    if not _OTHER_SCRIPT.search(text):
        return
    for word in _WORD.finditer(text):
        if _LATIN.search(word[0]):
            for letter in _OTHER_SCRIPT.finditer(text, *word.span()):
                yield letter.start(), letter.end(), letter[0].translate(_LOOK_ALIKES)
