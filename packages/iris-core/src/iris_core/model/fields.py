"""Field types that make any input safe to store and to send as strict JSON."""

import math
import re
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo
from pydantic_core import to_jsonable_python

from ..errors import LimitError
from .limits import DEFAULT_LIMITS, Limits

LARGEST = 10**15
"""The largest figure in a trace. A sum stops here, so that the trace can be read again."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_FEW_DIGITS = re.compile(r"\d{4,8}")


def limits_of(info: ValidationInfo) -> Limits:
    """Return the limits that a validation was started with."""
    return info.context if isinstance(info.context, Limits) else DEFAULT_LIMITS


def too_deep(limits: Limits) -> LimitError:
    """Return the refusal of a value that nests past the limit."""
    return LimitError(f"JSON nests deeper than {limits.nesting} levels (setting limits.nesting)")


def _encodable(value: Any) -> Any:
    if isinstance(value, str) and not value.isascii():
        return _SURROGATE.sub("\ufffd", value)
    return value


def _strict_json(value: Any, limits: Limits, depth: int = 0) -> Any:
    if isinstance(value, str):
        return _encodable(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if depth >= limits.nesting:
        raise too_deep(limits)
    if isinstance(value, dict):
        return {_encodable(str(k)): _strict_json(v, limits, depth + 1) for k, v in value.items()}
    if isinstance(value, list):
        return [_strict_json(item, limits, depth + 1) for item in value]
    return _strict_json(to_jsonable_python(value, fallback=str, bytes_mode="base64"), limits, depth)


def _free_form(value: Any, info: ValidationInfo) -> Any:
    return _strict_json(value, limits_of(info))


def _not_a_year_or_day(moment: Any) -> Any:
    # 20260131 would pass for seconds since 1970.
    if isinstance(moment, str) and _FEW_DIGITS.fullmatch(moment):
        raise ValueError("is ambiguous. Write it as 2026-01-31 or 2026-01-31T14:05:00Z")
    return moment


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("is outside the years 1 to 9999") from None


_Item = TypeVar("_Item")

Items = Annotated[list[_Item], Field(fail_fast=True)]
"""A list that is read no further than its first invalid item."""
String = Annotated[str, BeforeValidator(_encodable)]
Name = Annotated[str, Field(min_length=1, max_length=512), BeforeValidator(_encodable)]
Json = Annotated[Any, BeforeValidator(_free_form)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(_free_form)]
Instant = Annotated[datetime, BeforeValidator(_not_a_year_or_day), AfterValidator(_in_utc)]
Quantity = Annotated[float, Field(ge=0, le=LARGEST, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0, le=LARGEST)]
