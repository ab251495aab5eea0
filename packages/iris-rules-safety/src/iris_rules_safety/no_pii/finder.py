"""Find the private data in a text."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote

from iris_core import Scanner, Span, Text

from .cards import CARDS
from .contacts import CONTACTS, PAYEES
from .credentials import CREDENTIALS
from .identity import IDENTITIES
from .shape import Standing, compiled
from .tables import with_headings


class Group(Enum):
    """What a value is to its owner."""

    CREDENTIAL = auto()
    IDENTITY = auto()
    CONTACT = auto()


class Found(NamedTuple):
    """A private value at `text.text[start:end]`."""

    label: str
    group: Group
    standing: Standing
    text: Text
    start: int
    end: int

    @property
    def value(self) -> str:
        """The value as it is written, folded."""
        return self.text.text[self.start : self.end]

    def span(self) -> Span:
        """Return evidence that is masked wherever it is shown."""
        return self.text.span(self.start, self.end, label=self.label, secret=True)


_ESCAPE = re.compile(
    r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;]{0,20}[A-Za-z]"
    r"|(?P<login>://[^\s/@]{1,200}@)|(?P<url>%(?i:2[0267cf]|3[adf]|0[9ad]|40))"
)
# Where two overlap the first wins: an IBAN holds digits that could pass for a card.
_SHAPES = [
    (group, shape)
    for group, shapes in (
        (Group.CREDENTIAL, CREDENTIALS),
        (Group.CONTACT, PAYEES),
        (Group.IDENTITY, [*IDENTITIES, *CARDS]),
        (Group.CONTACT, CONTACTS),
    )
    for shape in shapes
]
LABELS = frozenset(shape.label for _, shape in _SHAPES)
_SCANNER = Scanner({str(n): shape.pattern for n, (_, shape) in enumerate(_SHAPES)})


def private_data(text: Text) -> list[Found]:
    """Return every private value in a text, in reading order. None overlaps another."""
    text = with_headings(text.folded.once(_unescaped))
    found = []
    taken = bytearray(len(text.text))
    for name, match in _SCANNER.scan(text):
        group, shape = _SHAPES[int(name)]
        start, end = match.span()
        if taken.find(1, start, end) < 0 and (standing := shape.judge(match)):
            taken[start:end] = b"\1" * (end - start)
            found.append(Found(shape.label, group, standing, text, start, end))
    return sorted(found, key=lambda item: item.start)


def _unescaped(text: Text) -> Text:
    """Undo colour codes and URL escapes, whose last character would run into a value."""
    if not any(mark in text.text for mark in ("\x1b", "\\", "%")):
        return text
    escapes = (found for found in _ESCAPE.finditer(text.text) if not found["login"])
    return text.edited((*found.span(), unquote(found["url"] or " ")) for found in escapes)


def mask_private_data(text: Text) -> Iterator[Span]:
    """Yield a span for every secret, identity number and contact detail, examples included."""
    for found in private_data(text):
        # A span addresses one JSON value, and a key's lines may each be a value.
        for line in compiled(".+").finditer(found.text.text, found.start, found.end):
            yield found._replace(start=line.start(), end=line.end()).span()
