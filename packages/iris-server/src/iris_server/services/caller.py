"""Who is behind the request that is being served."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Caller:
    """`key_name` is the `id` of the API key that was used, or None where none was needed."""

    key_name: str | None = None


_CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)


def current_caller() -> Caller:
    """Return who sent this request. A command, or MCP on stdio, has no key."""
    return _CALLER.get() or Caller()


@contextmanager
def called_by(caller: Caller) -> Iterator[None]:
    """Make `caller` the current one, also in the tasks and workers that the block starts."""
    token = _CALLER.set(caller)
    try:
        yield
    finally:
        _CALLER.reset(token)
