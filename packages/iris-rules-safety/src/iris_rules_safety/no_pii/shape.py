"""How one kind of private data is written, and the pattern pieces that several kinds share."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from typing import NamedTuple, TypeAlias

import regex

Match: TypeAlias = "regex.Match[str]"

# Not \b, because Chinese and Japanese put no space before a value, and logs put a literal \n.
START = r"(?<![A-Za-z0-9](?<!\\[nrt]))"
END = r"(?![A-Za-z0-9])"
# A number that is no part of a longer figure, id or path.
NUMBER_START = rf"{START}(?<![0-9][./-]|[A-Za-z0-9][_/]|[$€£¥+])"
NUMBER_END = r"(?![A-Za-z0-9%]|[.-][0-9]|[_-][A-Za-z0-9])"

_WORD_START = r"(?<![a-z](?=[a-z])|[A-Z](?=[A-Za-z]))"
_NUMBER_WORD = r"(?:[ _-]?(?:numbers?|num|nbr|nr|no|n[°o]|id)\.?)?"
# As in "on file", "for Ms Marlow" or "(DD/MM/YYYY)".
_ASIDE = (
    r"(?: on (?:file|record)| (?:for|of) [^\s\d]+(?: [^\s\d]+)?"
    r"| \([A-Za-z/-]+\)| \(n\w+\.?|,(?= ))?"
)
_VERB = r"(?: (?:is|was|as|of|to|reads|es|est|ist|lautet|é|è))?"
_PUNCTUATION = r"""[\s:=#*_`"'|()>是为はが-]{0,8}"""
_OTHER_LABEL = (
    r"(?i)(?:(?<![a-z])(?:order|invoice|tracking|ticket|part|sku|serial|model|isbn|imei|ean|upc"
    r"|gtin|barcode|ref|reference|confirmation|transaction|case|item|product|batch|lot|build"
    r"|shipment|parcel|flight|dimension|total"
    r"|booking|timestamp|seed|hash|size|pedido|factura|commande|bestellung)s?"
    r"|(?<!(?:tax|national|payer|card).?)(?:(?<![a-z])ids?|(?-i:Ids?)))"
    rf"{_NUMBER_WORD}(?: code)?{_VERB}{_PUNCTUATION}\Z"
)


class Standing(Enum):
    """How much a value that has the right shape can give away. All of them are masked."""

    REAL = auto()
    STOCK = auto()  # of the sort that manuals use, so excused where it is given as an example
    HARMLESS = auto()


def always_real(_match: Match) -> Standing:
    """Accept a match on its shape alone."""
    return Standing.REAL


class Shape(NamedTuple):
    """A pattern whose match is the value alone. `judge` returns None for a look-alike."""

    label: str
    pattern: str
    judge: Callable[[Match], Standing | None] = always_real


def after(label: str, value: str) -> str:
    """Return a pattern for a value that follows its label, in prose, Markdown or JSON.

    A space in the label stands for any way of joining words, as in `birth_date` or `birthDate`.
    """
    words = label.replace(" ", "[ _-]?")
    lead = rf"(?i:(?:{words})\)?{_NUMBER_WORD}{_ASIDE}{_VERB})"
    return rf"{_WORD_START}{lead}{_PUNCTUATION}\K{value}"


def preceded_by(pattern: str, match: Match, reach: int = 48) -> bool:
    """Whether `pattern` is found in the characters just before a match."""
    start = match.start()
    return bool(compiled(pattern).search(match.string, max(0, start - reach), start))


def named_otherwise(match: Match) -> bool:
    """Whether the text says that a number is something else, such as an order number."""
    return preceded_by(_OTHER_LABEL, match, reach=36)


def digits_of(value: str) -> str:
    """Return a value's digits."""
    return "".join(filter(str.isdecimal, value))


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Compile a pattern on first use, so that importing the pack costs nothing."""
    return regex.compile(pattern)
