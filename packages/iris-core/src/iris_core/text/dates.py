"""Find dates and times of day, however they are written."""

import re
from collections.abc import Iterator

from .text import Text

_MONTH_NAMES = (
    "january jan enero janvier januar janeiro gennaio",
    "february feb febrero février februar fevereiro febbraio",
    "march mar marzo mars märz março",
    "april apr abril avril aprile",
    "may mayo mai maio maggio",
    "june jun junio juin juni junho giugno",
    "july jul julio juillet juli julho luglio",
    "august aug agosto août",
    "september sept sep septiembre septembre setembro settembre",
    "october oct octubre octobre oktober outubro ottobre",
    "november nov noviembre novembre novembro",
    "december dec diciembre décembre dezember dezembro dicembre",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = "|".join(MONTHS)
_LONGEST_MONTH = len("septiembre. ")
_DAY = r"\d\d?(?:st|nd|rd|th)?\b(?!%|[.,:]\d)"
# Every date holds a number, so the patterns are tried only where one starts.
_NUMBER = r"\d++(?:(?:\.\d++){8,}+)?"
_FROM_NUMBER = (
    r"(?P<y1>\d{4})[-/.年](?P<m1>\d\d?)[-/.月](?P<d1>\d\d?)(?!\d|\.\d)日?"
    r"|(?<![./-])(?P<a>\d\d?)(?P<mark>[/.-])(?P<b>\d\d?)(?P=mark)"
    r"(?P<y2>\d{4}|(?<=/)\d\d)(?![\d/])"
    r"|(?P<m3>\d\d?)月(?P<d3>\d\d?)日"
    # In "2. March 4", the 2 numbers a list.
    rf"|(?<![\w:.])(?P<d4>\d\d?)(?:st|nd|rd|th|er|º|\.(?! \w+ {_DAY}))?[ -]?(?:of |de )?"
    rf"(?P<m4>{_MONTH})\b(?:(?:,? |-)(?:de )?(?P<y4>\d{{4}})\b)?"
)
_MONTH_BEFORE = rf"\b({_MONTH})\.? \Z"
_AFTER_MONTH = rf"(?={_DAY})(?P<day>\d+)[a-z]*(?:,? (?P<year>\d{{4}})\b)?"
_HALF = r" ?[ap]\.?m\b"
_TIME = (
    r"(?P<hour>\d(?<![\d:.+]\d)\d?)"
    rf"(?:(?::| ?h ?|\.(?=\d\d(?:{_HALF}| uhr)))(?P<minute>[0-5]\d)"
    r"(?::[0-5]\d(?:\.\d++)?(?:(?<=t\d\d:\d\d:\d\d)-\d\d:\d\d)?)?(?!\d)"
    rf"|(?={_HALF}| uhr\b))(?: ?(?P<half>[ap])\.?m\b)?"
)


def date_keys(text: Text) -> Iterator[tuple[str, int, int]]:
    """Yield `YYYY-MM-DD`, or `MM-DD` where no year is given. `1/2/2024` yields both readings."""
    content, read = text.lower, 0
    from_number, month_before = re.compile(_FROM_NUMBER).match, re.compile(_MONTH_BEFORE).search
    for number in re.finditer(_NUMBER, content):
        start = number.start()
        if start < read or len(number[0]) > len("YYYY"):
            continue
        if match := from_number(content, start):
            year, readings = _readings(match)
        elif (
            content[start - 1 : start] == " "
            and (name := month_before(content, max(read, start - _LONGEST_MONTH), start))
            and (match := re.compile(_AFTER_MONTH).match(content, start))
        ):
            year, readings = match["year"], [(MONTHS[name[1]], int(match["day"]))]
            start = name.start()
        else:
            continue
        read = match.end()
        for month, day in readings:
            if 1 <= month <= 12 and 1 <= day <= 31:
                yield f"{f'{int(year):04}-' if year else ''}{month:02}-{day:02}", start, read


def _readings(match: re.Match[str]) -> tuple[str | None, list[tuple[int, int]]]:
    """Return a date's year, and each month and day that it can mean."""
    if year := match["y2"]:
        first, second = int(match["a"]), int(match["b"])
        readings = list(dict.fromkeys([(first, second), (second, first)]))
        return year if len(year) > 2 else f"20{year}", readings
    month = MONTHS[match["m4"]] if match["m4"] else int(match["m1"] or match["m3"])
    return match["y1"] or match["y4"], [(month, int(match["d1"] or match["d3"] or match["d4"]))]


def time_keys(text: Text) -> Iterator[tuple[str, int, int]]:
    """Yield `HH:MM` on the 24-hour clock."""
    for match in re.finditer(_TIME, text.lower):
        hour = int(match["hour"])
        if match["half"] and hour <= 12:
            hour = hour % 12 + (12 if match["half"] == "p" else 0)
        if hour < 24:
            yield f"{hour:02}:{int(match['minute'] or 0):02}", *match.span()
