"""Errors that a user can fix, and the wording they share."""

from collections.abc import Iterable
from difflib import get_close_matches


class IrisError(Exception):
    """A fault in the user's input or set-up. The message says where, what and how to fix it."""


class InvalidTraceError(IrisError):
    """A record is not a valid trace."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class LimitError(InvalidTraceError):
    """Input is past one of the `limits` settings, which the message names."""


class SettingsError(IrisError):
    """A settings file or variable cannot be used."""


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """Return the valid name that `name` is most likely a slip for."""
    return next(iter(get_close_matches(name, list(valid), n=1, cutoff=0.7)), None)


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that offers the nearest valid name and lists them all."""
    choices = sorted(valid)
    guess = nearest(name, choices)
    listing = f"Valid: {', '.join(choices) or 'none'}."
    return f"Did you mean '{guess}'? {listing}" if guess else listing
