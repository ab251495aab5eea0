"""Say, once and by name, what a reader met and could not place."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_MOST_NOTICES = 50
_LONGEST_NAME = 60


class _Once:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._told: set[str] = set()

    def __call__(self, message: str) -> None:
        if message not in self._told and len(self._told) <= _MOST_NOTICES:
            self._told.add(message)
            self._tell(message if len(self._told) <= _MOST_NOTICES else "More was not read.")


@_Once
def _log(message: str) -> None:
    import logging  # The commands listen themselves, and start sooner without it.

    logging.getLogger(__name__).warning(message)


_listener: ContextVar[Callable[[str], None]] = ContextVar("notices", default=_log)


@contextmanager
def noticing(tell: Callable[[str], None]) -> Iterator[None]:
    """Give `tell` each distinct notice of this thread, in place of the log."""
    token = _listener.set(_Once(tell))
    try:
        yield
    finally:
        _listener.reset(token)


def notice(message: str) -> None:
    """Tell the user something about the input that rejects none of it."""
    _listener.get()(message)


def unplaced(kind: str, name: str, fate: str = "so no rule reads its content") -> None:
    """Name a role, part, span kind, attachment or column that may hold content."""
    # A long name is left out, not cut: half a secret would not be masked.
    shown = f"'{name}'" if len(name) <= _LONGEST_NAME else "with a long name"
    notice(f"The {kind} {shown} is unknown, {fate}.")
