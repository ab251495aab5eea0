"""Find the citations of an answer, each with the claim that it supports."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from iris_core import lazy_regex

from .claims import Claim, Claims
from .links import Link, Target, links_in
from .references import Entry, References

CitationKind = Literal["url", "doi", "numbered", "author_year"]

_CODE = lazy_regex(
    r"```.*?(?:```|\Z)|`[^`\n]{1,500}`|!\[[^\[\]\n]{0,300}\]\([^\s()]{1,2000}\)", re.S
)
_NUMBERS = lazy_regex(r"\[\^?(\d{1,3}(?: ?[,;–-] ?\d{1,3}){0,20})\]")
_RANGE = lazy_regex(r"(\d+)(?: ?[–-] ?(\d+))?")
_LABELLED = lazy_regex(r"\[(?P<text>[^\[\]\n]{1,300})\](?:\[(?P<key>[^\[\]\n\d]{0,60})\])?")
_NAME = r"[A-ZÀ-Þ][^\W\d_]{1,30}(?:['’-][^\W\d_]{1,30})?"
_AUTHORS = rf"(?P<surname>{_NAME})(?: et al\.?|(?:, {_NAME}){{0,4}},? (?:and|&) {_NAME})?"
_YEAR = r"(?P<year>(?:19|20)\d\d[a-z]?)(?:, pp?\. ?[\d–-]{1,12})?"
_IN_BRACKETS = lazy_regex(rf"(?:(?<=\()|(?<=; )|(?<=\(see )){_AUTHORS},? {_YEAR}(?=[;)])")
_IN_PROSE = lazy_regex(rf"\b{_AUTHORS} \({_YEAR}\)")
_DATE_WORDS = frozenset(
    """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec spring summer autumn fall winter
    since in from until before after born died founded updated released early late mid fy""".split()
)
_WIDEST_RANGE = 20


class Citation(NamedTuple):
    """A citation, and its source if the answer says where that is."""

    kind: CitationKind
    identifier: str
    start: int
    end: int
    target: Target | None
    claim: Claim


class _Mention(NamedTuple):
    """`label` is the part that reads as prose."""

    start: int
    end: int
    kind: CitationKind
    identifier: str
    target: Target | None
    entry: Entry | None = None
    label: str = ""


def find_citations(answer: str, limit: int) -> tuple[list[Citation], int]:
    """Return the first citations in order, and how many there are in all."""
    text = _CODE.sub(lambda code: " " * len(code[0]), answer)
    links = list(links_in(text))
    references = References(text, links)
    lists = sorted([*references.headings, *(entry[:2] for entry in references.entries)])
    listed = {link for entry in references.entries for link in entry.links}
    mentions = [_of_link(link) for link in links if link not in listed]
    rest = _replaced(text, sorted([*((*span, "") for span in lists), *_blanks(mentions)]))
    mentions += _numbered(rest, references)
    mentions += _by_author(rest, references)
    mentions += _labelled(rest, references)
    cited = {mention.entry.start for mention in mentions if mention.entry}
    uncited = [_of_link(e.links[0]) for e in references.entries if e.links and e.start not in cited]
    kept = [(mention.start, mention.end, mention.label) for mention in mentions]
    claims = Claims(_replaced(answer, sorted([*((*span, "") for span in lists), *kept])))
    found = sorted([*mentions, *uncited], key=lambda mention: mention.start)
    only_listed = {mention.start for mention in uncited}
    citations = [
        Citation(
            m.kind,
            m.identifier,
            m.start,
            m.end,
            m.target,
            claims.whole() if m.start in only_listed else claims.at(m.start),
        )
        for m in found[:limit]
    ]
    return citations, len(found)


def _of_link(link: Link) -> _Mention:
    is_words = any(map(str.isalpha, link.label)) and not any(links_in(link.label))
    label = link.label if is_words else ""
    return _Mention(link.start, link.end, *link.target, link.target, label=label)


def _of_entry(
    match: re.Match[str], kind: CitationKind, identifier: str, entry: Entry | None, label: str = ""
) -> _Mention:
    target = entry.links[0].target if entry and entry.links else None
    return _Mention(*match.span(), kind, identifier, target, entry, label)


def _numbered(text: str, references: References) -> Iterator[_Mention]:
    for match in _NUMBERS.finditer(text):
        numbers = [
            str(number)
            for first, last in _RANGE.findall(match[1])
            for number in range(int(first), int(last or first) + 1)[:_WIDEST_RANGE]
        ]
        entries = {number: references.by_key(number) for number in numbers}
        # items[1] is an index, and [0, 5] an interval, unless the references say otherwise.
        is_code = text[match.start() - 1 : match.start()].isalnum() or "0" in numbers
        if any(entries.values()) or not is_code:
            yield from (_of_entry(match, "numbered", *found) for found in entries.items())


def _by_author(text: str, references: References) -> Iterator[_Mention]:
    for pattern in (_IN_BRACKETS, _IN_PROSE):
        for match in pattern.finditer(text):
            surname, year = match["surname"], match["year"]
            if surname.lower() not in _DATE_WORDS:
                entry = references.by_author(surname, year)
                label = match[0] if pattern is _IN_PROSE else ""
                yield _of_entry(match, "author_year", f"{surname} {year}", entry, label)


def _labelled(text: str, references: References) -> Iterator[_Mention]:
    """Yield Markdown's reference links and named footnotes."""
    for match in _LABELLED.finditer(text):
        key = (match["key"] or match["text"]).removeprefix("^")
        if not key.isdigit() and (entry := references.by_key(key)) and entry.links:
            label = "" if match["text"].startswith("^") else match["text"]
            yield _of_entry(match, *entry.links[0].target, entry, label)


def _blanks(mentions: Iterable[_Mention]) -> Iterator[tuple[int, int, str]]:
    return ((mention.start, mention.end, "") for mention in mentions)


def _replaced(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """Put each change's words in its span, padded so that all offsets stay."""
    pieces, read = [], 0
    for start, end, words in changes:
        if start >= read:
            pieces += [text[read:start], words.ljust(end - start)]
            read = end
    return "".join(pieces) + text[read:]
