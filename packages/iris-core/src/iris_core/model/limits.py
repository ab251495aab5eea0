"""How large a trace may be."""

from pydantic import Field

from .base import Options


class Limits(Options):
    """The `limits` section of the settings."""

    trace_bytes: int = Field(default=16 * 1024 * 1024, gt=0)
    """The size of one trace or request."""
    nesting: int = Field(default=100, gt=0, le=200)
    """How deeply JSON values may nest."""
    steps: int = Field(default=10_000, gt=0)
    """How many tool calls or spans one trace may hold."""
    rule_seconds: float = Field(default=10, gt=0, le=3600)
    """How long a rule may take on one trace, if it is of another pack than Iris's own or applies
    someone's patterns and schemas."""


DEFAULT_LIMITS = Limits()
