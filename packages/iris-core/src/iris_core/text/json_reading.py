"""Read JSON text as its values, one a line, with escapes decoded."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .edits import Edit

_TOKEN = re.compile(r'"(?P<string>[^"\\]*+(?:\\.[^"\\]*+)*+)"(?P<colon>\s*+:)?|[-+.\w]++')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_OPENS_CONTAINER = re.compile(r"\s*+[\[{]")


def parsed_container(text: str) -> dict[str, Any] | list[Any] | None:
    """Return the object or array that `text` spells, or None if it is anything else."""
    if not _OPENS_CONTAINER.match(text):
        return None
    try:
        parsed: dict[str, Any] | list[Any] = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed


def value_edits(text: str, *, labelled: bool) -> Iterator[Edit]:
    """Strip the syntax from valid JSON. If `labelled`, each value follows `key: `."""
    read, separator = 0, ""
    for token in _TOKEN.finditer(text):
        is_key = token["colon"] is not None
        if is_key and not labelled:
            continue
        start, end = token.span() if token["string"] is None else token.span("string")
        yield read, start, separator
        if "\\" in token[0]:
            for escape in _ESCAPE.finditer(text, start, end):
                yield escape.start(), escape.end(), _unescaped(escape[0])
        read, separator = end, ": " if is_key else "\n"
    yield read, len(text), ""


def _unescaped(escape: str) -> str:
    character: str = json.loads(f'"{escape}"')
    return "\ufffd" if "\ud800" <= character <= "\udfff" else character
