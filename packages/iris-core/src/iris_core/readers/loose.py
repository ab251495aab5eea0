"""Read values out of JSON whose shape nobody promised. A wrong shape reads as absent."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from ..text.json_reading import parsed_container

Object = dict[str, Any]

_LARGEST = 10**13
_NAME_LENGTH = 512
_EMBEDDED_NESTING = 50
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Below each bound, a time since 1970 is in the unit that has this many nanoseconds.
_TIME_UNITS = ((10**11, 10**9), (10**14, 10**6), (10**17, 10**3), (10**20, 1))


def obj(value: Any) -> Object:
    """Return an object, or an empty one."""
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    """Return an array, or an empty one."""
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Object]:
    """Return the objects in an array."""
    return [item for item in items(value) if isinstance(item, dict)]


def string(value: Any) -> str:
    """Return a string, or an empty one."""
    return value if isinstance(value, str) else ""


def label(value: Any) -> str | None:
    """Return a name or id that fits a trace's fields."""
    return (str(value) if type(value) is int else string(value)).strip()[:_NAME_LENGTH] or None


def first(record: Mapping[str, Any], *keys: str) -> Any:
    """Return the value of the first key that has one."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def dig(value: Any, *keys: str) -> Any:
    """Follow keys through nested objects."""
    for key in keys:
        value = obj(value).get(key)
    return value


def amount(value: Any) -> float | None:
    """Return a number that is not negative, even if it was written as a string."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number <= _LARGEST and not isinstance(value, bool) else None


def count(value: Any) -> int | None:
    """Return a whole `amount`."""
    return None if (number := amount(value)) is None else int(number)


def moment(value: Any) -> datetime | None:
    """Return a time given in ISO 8601, as a count since 1970, or as `[seconds, nanoseconds]`."""
    try:
        if isinstance(value, list):
            seconds, nanoseconds = value
            return _EPOCH + timedelta(seconds=seconds, microseconds=nanoseconds // 1000)
        if isinstance(value, str) and not value.isdecimal():
            parsed = datetime.fromisoformat(value.strip().removesuffix(" UTC"))
            return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
        ticks = value if isinstance(value, float) else int(value)
        unit = next((unit for bound, unit in _TIME_UNITS if 0 < ticks < bound), None)
        return _EPOCH + timedelta(microseconds=ticks * unit // 1000) if unit else None
    except (TypeError, ValueError, OverflowError):
        return None


def milliseconds(start: datetime | None, end: datetime | None) -> float | None:
    """Return the time between two moments, if both are known and in order."""
    return (end - start) / timedelta(milliseconds=1) if start and end and start <= end else None


def decoded(value: Any) -> Any:
    """Return the object or array that a string spells, or else the value itself."""
    parsed = parsed_container(value) if isinstance(value, str) else None
    return parsed if parsed is not None and nests_within(parsed, _EMBEDDED_NESTING) else value


def as_text(value: Any) -> str:
    """Return a string as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def nests_within(value: Any, levels: int) -> bool:
    """Whether a JSON value is at most `levels` containers deep."""
    level = [value]
    for _ in range(levels + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return True
        level = [v for item in level for v in (item.values() if isinstance(item, dict) else item)]
    return False


def digest(*values: Any) -> str:
    """Return an id that is the same whenever the values are."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]
