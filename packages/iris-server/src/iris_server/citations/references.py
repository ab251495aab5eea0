"""An answer's own list of references."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from iris_core import lazy_regex
from iris_core.text.terms import words

from .links import Link

_LINE = lazy_regex(r"[^\n]+")
_HEADING = lazy_regex(
    r"[#*_ \t]{0,12}(?:references?|sources?(?: used| cited)?|citations?|bibliography|works cited"
    r"|footnotes|fuentes|referencias|quellen|références|参考文献)[*_: \t\r]{0,8}",
    re.IGNORECASE,
)
_BULLET = r"[ \t]{0,8}(?:[-*+•][ \t]{1,4})?\*{0,2}"
_BRACKETED = lazy_regex(rf"{_BULLET}\[(?:\^?(\d{{1,3}})\]|\^?([^\[\]\n]{{1,60}})\](?=:))")
_NUMBERED = lazy_regex(rf"{_BULLET}\(?(\d{{1,3}})[.)]\s")
_ITEM = lazy_regex(r"[ \t]{0,8}[-*+•]\s|.{0,200}?\b(?:19|20)\d\d[a-z]?[).,]")
_YEAR = lazy_regex(r"(?:19|20)\d\d[a-z]?")
_AUTHORS_LENGTH = 300


class Entry(NamedTuple):
    """One reference. `key` is its number or Markdown label."""

    start: int
    end: int
    key: str | None
    links: Sequence[Link]


class References:
    """The entries of a text's reference lists, by the ways in which the text can cite them."""

    def __init__(self, text: str, links: Sequence[Link]) -> None:
        self.entries: list[Entry] = []
        self.headings: list[tuple[int, int]] = []
        self._read(text, links)
        self._by_key = {entry.key: entry for entry in reversed(self.entries)}
        self._by_author: dict[tuple[str, str], Entry] = {}
        for entry in self.entries:
            written = text[entry.start : entry.end][:_AUTHORS_LENGTH].lower()
            tokens = [word for word, _, _ in words(written)]
            year = next(filter(_YEAR.fullmatch, tokens), None)
            for name in tokens if year else ():
                self._by_author.setdefault((name, year or ""), entry)

    def by_key(self, key: str) -> Entry | None:
        """Return the entry with a number or label."""
        return self._by_key.get(key.lower())

    def by_author(self, surname: str, year: str) -> Entry | None:
        """Return the first entry with this name and year."""
        return self._by_author.get((next(words(surname.lower()))[0], year))

    def _read(self, text: str, links: Sequence[Link]) -> None:
        starts = [link.start for link in links]
        in_list = False
        for line in _LINE.finditer(text):
            own = links[bisect_left(starts, line.start()) : bisect_left(starts, line.end())]
            marked = _BRACKETED.match(line[0]) or (_NUMBERED.match(line[0]) if in_list else None)
            if _HEADING.fullmatch(line[0]):
                in_list = True
                self.headings.append(line.span())
            elif marked and (in_list or own or line[0][marked.end() :].startswith(":")):
                key = marked[marked.lastindex or 0].lower()
                self.entries.append(Entry(*line.span(), key, own))
            elif in_list and own and self._awaits_link(line[0]):
                self.entries[-1] = self.entries[-1]._replace(end=line.end(), links=own)
            elif in_list and (own or _ITEM.match(line[0])):
                self.entries.append(Entry(*line.span(), None, own))
            elif not line[0].isspace() and not line[0].startswith((" ", "\t")):
                in_list = False

    def _awaits_link(self, line: str) -> bool:
        """Whether a line holds the link of the entry above it."""
        is_wrapped = line.startswith((" ", "\t", "http"))
        return is_wrapped and bool(self.entries) and not self.entries[-1].links
