"""Pass a value under the common keywords of JSON Schema, sparing the slow import of a validator."""

import time
from typing import Any

_TYPES: dict[type, tuple[str, ...]] = {
    str: ("string",),
    bool: ("boolean",),
    int: ("integer", "number"),
    float: ("number",),
    list: ("array",),
    dict: ("object",),
    type(None): ("null",),
}
_ANNOTATIONS = frozenset({"title", "description", "default", "examples", "format"})


def plainly_fits(schema: Any, value: Any, deadline: float) -> bool:
    """Whether the value surely fits. False means only that a full validator must decide."""
    if not isinstance(schema, dict) or type(value) not in _TYPES or time.monotonic() > deadline:
        return False
    for keyword, wanted in schema.items():
        if keyword not in _ANNOTATIONS and not _holds(keyword, wanted, value, schema, deadline):
            return False
    return True


def _holds(keyword: str, wanted: Any, value: Any, schema: dict[str, Any], deadline: float) -> bool:
    match keyword, wanted, value:
        case "type", str(), _:
            return wanted in _TYPES[type(value)]
        case "enum", list(), str():
            return value in wanted
        case "required", list(), dict():
            return all(isinstance(key, str) and key in value for key in wanted)
        case "properties", dict(), dict():
            given = value.keys() & wanted.keys()
            return all(plainly_fits(wanted[key], value[key], deadline) for key in given)
        case "additionalProperties", bool(), dict():
            known = schema.get("properties", {})
            return isinstance(known, dict) and (wanted or value.keys() <= known.keys())
        case "items", dict(), list():
            return all(plainly_fits(wanted, item, deadline) for item in value)
        case "$schema", str(), _:
            return "draft-03" not in wanted  # where `required` means something else
    return False
