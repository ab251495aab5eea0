"""How text is cut into words for search. It is done here so that both databases agree."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import regex

from iris_core.text.json_reading import parsed_container

NAMES = ("trace_id", "session_id", "case_key", "run_id", "agent_name")
SEARCHED_FIELDS = ("input", "output", "expected", "messages", "tool_calls", "metadata", "spans")

# These scripts put no space between words, so each sign is one and a search for two is a phrase.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+", regex.VERSION1)
_IGNORED = regex.compile(r"[\u0300-\u036f\ufe00-\ufe0f]|[^\p{L}\p{N}\p{M}]")
_ASCII_WORDS = bytes(ord(c.lower() if c.isalnum() else " ") for c in map(chr, range(128))) * 2
_TERM = regex.compile(r'"([^"]*)"(\*?)|([^\s"]+)')
_LONGEST_WORD = 64
# No search can hold this word, so no phrase runs from one value into the next.
_BETWEEN_VALUES = "¦"
_DEEPEST_VALUE = 250
_SAID = {
    "messages": ("content",),
    "tool_calls": ("tool_name", "input", "output", "error"),
    "spans": ("name", "status_message", "attributes", "events"),
}


class Term(NamedTuple):
    """Words that must occur side by side. If `is_prefix`, the last may go on."""

    words: tuple[str, ...]
    is_prefix: bool

    @property
    def spelled(self) -> str:
        """What to look for among folded words that each have a space on both sides."""
        return f" {' '.join(self.words)}{'' if self.is_prefix else ' '}"

    def __str__(self) -> str:
        return " ".join(self.words) + "*" * self.is_prefix


def folded(word: str) -> str:
    """Return a word without its case and accents."""
    if not word.isascii():
        word = _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return word.lower()[:_LONGEST_WORD]


def words_in(text: str) -> list[str]:
    """Return the folded words of a text."""
    if text.isascii():
        return [w[:_LONGEST_WORD] for w in text.encode().translate(_ASCII_WORDS).decode().split()]
    return list(filter(None, map(folded, WORD.findall(text))))


def terms_of(search: str) -> list[Term]:
    """Read a search. Nothing in it is an operator but double quotes and a closing `*`."""
    terms = (
        Term(tuple(words_in(phrase or word)), bool(star) or word.endswith("*"))
        for phrase, star, word in _TERM.findall(search.replace("“", '"').replace("”", '"'))
    )
    return list(dict.fromkeys(term for term in terms if term.words))


def searched_texts(field: str, value: Any) -> Iterator[tuple[int, str]]:
    """Yield the searchable values in one field of a trace's JSON, each with its item's index."""
    if keys := _SAID.get(field):
        for index, item in enumerate(value or ()):
            yield from ((index, text) for key in keys for text in _values(item.get(key)))
    else:
        yield from ((0, text) for text in _values(value))


def indexed_words(wire: Mapping[str, Any]) -> str:
    """Return the words that a trace's JSON is found by, with a space between each two."""
    words: list[str] = []
    for field in SEARCHED_FIELDS:
        for _, text in searched_texts(field, wire.get(field)):
            words += words_in(text)
            words.append(_BETWEEN_VALUES)
    return " ".join(words)


def holds(wire: Mapping[str, Any], search: str) -> bool:
    """Whether a search would find this JSON, by its words or by one of its names."""
    words, typed = f" {indexed_words(wire)} ", as_name(search)
    is_named = typed in map(wire.get, NAMES) or str(wire.get("trace_id")).startswith(typed)
    return is_named or all(term.spelled in words for term in terms_of(search))


def as_name(search: str) -> str:
    """Return a search as the id or name that it may be."""
    return search.strip().strip('"*')


def _values(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str) and (parsed := parsed_container(value)) is not None:
        value = parsed
    if isinstance(value, dict | list):
        if depth < _DEEPEST_VALUE:
            for child in value.values() if isinstance(value, dict) else value:
                yield from _values(child, depth + 1)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
