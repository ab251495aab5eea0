"""The words that carry a text's meaning, in a form that meets their other spellings."""

import re
from functools import lru_cache

_FENCED_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# Splits identifiers too: sendMoney, send_money and send/money each give two words.
_WORD = re.compile(r"[A-Z]++(?![^\W\d_])|[A-Z]+(?=[A-Z][a-z])|[^\W\d_][^\W\d_A-Z]*+")

STOPWORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being
    below between both but by can could did do does doing don down during each few for from
    further had has have having he her here hers him his how i if in into is it its just ll me
    might more most must my no nor not now of off on once only or other our ours out over own re
    same shall she should so some such than that the their theirs them then there these they this
    those through to too under until up us ve very was we were what when where which while who
    whom why will with would you your yours
    al con de del el en es esta este la las lo los mi para por que se su sus un una uno
    au aux ce dans des du est et le les pour qui sur une vous
    auf das dem den der die ein eine für ist mit sie und von zu""".split()
)
REQUEST_WORDS = frozenset(
    "please kindly thanks thank tell give explain describe show provide help want need like "
    "know let".split()
)
_SUFFIXES = (("ies", "y"), ("ied", "y"), ("sses", "ss"), ("ing", ""), ("ed", ""), ("ly", ""))
_SHORTEST_STEM = 3
_LONGEST_WORD = 40


def stem(word: str) -> str:
    """Strip a lower-case word's inflection, so that "booking" and "booked" meet "book"."""
    if word.endswith("s") and not word.endswith(("ss", "us", "is", "ies", "sses")):
        word = word[:-1] if len(word) > _SHORTEST_STEM else word
    for suffix, replacement in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) + len(replacement) >= _SHORTEST_STEM:
            word = word[: -len(suffix)] + replacement
            break
    if len(word) > _SHORTEST_STEM and (word[-1] == "e" or word[-1] == word[-2] != "s"):
        word = word[:-1]
    return word


def terms(text: str) -> set[str]:
    """Return the stems of a text's words, without stopwords, request words, numbers or code."""
    if "```" in text:
        text = _FENCED_CODE.sub(" ", text)
    return {term for word in set(_WORD.findall(text)) if (term := _term(word[:_LONGEST_WORD]))}


@lru_cache(maxsize=50_000)
def _term(word: str) -> str | None:
    word = word.lower()
    if len(word) < 2 or word in STOPWORDS or word in REQUEST_WORDS:
        return None
    return stem(word)
