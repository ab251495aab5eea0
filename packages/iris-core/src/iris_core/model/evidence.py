"""Where in a trace a finding points. Evidence never holds the matched text."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .base import CamelWire, Wire


class Span(Wire):
    """Code points `start` up to `end` of the value at `pointer`, a JSON Pointer into the trace.

    `trace_id` is set when that trace is an earlier turn of the session.
    """

    type: Literal["span"] = "span"
    source: str
    pointer: str
    start: int = Field(ge=0)
    end: int = Field(ge=0)
    label: str = ""
    secret: bool | None = None
    trace_id: str | None = None


class Link(Wire):
    """Two places, where the first caused the second."""

    origin: Span = Field(alias="from")
    use: Span = Field(alias="to")

    @classmethod
    def between(cls, origin: Span, use: Span) -> "Link":
        """Link the place that a value or order came from to the place where it was used."""
        return cls.model_validate({"from": origin, "to": use})


class PatternEvidence(Wire):
    """How often a named signal matched."""

    type: Literal["pattern"] = "pattern"
    name: str
    count: int


class ToolCallEvidence(CamelWire):
    """A step that a finding is about."""

    type: Literal["toolCall"] = "toolCall"
    index: int
    tool_name: str
    label: str


class CountEvidence(CamelWire):
    """A measured value beside its threshold."""

    type: Literal["count"] = "count"
    stat: str
    unit: str
    value: float
    threshold: float | None = None
    threshold_source: Literal["default", "config", "call", "rule"] | None = None


class CitationEvidence(Wire):
    """A source that was checked."""

    type: Literal["citation"] = "citation"
    url: str
    status: str


class SampleEvidence(CamelWire):
    """One answer of an LLM judge."""

    type: Literal["sample"] = "sample"
    score: float
    self_reported_pass: bool | None = None
    rationale_hash: str


Evidence = Annotated[
    Span | PatternEvidence | ToolCallEvidence | CountEvidence | CitationEvidence | SampleEvidence,
    Field(discriminator="type"),
]


def pointer_to(parent: str, key: str | int) -> str:
    """Extend a JSON Pointer by one key."""
    return f"{parent}/{str(key).replace('~', '~0').replace('/', '~1')}"


def pointer_keys(pointer: str) -> list[str]:
    """Split a JSON Pointer into its keys."""
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


def value_at(document: Any, pointer: str) -> Any:
    """Return what `pointer` addresses in decoded JSON, or None."""
    try:
        for key in pointer_keys(pointer):
            document = document[int(key)] if isinstance(document, list) else document[key]
    except (LookupError, TypeError, ValueError):
        return None
    return document
