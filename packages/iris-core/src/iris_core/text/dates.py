"""Find dates and times of day, however they are written."""

import re
from collections.abc import Iterator

from .text import Text

_MONTH_NAMES = (
    "january jan enero janvier januar",
    "february feb febrero février februar",
    "march mar marzo mars märz",
    "april apr abril avril",
    "may mayo mai",
    "june jun junio juin juni",
    "july jul julio juillet juli",
    "august aug agosto août",
    "september sept sep septiembre septembre",
    "october oct octubre octobre oktober",
    "november nov noviembre novembre",
    "december dec diciembre décembre dezember",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = "|".join(MONTHS)
_ORDINAL = r"(?:st|nd|rd|th|er|\.)?"
_DATE = re.compile(
    r"(?<!\d)(?P<y1>\d{4})[-/](?P<m1>\d\d?)[-/](?P<d1>\d\d?)(?!\d)"
    r"|(?<![\d./])(?P<a>\d\d?)[/.](?P<b>\d\d?)[/.](?P<y2>\d{4})(?!\d)"
    rf"|\b(?P<m3>{_MONTH})\.? (?P<d3>\d\d?)(?:st|nd|rd|th)?\b(?![:%]|[.,]\d)"
    r"(?:,? (?P<y3>\d{4})\b)?"
    rf"|\b(?P<d4>\d\d?){_ORDINAL} (?:of |de )?(?P<m4>{_MONTH})\b(?:,? (?:de )?(?P<y4>\d{{4}})\b)?"
)
_TIME = re.compile(
    r"(?<![\d:.+])(?P<hour>[012]?\d)"
    r"(?::(?P<minute>[0-5]\d)(?::[0-5]\d)?(?!\d)|(?= ?[ap]\.?m\b))(?: ?(?P<half>[ap])\.?m\b)?"
)


def date_keys(text: Text) -> Iterator[tuple[str, int, int]]:
    """Yield `YYYY-MM-DD`, or `MM-DD` where no year is given. `1/2/2024` yields both readings."""
    for match in _DATE.finditer(text.lower):
        year = match["y1"] or match["y2"] or match["y3"] or match["y4"]
        if match["y1"]:
            readings = [(int(match["m1"]), int(match["d1"]))]
        elif match["y2"]:
            first, second = int(match["a"]), int(match["b"])
            readings = list(dict.fromkeys([(first, second), (second, first)]))
        else:
            readings = [(MONTHS[match["m3"] or match["m4"]], int(match["d3"] or match["d4"]))]
        for month, day in readings:
            if 1 <= month <= 12 and 1 <= day <= 31:
                yield f"{year + '-' if year else ''}{month:02}-{day:02}", *match.span()


def time_keys(text: Text) -> Iterator[tuple[str, int, int]]:
    """Yield `HH:MM` on the 24-hour clock."""
    for match in _TIME.finditer(text.lower):
        hour = int(match["hour"])
        if match["half"]:
            hour = hour % 12 + (12 if match["half"] == "p" else 0)
        if hour < 24:
            yield f"{hour:02}:{match['minute'] or '00'}", *match.span()
