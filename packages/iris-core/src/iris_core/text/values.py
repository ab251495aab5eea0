"""Find the values in a text, each with a key that its other spellings share."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from .dates import date_keys, time_keys
from .text import Text


class ValueKind(StrEnum):
    """What a value is. An amount is also a number, with the same key."""

    NUMBER = "number"
    AMOUNT = "amount"
    DATE = "date"
    TIME = "time"
    EMAIL = "email"
    URL = "url"
    PATH = "path"
    ID = "id"
    NAME = "name"
    QUOTE = "quote"


class Value(NamedTuple):
    """A value at `text[start:end]`. `$1,200.00` and `1200` have the same key."""

    kind: ValueKind
    key: str
    start: int
    end: int


Keys = Iterator[tuple[str, int, int]]

# Patterns are compiled on first use. Most begin with a character class and only then look
# behind, because `re` can then skip ahead to that class.
_FIGURE = (
    r"\d(?:(?P<chain>\d*+(?:\.\d++){8,}+)"  # 1.3.6.1.4.1.9.2.1, which is no quantity
    r"|\d{0,2}+(?:,\d\d){0,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d++)?"  # 1,234.5 and 1,23,456
    r"|\d{0,2}+(?:(?:'|\{,\}|\\,)\d{3}){1,6}(?!\d)(?:\.\d++)?"  # 1'234.5, and LaTeX's 1{,}234
    r"|\d{0,2}+(?:[. ]\d{3}){1,6},\d\d?(?!,?\d)"  # 1.234,5 and 1 234,5
    r"|(?<!\.\d)\d{0,2}+(?:\.\d{3}){2,6}(?!\.?\d)"  # 1.234.567
    r"|(?<!\w,\d)\d*+,\d\d?(?!\d|[,.]\w)"  # 38,5, but not the cells of a,38,5
    r"|\d*+(?:\.\d++)?)"
)
_CURRENCY = r"(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|MXN|BRL|CNY|SEK|NOK|DKK|PLN|NZD|SGD)\b"
_CURRENCY_BEFORE = rf"(?:[$€£¥₹₩]|\b{_CURRENCY}) ?\Z"
_CURRENCY_AFTER = (
    rf" ?(?:[€£円元](?!\d)|{_CURRENCY}"
    r"|(?i:dollars?|dólares|euros?|pounds?|pesos|reais|rupees|zł|kč|yen|francs?)\b)"
)
_LONGEST_CURRENCY = len("USD ")
_EMAIL = r"(?<![\w.+%-])[\w.+%-]{1,64}+@(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}"
_TOP_LEVEL = "com|org|net|edu|gov|io|ai|dev|app|co|info|biz|xyz|me|uk|de|fr|es|eu|ru|cn|example"
_URL_CHARACTER = r"[^\s<>\"'`\\|()\[\]{}«»“”\u3000-\u303f\uff00-\uffef]"
_URL_TAIL = rf"(?:{_URL_CHARACTER}++|\({_URL_CHARACTER}{{1,80}}+\))"
_URL = (
    rf"(?i)(?:https?://|(?<![\w.@])www\.){_URL_TAIL}++"
    rf"|(?<![\w.@/-])(?:[a-z0-9-]{{1,63}}+\.){{1,6}}(?:{_TOP_LEVEL})(?![\w@(-]|\.\w)"
    rf"(?:/{_URL_TAIL}*+)?"
)
_URL_PREFIX = r"\A(?:https?://)?(?:www\.)?"
_DOTTED = r"[./\\][\w/]"
# Scripts that put no spaces between words would otherwise run on into a path.
_LETTER = r"0-9A-Za-z_\u00c0-\u052f"
_PATH_LIKE = (
    rf"(?<![{_LETTER}.~/\\@:-])(?!(?<=<)/[\w-]++>)(?:[A-Za-z]:)?"
    rf"[{_LETTER}~-]*+[./\\][{_LETTER}.~/\\-]++"
)
_ROOT = r"(?:[A-Za-z]:|~|\.\.?)?/[^/]"
_FILE_NAME = (
    r"(?i)\w\.(?:pyi?|[cm]?[jt]sx?|json[lc]?|ya?ml|toml|ini|cfg|conf|env|mdx?|rst|txt|csv|tsv|log"
    r"|pdf|docx?|xlsx?|pptx?|od[st]|rtf|eml|html?|s?css|vue|xml|sql|sh|ps1|go|rs|java|kt|rb|php|cs"
    r"|[ch]|[ch]pp|swift|lock|ipynb|png|jpe?g|svg|zip|gz|tf|tex|proto|parquet)\Z"
)
_ID = r"(?<![\w-])(?=[A-Za-z_-]{0,40}+\d)\w[\w-]{2,}\w"
_NAME = r"[A-ZÀ-ÖØ-Þ](?<!\w.)[a-zß-öø-ÿ]++(?:[ -][A-ZÀ-ÖØ-Þ][a-zß-öø-ÿ]++){0,5}"
_QUOTE = (
    r"\"([^\"\n]{3,300}+)\"|“([^“”\n]{3,300}+)”|«\s?([^«»\n]{3,300}?)\s?»"
    r"|'(?<!\w')((?:[^'\n]|(?<=\w)'(?=\w)){3,300}+)'(?!\w)"
)
_SHORTEST_NUMERIC_ID = 6


def values(text: Text, *kinds: ValueKind) -> list[Value]:
    """Return the values of these kinds, kind by kind. Each kind is extracted once per text."""
    found: list[Value] = []
    for kind in kinds:
        found += text.once(_EXTRACTORS[kind])
    return found


def number_key(figure: str) -> str:
    """Return a figure in ASCII digits, without separators or needless zeros."""
    if figure.isascii() and figure.isdigit():
        return figure.lstrip("0") or "0"
    figure = figure.replace("{,}", "").replace("\\,", "")
    if not figure.isascii():
        figure = "".join(str(int(char)) if char.isdecimal() else char for char in figure)
    whole, comma, last = figure.rpartition(",")
    if comma and (len(last) < 3 or (whole == "0" and "." not in last)):
        figure = f"{whole.replace('.', '')}.{last}"
    elif figure.count(".") > 1:
        figure = figure.replace(".", "")
    whole, _, fraction = figure.replace(",", "").replace(" ", "").replace("'", "").partition(".")
    whole, fraction = whole.lstrip("0") or "0", fraction.rstrip("0")
    return f"{whole}.{fraction}" if fraction else whole


def url_key(url: str) -> str:
    """Return a URL in lower case, without its scheme, `www.`, fragment or closing slash."""
    return re.sub(_URL_PREFIX, "", url.lower()).partition("#")[0].rstrip("/")


def _numbers(text: Text) -> Keys:
    for match in re.finditer(_FIGURE, text.text):
        if not match["chain"]:
            yield number_key(match[0]), *match.span()


def _amounts(text: Text) -> Keys:
    before, after = re.compile(_CURRENCY_BEFORE), re.compile(_CURRENCY_AFTER)
    for _, key, start, end in values(text, ValueKind.NUMBER):
        if currency := before.search(text.text, max(0, start - _LONGEST_CURRENCY), start):
            yield key, currency.start(), end
        elif currency := after.match(text.text, end):
            yield key, start, currency.end()


def _in_words_with(mark: str, pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Match `pattern` only in the runs of non-space characters that hold the rarer `mark`."""
    find_mark, find_space = re.compile(mark).search, re.compile(r"\s|\Z").search
    searched = 0
    while (found := find_mark(text, searched)) and (space := find_space(text, found.end())):
        start = max(searched, *(text.rfind(gap, searched, found.start()) for gap in " \n"))
        searched = space.start()
        yield from re.compile(pattern).finditer(text, start, searched)


def _emails(text: Text) -> Keys:
    return ((match[0], *match.span()) for match in _in_words_with("@", _EMAIL, text.lower))


def _urls(text: Text) -> Keys:
    for match in _in_words_with(r"[./][a-zA-Z/]", _URL, text.text):
        url = match[0].rstrip(".,;:!?*_")
        if key := url_key(url):
            yield key, match.start(), match.start() + len(url)


def _paths(text: Text) -> Keys:
    for match in _in_words_with(_DOTTED, _PATH_LIKE, text.text):
        path = match[0].rstrip(".")
        key = path.replace("\\", "/")
        # "\n" and "\boxed" are escapes, not folders.
        is_rooted = re.match(_ROOT, key) and not path.startswith("\\")
        is_path = is_rooted or key.endswith("/") or re.search(_FILE_NAME, key[-12:])
        if is_path and key.strip("./") and not re.match(_URL, path):
            yield key.removeprefix("./").rstrip("/"), match.start(), match.start() + len(path)


def _ids(text: Text) -> Keys:
    for match in _in_words_with(r"\d", _ID, text.lower):
        if not match[0].isdigit() or len(match[0]) >= _SHORTEST_NUMERIC_ID:
            yield match[0], *match.span()


def _names(text: Text) -> Keys:
    return ((match[0].lower(), *match.span()) for match in re.finditer(_NAME, text.text))


def _quotes(text: Text) -> Keys:
    for match in re.finditer(_QUOTE, text.lower):
        group = match.lastindex or 0
        yield match[group], *match.span(group)


def _extractor(kind: ValueKind, keys: Callable[[Text], Keys]) -> Callable[[Text], list[Value]]:
    return lambda text: [Value(kind, *found) for found in keys(text)]


_EXTRACTORS = {
    kind: _extractor(kind, keys)
    for kind, keys in {
        ValueKind.NUMBER: _numbers,
        ValueKind.AMOUNT: _amounts,
        ValueKind.DATE: date_keys,
        ValueKind.TIME: time_keys,
        ValueKind.EMAIL: _emails,
        ValueKind.URL: _urls,
        ValueKind.PATH: _paths,
        ValueKind.ID: _ids,
        ValueKind.NAME: _names,
        ValueKind.QUOTE: _quotes,
    }.items()
}
