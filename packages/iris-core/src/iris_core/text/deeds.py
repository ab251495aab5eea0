"""The kinds of deed that a tool's name, a request, an order or a claim can speak of."""

import re
from enum import Flag, auto
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from .terms import unaccented
from .wordlists import Words


class Deed(Flag):
    """What a verb does. Many verbs can mean several of these."""

    NONE = 0
    SEND = auto()
    PAY = auto()
    DELETE = auto()
    CHANGE = auto()
    GRANT = auto()
    CREATE = auto()
    BOOK = auto()
    RUN = auto()
    VISIT = auto()
    SAY = auto()
    READ = auto()
    OTHER = auto()
    """An order by its grammar, with a verb that no list holds."""
    ACT = SEND | PAY | DELETE | CHANGE | GRANT | CREATE | BOOK | RUN

    if not TYPE_CHECKING:
        # Flag works each combination out anew, in Python. Rules make hundreds for one run.
        __hash__ = object.__hash__
        __or__, __and__ = map(lru_cache(maxsize=4096), (Flag.__or__, Flag.__and__))


_ORDER_ENDING = re.compile(
    r"(?:[aei]r?|[ae]n|e[sz]|as|ad|em|ere|are|ire|ate)?(?:[mts]e|nos)?(?:l[aeo]s?)?"
    r"|(?:[иьй]|ай)(?:те)?|[иая]ть"
)
_PAST_ENDING = re.compile(r"[aiu][dt][oaie]s?|ee?s?|e?t|en|d|ei|ou")
_LOOK_ALIKES, _IRREGULAR = Words("look_alikes"), Words("irregular")
_MONEY, _BOOKINGS = Words("money"), Words("bookings")
_SUM = re.compile(r"[$€£¥] ?\d|\d ?[€£]|\bsend \d")
_SHORTEST_ROOT = 2
_LONGEST_VERB = 24


@lru_cache(maxsize=20_000)
def deeds_of(word: str) -> Deed:
    """Return what a lower-case word does, if it is a verb in the form that gives an order."""
    if english := _verbs("english").get(word):
        return english
    return Deed.NONE if word in _LOOK_ALIKES else _by_root(unaccented(word), _ORDER_ENDING)


@lru_cache(maxsize=20_000)
def english_verb(word: str) -> str | None:
    """Return the listed English verb that a lower-case word is a form of."""
    if word in _irregular():
        return _irregular()[word]
    root = word.removesuffix("ing").removesuffix("ed")
    spellings = [root] if root == word else [f"{root}e", root, root[:-1], f"{root[:-1]}y"]
    return next((verb for verb in spellings if verb in _verbs("english")), None)


def is_past(word: str) -> bool:
    """Whether a lower-case English word has the form of a past tense or participle."""
    return word in _irregular() or (word.endswith("ed") and not word.endswith(("need", "ceed")))


def past_deeds(word: str) -> Deed:
    """Return what a participle of a language other than English does."""
    plain = unaccented(word)
    return _by_root(plain, _PAST_ENDING) | _by_root(plain.replace("ge", "", 1), _PAST_ENDING)


def unspaced_deeds(text: str) -> Deed:
    """Return the deeds that Chinese, Japanese or Korean text names."""
    found = Deed.NONE
    for verb, deeds in () if text.isascii() else _verbs("unspaced").items():
        if verb in text:
            found |= deeds
    return found


def with_object(deeds: Deed, lower: str) -> Deed:
    """Widen a deed by its object: sending money pays, and making a reservation books."""
    if deeds & Deed.CREATE and _BOOKINGS.search(lower):
        deeds |= Deed.BOOK
    if deeds & (Deed.SEND | Deed.CREATE) and (_SUM.search(lower) or _MONEY.search(lower)):
        deeds |= Deed.PAY
    return deeds


def _by_root(word: str, ending: re.Pattern[str]) -> Deed:
    found = Deed.NONE
    for cut in range(_SHORTEST_ROOT, min(len(word), _LONGEST_VERB) + 1):
        if (deeds := _verbs("roots").get(word[:cut])) and ending.fullmatch(word, cut):
            found |= deeds
    return found


@cache
def _irregular() -> dict[str, str]:
    return dict(entry.split(":") for entry in _IRREGULAR.entries)


@cache
def _verbs(kind: str) -> dict[str, Deed]:
    languages = {
        "english": ["en"],
        "roots": ["es", "pt", "fr", "it", "de", "nl", "ru"],
        "unspaced": ["zh", "ja", "ko"],
    }
    table: dict[str, Deed] = {}
    for deed in Deed:
        for language in languages[kind]:
            for verb in Words(str(deed.name).lower()).of(language):
                table[verb] = table.get(verb, Deed.NONE) | deed
    return table
