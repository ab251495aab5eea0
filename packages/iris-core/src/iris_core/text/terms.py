"""The words that carry a text's meaning, in a form that meets their other spellings."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from .stemmer import english_stemmer
from .text import Text

FENCED_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# Chinese, Japanese and Thai put no space between words, so pairs of characters stand for them.
_UNSPACED = r"\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u9fff"
_UNSPACED_RUN = rf"[{_UNSPACED}]+"
# `\w` leaves out the vowel signs of the Indic scripts.
_INDIC = r"\u0900-\u0963\u0971-\u0dff"
_WORD = rf"[{_INDIC}]+|[{_UNSPACED}]+|[^\W_{_UNSPACED}]+"  # slow to compile
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_CAMEL_CASE = re.compile(r"\d+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = {
    code: base
    for code in range(0xC0, 0x250)
    if (base := unicodedata.normalize("NFD", chr(code))[0]).isascii()
} | str.maketrans("øØłŁđĐı", "oOlLdDi")

STOPWORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being
    below between both but by can could did do does doing don down during each few for from
    further had has have having he her here hers him his how i if in into is it its just ll me
    might more most must my no nor not now of off on once only or other our ours out over own re
    same shall she should so some such than that the their theirs them then there these they this
    those through to too under until up us ve very was we were what when where which while who
    whom why will with would you your yours
    else didn doesn isn wasn aren
    al como cómo con cual cuál de del el en es esta está este ha he la las lo los mi mis para por
    que qué se su sus tu un una uno
    ao da em na os um uma che della di il per het een van voor
    au aux ce dans des du est et je le les pour qui sur une vous
    auf das dem den der die ein eine für ich ist mit sie und vom von wie zu""".split()
)
REQUEST_WORDS = frozenset(
    "please kindly thanks thank tell give explain describe show provide help want need like "
    "know let favor gracias dime bitte merci".split()
)
_LONGEST_WORD = 40


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return a lower-case word's English Snowball stem, so that "booking" meets "booked"."""
    # A stemmer keeps its place in the word, so threads cannot share one.
    return str(english_stemmer()().stemWord(unaccented(word)))


def unaccented(text: str) -> str:
    """Return a text without the accents on its Latin letters, at the same offsets."""
    return text if text.isascii() else text.translate(_ACCENTS)


def words(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each run of letters and digits, with its start and end."""
    is_ascii = text.isascii()
    for match in _ASCII_WORD.finditer(text) if is_ascii else re.finditer(_WORD, text):
        if not is_ascii and re.match(_UNSPACED_RUN, match[0]):
            for start in range(match.start(), max(match.end() - 1, match.start() + 1)):
                end = min(start + 2, match.end())
                yield text[start:end], start, end
        else:
            yield match[0], match.start(), match.end()


def terms(text: str) -> set[str]:
    """Return the stems of a text's words, without stopwords, request words, numbers or code.

    Identifiers are split too: sendMoney, send_money and send/money each give two terms.
    """
    if "```" in text:
        text = FENCED_CODE.sub(" ", text)
    chunks = set(text.split())
    long = {chunk for chunk in chunks if len(chunk) > _LONGEST_WORD}
    return {*chain(*map(_cached_terms, chunks - long), *map(_chunk_terms, long))}


def terms_of(text: Text) -> frozenset[str]:
    """Return the terms of a whole text, computed once for all rules."""
    return text.folded.once(_whole_terms)


def _whole_terms(text: Text) -> frozenset[str]:
    return frozenset(terms(text.text))


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    if chunk.isascii():
        parts = {*_ASCII_WORD.findall(_CAMEL_CASE.sub(" ", chunk).lower())}
    else:
        distinct = {word for word, _, _ in words(chunk)}
        parts = {part.lower() for word in distinct for part in _CAMEL_CASE.split(word)}
    return tuple(
        stem(part[:_LONGEST_WORD]) for part in parts - STOPWORDS - REQUEST_WORDS if len(part) > 1
    )


_cached_terms = lru_cache(maxsize=50_000)(_chunk_terms)
