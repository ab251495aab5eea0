"""Who is behind the request that is being served."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

Role = Literal["ingest", "read", "admin"]

_ABILITIES = {"ingest": "can only send traces", "read": "can only read masked text"}


@dataclass(frozen=True)
class Caller:
    """`key_name` is the `id` of the API key that was used, or None where none was needed."""

    key_name: str | None = None
    role: Role = "admin"

    def may(self, roles: Collection[Role]) -> bool:
        """Whether this is an admin, or has one of these roles."""
        return self.role == "admin" or self.role in roles

    @property
    def sees_secrets(self) -> bool:
        """Whether stored text may be shown as it was sent."""
        return self.role == "admin"

    def refusal(self) -> str:
        """Say why something is not allowed."""
        return f"this key's role is {self.role}, which {_ABILITIES[self.role]}. Use another key."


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
