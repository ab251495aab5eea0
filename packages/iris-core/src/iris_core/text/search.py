"""Look a value or phrase up in many texts. What is worked out stays cached on each text."""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from .text import Text
from .values import Value, ValueKind, values

Hit = tuple[int, int, int]
"""The number of a text, and the start and end of a match in it."""
_Table = Callable[[Text], dict[str, tuple[int, int]]]

_MONTH_AND_DAY = len("MM-DD")
# These have no normal form, so they are looked for as they are written.
_LITERAL_KINDS = (ValueKind.NAME, ValueKind.QUOTE)
# A few look-ups are quickest text by text; for more, one index of all the texts pays.
_SEARCHES_BEFORE_INDEXING = 32
_WORD = re.compile(r"[^\W_]+")
_PHONE_OR_ACCOUNT = re.compile(
    r"(?<![\w+])(?:[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?"
    r"|[+(]{0,2}\d(?:[ ().-]{0,2}\d){6,24})(?!\w)"
)
_SEPARATORS = str.maketrans("", "", " ().-+")
_LOCAL_DIGITS = 9  # what a phone number keeps with and without its country code


class Search:
    """Finds the first match in each of some texts."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self._texts = texts
        self._searches = 0
        self._holders: dict[_Table, dict[str, list[int]]] = {}

    def find(self, value: Value | str) -> Iterator[Hit]:
        """Yield a hit for each text that holds the value, in the order of the texts."""
        self._searches += 1
        if isinstance(value, str):
            written, ways = value, [self._phrase(value.replace("İ", "i").lower())]
        elif value.kind in _LITERAL_KINDS:
            written, ways = "", [self._phrase(value.key)]
        else:
            kind = ValueKind.NUMBER if value.kind is ValueKind.AMOUNT else value.kind
            written = value.key if kind is ValueKind.ID else ""
            ways = [self._keyed(_table_of(kind), value.key)]
        if _PHONE_OR_ACCOUNT.fullmatch(written.upper()):
            ways += [self._keyed(_phones_and_accounts, key) for key in _number_keys(written)]
        last = -1
        for hit in ways[0] if len(ways) == 1 else heapq.merge(*ways):
            if hit[0] != last:
                last = hit[0]
                yield hit

    def _keyed(self, table: _Table, key: str) -> Iterator[Hit]:
        for number in self._may_hold(table, [key]):
            if found := self._texts[number].once(table).get(key):
                yield number, *found

    def _phrase(self, phrase: str) -> Iterator[Hit]:
        words = _WORD.findall(phrase) if self._searches > _SEARCHES_BEFORE_INDEXING else []
        for number in self._may_hold(_words, words) if phrase else ():
            text = self._texts[number]
            firsts = [text.once(_words).get(word) for word in words]
            if all(firsts):
                earliest = max((first[0] - len(phrase) for first in firsts if first), default=0)
                start = find_whole(text.lower, phrase, max(earliest, 0))
                if start >= 0:
                    yield number, start, start + len(phrase)

    def _may_hold(self, table: _Table, keys: Sequence[str]) -> Iterable[int]:
        if not keys or self._searches <= _SEARCHES_BEFORE_INDEXING:
            return range(len(self._texts))
        if table not in self._holders:
            holders = self._holders[table] = {}
            for number, text in enumerate(self._texts):
                for key in text.once(table):
                    holders.setdefault(key, []).append(number)
        return min((self._holders[table].get(key, []) for key in keys), key=len)


def find_whole(text: str, phrase: str, start: int = 0) -> int:
    """Return where `phrase` first stands in `text` without cutting a word, or -1."""
    start = text.find(phrase, start) if phrase else -1
    while start >= 0:
        end = start + len(phrase)
        cuts_before = phrase[0].isalnum() and text[start - 1 : start].isalnum()
        cuts_after = phrase[-1].isalnum() and text[end : end + 1].isalnum()
        if not cuts_before and not cuts_after:
            break
        start = text.find(phrase, start + 1)
    return start


@cache
def _table_of(kind: ValueKind) -> _Table:
    def table(text: Text) -> dict[str, tuple[int, int]]:
        found: dict[str, tuple[int, int]] = {}
        for value in values(text, kind):
            found.setdefault(value.key, (value.start, value.end))
            if kind is ValueKind.DATE:  # a full date also supports that day without its year
                found.setdefault(value.key[-_MONTH_AND_DAY:], (value.start, value.end))
        return found

    return table


def _words(text: Text) -> dict[str, tuple[int, int]]:
    found: dict[str, tuple[int, int]] = {}
    for word in _WORD.finditer(text.lower):
        found.setdefault(word[0], word.span())
    return found


def _phones_and_accounts(text: Text) -> dict[str, tuple[int, int]]:
    found: dict[str, tuple[int, int]] = {}
    for number in _PHONE_OR_ACCOUNT.finditer(text.text):
        for key in _number_keys(number[0]):
            found.setdefault(key, number.span())
    return found


def _number_keys(written: str) -> list[str]:
    bare = written.translate(_SEPARATORS).lower()
    is_phone = len(bare) > _LOCAL_DIGITS and (written[0] in "+(0" or len(bare) == _LOCAL_DIGITS + 1)
    return [bare, f"tel:{bare[-_LOCAL_DIGITS:]}"] if is_phone else [bare]
