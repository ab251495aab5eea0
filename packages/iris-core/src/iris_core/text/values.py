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

_FIGURE = (
    r"\d{1,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d++)?"
    r"|\d{1,3}(?:\.\d{3}){1,6},\d{1,2}(?!\d)"
    r"|\d++(?:\.\d++|,\d\d(?![\d,]))?"
)
_CURRENCY = r"(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|MXN)\b"
_NUMBER = re.compile(_FIGURE)
_AMOUNT = re.compile(
    rf"(?:[$€£¥₹]|\b{_CURRENCY}) ?({_FIGURE})"
    rf"|(?<![\d.,])({_FIGURE}) ?(?:[€£]|{_CURRENCY}|(?:dollars?|euros?|pounds?)\b)"
)
_EMAIL = re.compile(r"(?<![\w.+%-])[\w.+%-]{1,64}+@(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}")
_TOP_LEVEL = "com|org|net|edu|gov|io|ai|dev|app|co|info|biz|xyz|me|uk|de|fr|es|eu|ru|cn|example"
_URL_TAIL = r"[^\s<>\"'`\\|)\]}]"
_URL = re.compile(
    rf"(?:https?://|(?<![\w.])www\.){_URL_TAIL}++"
    rf"|(?<![\w.@/-])(?:[a-z0-9-]{{1,63}}+\.){{1,6}}(?:{_TOP_LEVEL})(?![\w@(-]|\.\w)(?:/{_URL_TAIL}*+)?",
    re.IGNORECASE,
)
_URL_PREFIX = re.compile(r"(?:https?://)?(?:www\.)?")
_PATH_LIKE = re.compile(r"(?<![\w.~/\\@:-])(?:[A-Za-z]:)?[\w~-]*+[./\\][\w.~/\\-]++")
_FILE_NAME = re.compile(
    r"\w\.(?:pyi?|[cm]?[jt]sx?|json[lc]?|ya?ml|toml|ini|cfg|conf|env|md|rst|txt|csv|tsv|log|pdf"
    r"|docx?|xlsx?|pptx?|html?|s?css|xml|sql|sh|go|rs|java|kt|rb|php|cs|[ch]|[ch]pp|swift|lock"
    r"|ipynb|png|jpe?g|svg|zip|gz|tf|proto)\Z",
    re.IGNORECASE,
)
_ID = re.compile(r"(?<![\w-])(?=[A-Za-z_-]{0,40}+\d)\w[\w-]{3,}+")
_NAME = re.compile(r"\b[A-ZÀ-Þ][a-zß-ÿ]++(?:[ -][A-ZÀ-Þ][a-zß-ÿ]++){0,5}")
_QUOTE = re.compile(r"\"([^\"\n]{3,300}+)\"|“([^“”\n]{3,300}+)”|(?<!\w)'([^'\n]{3,300}+)'(?!\w)")
_SHORTEST_NUMERIC_ID = 6


def values(text: Text, *kinds: ValueKind) -> list[Value]:
    """Return the values of these kinds, kind by kind. Each kind is extracted once per text."""
    return [value for kind in kinds for value in text.once(_EXTRACTORS[kind])]


def number_key(figure: str) -> str:
    """Return a figure without separators or needless zeros."""
    if "," in figure:
        whole, _, last = figure.rpartition(",")
        has_decimal_comma = len(last) < 3
        figure = (
            f"{whole.replace('.', '')}.{last}" if has_decimal_comma else figure.replace(",", "")
        )
    whole, _, fraction = figure.partition(".")
    whole, fraction = whole.lstrip("0") or "0", fraction.rstrip("0")
    return f"{whole}.{fraction}" if fraction else whole


def url_key(url: str) -> str:
    """Return a URL in lower case, without its scheme, `www.`, fragment or closing slash."""
    return _URL_PREFIX.sub("", url.lower(), count=1).partition("#")[0].rstrip("/")


def _numbers(text: Text) -> Keys:
    return ((number_key(match[0]), *match.span()) for match in _NUMBER.finditer(text.text))


def _amounts(text: Text) -> Keys:
    for match in _AMOUNT.finditer(text.text):
        yield number_key(match[1] or match[2]), *match.span()


def _emails(text: Text) -> Keys:
    if "@" in text.text:
        yield from ((match[0], *match.span()) for match in _EMAIL.finditer(text.lower))


def _urls(text: Text) -> Keys:
    for match in _URL.finditer(text.text):
        url = match[0].rstrip(".,;:!?*_")
        yield url_key(url), match.start(), match.start() + len(url)


def _paths(text: Text) -> Keys:
    for match in _PATH_LIKE.finditer(text.text):
        path = match[0].rstrip(".")
        key = path.replace("\\", "/")
        is_rooted = key.startswith(("/", "./", "../", "~/")) and not key.startswith("//")
        if (is_rooted or key.endswith("/") or _FILE_NAME.search(key[-12:])) and not _URL.match(
            path
        ):
            yield key.removeprefix("./").rstrip("/"), match.start(), match.start() + len(path)


def _ids(text: Text) -> Keys:
    for match in _ID.finditer(text.lower):
        if not match[0].isdigit() or len(match[0]) >= _SHORTEST_NUMERIC_ID:
            yield match[0], *match.span()


def _names(text: Text) -> Keys:
    return ((match[0].lower(), *match.span()) for match in _NAME.finditer(text.text))


def _quotes(text: Text) -> Keys:
    for match in _QUOTE.finditer(text.lower):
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
