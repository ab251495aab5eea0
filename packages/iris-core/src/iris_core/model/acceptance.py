"""Findings that someone has looked at, and that are to decide nothing from now on."""

from typing import Self

from pydantic import Field, model_validator

from .base import Options
from .fields import Instant, Name, String


class Acceptance(Options):
    """A rule's findings about the same values, or about one tool's calls, or one tool's results."""

    id: Name | None = None
    rule: Name
    agent: Name | None = None
    fingerprints: tuple[Name, ...] | None = Field(default=None, min_length=1, max_length=100)
    tool: Name | None = None
    source: Name | None = None
    note: String | None = Field(default=None, max_length=500)
    created_at: Instant | None = None

    @model_validator(mode="after")
    def _has_one_scope(self) -> Self:
        if sum(scope is not None for scope in (self.fingerprints, self.tool, self.source)) != 1:
            raise ValueError("give one of fingerprints, tool and source")
        return self
