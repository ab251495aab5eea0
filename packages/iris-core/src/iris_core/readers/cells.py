"""Numbers, dates and lists as spreadsheets write them."""

import ast
import re
from datetime import datetime, timedelta
from typing import Any, Literal
from unicodedata import normalize

from ..errors import InvalidTraceError
from ..text.lazy_regex import lazy_regex
from .loose import decoded

DateOrder = Literal["day", "month"]
"""What comes first in a date such as 01/02/2026."""

_ERRORS = lazy_regex(r"#(?:N/A|NV|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!)")
_BLANKS = frozenset("n/a na nan nat null none nil - -- – —".split())
_DECIMAL_COMMA = lazy_regex(r"0,\d+|\d+,(?:\d{1,2}|\d{4,})|\d,\d+[eE][-+]?\d+")
_GROUPED = lazy_regex(r"[1-9]\d{0,2}(?:[,.']\d{3})+")
_GROUPED_WITH_POINT = lazy_regex(
    r"[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:['’]\d{3})+(?:\.\d+)?|(?:,\d{3}){2,})"
)
_GROUPED_WITH_COMMA = lazy_regex(r"[1-9]\d{0,2}(?:\.\d{3})+,\d+")
_ONE_POINT = lazy_regex(r"[1-9]\d{0,2}\.\d{3}")
_UNITS = lazy_regex(r"^(?:US\$|USD|\$) ?| ?(?:USD|\$)$|(?<=\d) (?=\d{3}\b)", re.IGNORECASE)
_DAY_NUMBER = lazy_regex(r"\d{1,8}(?:[.,]\d+)?")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DATE = lazy_regex(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}"
    r"(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}(\d{1,4})"
    r"(?:(?:,? |t| at )(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:utc|gmt|z)? ?([-+]\d\d(?::?\d\d)?)?)?"
)
_LONGEST_REPR = 1_000_000


class AmbiguousDateError(InvalidTraceError):
    """A date reads as well with its day first as with its month."""


def is_missing(cell: str, *, is_text: bool) -> bool:
    """Whether a cell stands for no value. In a text, only a spreadsheet's own errors do."""
    cell = cell.strip()
    return bool(_ERRORS.fullmatch(cell)) or (not is_text and cell.lower() in _BLANKS)


def plain_number(name: str, cell: str) -> str:
    """Return a number as a spreadsheet shows it, in the plain form that validation reads."""
    text = _UNITS.sub("", normalize("NFKC", cell).strip())
    text = text.removesuffix("ms").strip() if name.endswith("_ms") else text
    if name.endswith(("tokens", "steps")) and _GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    if _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    if _GROUPED_WITH_POINT.fullmatch(text):
        return re.sub("[,'’]", "", text)
    if _GROUPED_WITH_COMMA.fullmatch(text):
        return text.replace(".", "").replace(",", ".")
    if "," in text:
        message = f"{name}: a comma here may mark decimals or thousands. Write it as 1234.5"
        raise InvalidTraceError(message, name)
    return text


def refuse_grouping_point(name: str, cell: str) -> None:
    """Where spreadsheets separate cells by semicolons, 1.250 is usually over a thousand."""
    if _ONE_POINT.fullmatch(cell.strip()):
        message = f"{name}: a point here may mark decimals or thousands. Write 1250 or 1,25"
        raise InvalidTraceError(message, name)


def order_shown_by(cell: str) -> DateOrder | None:
    """Return what a date has first, if it has only one reading."""
    if (date := _DATE.fullmatch(_tidy(cell))) and len(date[1]) <= 2 and date[2].isdecimal():
        first, second = int(date[1]), int(date[2])
        return "day" if first > 12 >= second else "month" if second > 12 >= first else None
    return None


def iso_time(cell: str, order: DateOrder | None) -> str:
    """Return a date or time in ISO 8601. `order` is what the rest of its column shows."""
    text = _tidy(cell)
    if re.fullmatch(r"[3-6]\d{4}(?:[.,]\d+)?", text):  # a spreadsheet's count of days, 1982 to 2091
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return (datetime(1899, 12, 30) + timedelta(seconds=seconds)).isoformat()
    # Another short number would pass for seconds since 1970.
    if text[:4].isdecimal() and not _DAY_NUMBER.fullmatch(text) and not _DATE.fullmatch(text):
        return cell.strip()
    try:
        if (date := _DATE.fullmatch(text)) is None:
            raise ValueError
        hour, minute, second, fraction, half, zone = date.groups()[3:]
        hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour or 0)
        clock = hours, int(minute or 0), int(second or 0), int(f"{fraction or ''}000000"[:6])
        day = _calendar_day(date[1], date[2], date[3], order_shown_by(cell) or order)
        return datetime(*day, *clock).isoformat() + (
            f"{zone}00"[:5] if zone and ":" not in zone else zone or ""
        )
    except ValueError:
        raise InvalidTraceError(
            "timestamp: write it year first, as 2026-01-31 14:05", "timestamp"
        ) from None


def listed(cell: Any) -> list[Any]:
    """Return the items of a list in JSON or as Python prints it, or else the one value."""
    value = decoded(cell)
    if (
        isinstance(value, str)
        and value.startswith(("['", '["', "[{"))
        and len(value) < _LONGEST_REPR
    ):
        try:
            # NumPy puts no commas between the items.
            value = ast.literal_eval(re.sub(r"(?<=['\"])\n (?=['\"])", ", ", value))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [cell]
    return value if isinstance(value, list) else [value]


def _tidy(cell: str) -> str:
    return " ".join(normalize("NFKC", cell[:100]).lower().split())


def _calendar_day(
    first: str, second: str, third: str, order: DateOrder | None
) -> tuple[int, int, int]:
    def month(written: str) -> int:
        return int(written) if written.isdecimal() else _MONTHS.index(written[:3]) + 1

    if len(first) == 4 and first.isdecimal():
        return int(first), month(second), int(third)
    if len(third) not in (2, 4):
        raise ValueError
    year = int(third) + 2000 * (len(third) == 2)
    if not first.isdecimal() or (order == "month" and second.isdecimal()):
        return year, month(first), int(second)
    if order is None and second.isdecimal() and int(first) != int(second) and int(first) <= 12:
        raise AmbiguousDateError(
            f"timestamp: {first}/{second} may have the day or the month first, and no other row "
            "shows which. Write it year first, as 2026-01-31 14:05",
            "timestamp",
        )
    return year, month(second), int(first)
