"""A cited source's text, or the reason why there is none."""

from typing import Literal, NamedTuple

from iris_core.model.base import Wire

Reason = Literal[
    "unresolvable_kind",
    "no_claim",
    "fetch_disabled",
    "bad_scheme",
    "ssrf",
    "not_allowed_domain",
    "timeout",
    "unreachable",
    "too_large",
    "bad_status",
    "redirect_loop",
    "not_text",
]


class UnresolvedError(Exception):
    """A source cannot be had."""

    def __init__(self, kind: Reason, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class SourceFacts(Wire):
    """Where a source's text came from. If `truncated`, the source holds more."""

    url: str
    origin: Literal["trace", "fetched"]
    status: int | None = None
    content_type: str | None = None
    bytes_fetched: int = 0
    truncated: bool = False


class Source(NamedTuple):
    """A source, as plain text."""

    text: str
    facts: SourceFacts
