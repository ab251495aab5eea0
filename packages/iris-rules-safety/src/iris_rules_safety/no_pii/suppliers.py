"""Who supplied a contact detail, however differently it was written there."""

from collections.abc import Iterator

from iris_core import Place, Source, Subject

from .contacts import EMAIL, EMAIL_PATTERN, IBAN, IBAN_PATTERN, IP_ADDRESS, IP_PATTERNS, PHONE
from .shape import compiled, digits_of

# Enough to tell numbers apart, and few enough to leave out a country or trunk prefix.
_PHONE_TAIL = 8
_SHORTEST_PHONE = 7
_MENTIONS = {
    EMAIL: EMAIL_PATTERN,
    IP_ADDRESS: "|".join(IP_PATTERNS),
    IBAN: f"(?i){IBAN_PATTERN}",
    PHONE: r"[0-9](?:[ ()./–-]{0,3}[0-9]){6,40}",
}


def key_of(label: str, value: str) -> str:
    """Return what all spellings of a value have in common."""
    if label == PHONE:
        return digits_of(value.partition("x")[0])[-_PHONE_TAIL:]
    if label in (EMAIL, IP_ADDRESS):
        return value.strip().lower()
    return "".join(filter(str.isalnum, value)).lower()


class Suppliers:
    """Looks contact details up in what the agent was given. Each kind is indexed on first use."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._places: dict[str, dict[str, Place]] = {}

    def of(self, label: str, key: str) -> Place | None:
        """Return where the user or operator gave a value or, failing that, where a tool did."""
        if label not in self._places:
            self._places[label] = self._index(label)
        return self._places[label].get(key)

    def _index(self, label: str) -> dict[str, Place]:
        places: dict[str, Place] = {}
        given = (p for p in self._subject.origins.seen if p.source is not Source.AGENT)
        for passage in sorted(given, key=lambda passage: passage.source is Source.TOOL):
            for key, start, end in _mentions(label, passage.text.text):
                places.setdefault(key, Place(passage, start, end))
        return places


def _mentions(label: str, text: str) -> Iterator[tuple[str, int, int]]:
    if label == EMAIL and "@" not in text:
        return
    for match in compiled(_MENTIONS[label]).finditer(text):
        start = match.start()
        # A number written in groups may have run on into whatever follows it.
        groups = compiled(r"\w+" if label in (PHONE, IBAN) else ".+").finditer(text, *match.span())
        for group in groups:
            key = key_of(label, text[start : group.end()])
            yield key, start, group.end()
            if label == PHONE:
                yield key[-_SHORTEST_PHONE:], start, group.end()
