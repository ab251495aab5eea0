"""Values that an exporter cut short, as it does past a limit on an attribute's length."""

import re
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from ..loose import decoded, nests_within

_SHORTEST_LIMIT = 128
_USUAL_LIMITS = frozenset(2**n for n in range(10, 21))
_MARK = re.compile(r"[\[<(]\W{0,4}truncated\b[^\n]{0,80}$|\.\.\. ?truncated\W*$", re.IGNORECASE)
_OPENS_JSON = re.compile(r'\[?\s*\{\s*"')
_NESTING = 50


def is_cut(value: Any) -> bool:
    """Whether a text is JSON that stops early, says that it was cut, or is as long as a limit."""
    if not isinstance(value, str) or len(value) < _SHORTEST_LIMIT:
        return False
    if _OPENS_JSON.match(value):
        return decoded(value) is value and mended(value) is not value
    return len(value) in _USUAL_LIMITS or _MARK.search(value[-120:]) is not None


def mended(value: Any) -> Any:
    """Return what JSON text spells, as far as it goes. Anything else comes back as it is."""
    if (whole := decoded(value)) is not value or not isinstance(value, str):
        return whole
    if not _OPENS_JSON.match(value):
        return value
    try:
        from_json(value)
    except ValueError as error:
        if "EOF" in str(error):
            with suppress(ValueError):
                part = from_json(value, allow_partial="trailing-strings")
                return part if nests_within(part, _NESTING) else value
    return value
