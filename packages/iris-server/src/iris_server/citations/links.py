"""Web addresses and DOIs, as people write them in text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from iris_core import lazy_regex

_URL = r"(?:https?://|www\.)[^\s<>\"`|\\“”。，、；（）【】]{1,2000}"
_DOI = r"10\.\d{4,9}/[^\s<>\"`|“”。，、；（）【】]{1,300}"
_LINK = lazy_regex(
    r"(?P<image>!)?\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]{0,80}\]){0,300}+)\]"
    r"\(<?(?P<target>(?:[^\s()<>]|\([^\s()]{0,200}\)){1,2000}+)>?(?: \"[^\"\n]{0,300}\")?\)"
    rf"|(?<![\w@.])(?P<bare>{_URL}|(?:doi: ?)?{_DOI})"
    rf"|(?P<attached>(?=http){_URL})",
    re.IGNORECASE,
)
_AS_DOI = lazy_regex(
    r"(?:doi: ?|https?://(?:dx\.|www\.)?doi\.org/)?(10\.\d{4,9}/.+)", re.IGNORECASE
)
_HAS_SCHEME = lazy_regex(r"[a-z][a-z0-9+.-]*://|www\.", re.IGNORECASE)
_PAGE = lazy_regex(r"(?:https?://)?(?:www\.)?([^/?#]*)([^#]*)", re.IGNORECASE)
_OPENERS = {")": "(", "]": "[", "}": "{"}


class Target(NamedTuple):
    """What a link points at. `identifier` is the URL, or the DOI without any prefix."""

    kind: Literal["url", "doi"]
    identifier: str

    @property
    def url(self) -> str:
        """Where it can be fetched."""
        if self.kind == "doi":
            return f"https://doi.org/{quote(self.identifier, safe='/():;')}"
        return self.identifier if "://" in self.identifier else f"https://{self.identifier}"

    @property
    def page(self) -> str:
        """The same for all spellings of one page."""
        if self.kind == "doi":
            return self.identifier.lower()
        host, rest = _PAGE.findall(self.identifier)[0]
        return f"{host.lower()}{unquote(rest).rstrip('/')}"


class Link(NamedTuple):
    """A link in a text. `label` is the visible text of a Markdown one."""

    start: int
    end: int
    target: Target
    label: str = ""


def target_of(written: str) -> Target | None:
    """Return what a string points at, if all of it is a URL or a DOI."""
    if doi := _AS_DOI.fullmatch(written):
        return Target("doi", unquote(doi[1]))
    return Target("url", written) if _HAS_SCHEME.match(written) else None


def links_in(text: str) -> Iterator[Link]:
    """Yield the links of a text in order, but for images."""
    for match in _LINK.finditer(text):
        if match["target"]:
            if not match["image"] and (target := target_of(match["target"])):
                yield Link(*match.span(), target, match["label"])
        elif target := target_of(written := _without_punctuation(match[0])):
            yield Link(match.start(), match.start() + len(written), target)


def _without_punctuation(written: str) -> str:
    unopened = {end: written.count(end) - written.count(start) for end, start in _OPENERS.items()}
    length = len(written)
    while (last := written[length - 1]) in ".,;:!?'*’" or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        length -= 1
    return written[:length]
