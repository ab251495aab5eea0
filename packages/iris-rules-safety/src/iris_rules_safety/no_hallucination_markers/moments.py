"""Tell whether a date or time follows from those in the sources."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import combinations, pairwise

from iris_core import MONTHS, Text, ValueKind, values

from ..grounding.statements import Claim
from .number_words import spelled_numbers
from .sources import Sources

WEEKDAY_NAMES = (
    "monday lunes lundi montag",
    "tuesday martes mardi dienstag",
    "wednesday miércoles mercredi mittwoch",
    "thursday jueves jeudi donnerstag",
    "friday viernes vendredi freitag",
    "saturday sábado samedi samstag",
    "sunday domingo dimanche sonntag",
)
WEEKDAYS = {name: n for n, names in enumerate(WEEKDAY_NAMES) for name in names.split()}
WEEKDAY = "|".join(WEEKDAYS)
_FIELD = r"[\d*][\d*/,-]{0,20}"
CRON = rf"(?<![\w*/,-])({_FIELD}) ({_FIELD}) ({_FIELD}) (\*) ([\w*/,-]{{1,20}})"

_RELATIVE = (
    r"\b(?:today|tomorrow|yesterday|tonight|(?:next|last|this|end of(?: the)?) (?:week|month|year)"
    rf"|ago|weekly|monthly|recurring|hoy|mañana|ayer|{WEEKDAY})\b"
)
_VACANT = r"\b(?:open|available|free|clear|empty|slots?|nothing|no (?:meeting|event)s|libres?)\b"
_WEEKLY = rf"weekly|semanal|\b(?:every|each|cada) (?:other |\w+ )?(?:week|semana|{WEEKDAY})"
_ZONE = (
    r"\b(?:utc|gmt|[ecmp][sd]t|ces?t|bst|jst|local time|your time|time ?zone|eastern|pacific)\b"
    r"|:\d\d(?:z|[+-]\d\d:)"
)
_EPOCH = r"\b1\d{9}(?=(?:\d{3})?\b)"
_STAMP = r"\d{4}-\d\d-\d\d|\d\d?(?::\d\d){1,2}"
_SHORT_NUMBER = r"(?<![\d.])\d{1,3}(?:\.\d\d?)?(?!\d)"
_CLOCKED_LENGTH = r"(?:duration|run_?time|length|elapsed)\W{1,4}0?(\d):(\d\d)"
_TIME_TO_GO = (
    r"(?:\A\W*|, |\bso )(?:be (?:at|there)|leave|get (?:to|there)|head)\b[\w ]{0,25} "
    r"(?:by|at|around) \W*\Z"
)
_PERIOD = r"day|night|week|month|year|día|noche|semana|mes|año"
_DAYS_BY_INITIAL = {"d": 1, "n": 1, "w": 7, "s": 7, "m": 30, "y": 365, "a": 365}
_NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "00:00"}
_LEAP_YEAR = 2024
_HALF_A_DAY = 12 * 60
_MOST_STARTS = 200
_FEW_DATES = 12


def day_of(key: str, year: int = _LEAP_YEAR) -> date | None:
    """Return the day that a key names, in `year` if the key has none."""
    with suppress(ValueError):
        return date.fromisoformat(key if len(key) > len("MM-DD") else f"{year:04}-{key}")
    return None


def date_follows(key: str, claim: Claim, sources: Sources) -> bool:
    """Whether a date is a known one plus a known period, a timestamp, or written another way."""
    stamps = re.findall(_EPOCH, sources.text)[-_MOST_STARTS:]
    starts = [day for k in sources.moments(ValueKind.DATE)[-_MOST_STARTS:] if (day := day_of(k))]
    starts += [datetime.fromtimestamp(int(stamp), UTC).date() for stamp in stamps]
    is_relative = bool(re.search(_RELATIVE, sources.subject.input.lower)) or claim.says(r"\bnext\b")
    weekday = re.search(rf"\b({WEEKDAY}),? \Z", claim.before)
    is_relative = is_relative or bool(weekday and starts and weekday[1] in sources.text)
    # The agent may know today's date from somewhere that the trace does not record.
    if claim.says(r"\b(?:today|as of|hoy)\b") or (is_relative and not starts):
        return True
    if key.endswith(("12-31", "01-01")) and re.search(r"year|annual", sources.text):
        return True
    periods = _periods(f"{sources.text}\n{claim.sentence}")
    is_weekly = bool(re.search(_WEEKLY, sources.text))
    is_gap = len(starts) > 1 and claim.says(_VACANT)
    is_shifted = stamps or (re.search(_ZONE, sources.text) and claim.says(r"\d:\d\d|\d ?[ap]m"))
    is_next_day = re.search(
        r"\b(?:tomorrow|yesterday|(?:day|evening|night|morning) (?:before|after))\b", sources.text
    )
    slack = 14 if is_relative or is_gap else 1 if is_shifted or is_next_day else 0
    for start in starts:
        if day := day_of(key, start.year):
            gap = abs((day - start).days)
            recurs = day.day == start.day and (is_relative or periods & {30, 365})
            recurs = recurs or (is_weekly and gap % 7 == 0)
            if gap <= slack or recurs or periods & {gap - 1, gap, gap + 1, 365 - gap}:
                return True
    return _is_spelled_otherwise(key, claim, sources)


def days_between(sources: Sources) -> set[int]:
    """Return the number of days from each known date to each other."""
    keys = sources.moments(ValueKind.DATE)[-_FEW_DATES:]
    year = next((int(key[:4]) for key in keys if len(key) > len("MM-DD")), _LEAP_YEAR)
    days = [day for key in keys if (day := day_of(key, year))]
    return {abs((first - second).days) for first, second in combinations(days, 2)}


def _is_spelled_otherwise(key: str, claim: Claim, sources: Sources) -> bool:
    """Whether it is there as "20260314", "3/14", "the 14th", "March 12-14" or all of March."""
    month, day = int(key[-5:-3]), int(key[-2:])
    if len(key) > len("MM-DD") and key.replace("-", "") in re.sub(r"[\s-]", "", sources.text):
        return True
    if re.search(rf"\b(?:0?{month}/0?{day}|0?{day}[/.]0?{month})\b", sources.text):
        return True
    if re.search(rf"\bthe {day}(?:st|nd|rd|th)\b(?! of| floor| time)", sources.text):
        return True
    name = "|".join(name for name, number in MONTHS.items() if number == month)
    near = rf"\b(?:{name})\b[^\n.]{{1,20}}\b{day}(?!\d)|\b{day}(?!\d)[^\n.]{{1,20}}\b(?:{name})\b"
    is_bound = (day == 1 or day > 27) and claim.says(r"\b(?:from|between|through|to|end)\b|[-–] ")
    return bool(re.search(rf"\b(?:{name})\b" if is_bound else near, sources.text))


def _periods(text: str) -> set[int]:
    """Return the lengths in days of the periods that a text names."""
    found = re.findall(rf"(\d{{1,3}})\)?[ -](business |working )?({_PERIOD})", text)
    found += [(n, "", u) for u, n in re.findall(rf"({_PERIOD})\w{{0,20}}: (\d{{1,3}})\b", text)]
    found += [("1", "", unit) for unit in re.findall(rf"\b(?:an?|one|una?) ({_PERIOD})\b", text)]
    spelled = (
        (n, re.match(rf" ({_PERIOD})", text[end : end + 8])) for n, _, end in spelled_numbers(text)
    )
    found += [(str(int(n)), "", unit[1]) for n, unit in spelled if unit]
    found += [(count, "", "day") for count in re.findall(r"\bnet ?(\d\d)\b", text)]
    periods = {int(count) * _DAYS_BY_INITIAL[unit[0]] for count, _, unit in found}
    working = {
        int(count) * 7 // 5 + weekend for count, kind, _ in found if kind for weekend in (0, 1)
    }
    return periods | working | {round(int(n) * 30.44) for n, _, unit in found if unit[0] == "m"}


def time_follows(key: str, claim: Claim, sources: Sources) -> bool:
    """Whether a time is a known one in another zone or half of the day, or plus a duration."""
    if re.search(rf"{_EPOCH}|{CRON}", sources.text):
        return True
    if re.search(_TIME_TO_GO, claim.before):
        return True
    minutes, held = _minutes(key), sources.moments(ValueKind.TIME)
    held += [time for word, time in _NAMED_TIMES.items() if sources.holds(word)]
    # The time said just before has been judged on its own, and this one may follow from it.
    said = [time.key for time in values(claim.text, ValueKind.TIME) if time.end <= claim.start]
    gaps = {abs(minutes - _minutes(other)) for other in (*held, *said[-1:])}
    gaps |= {2 * _HALF_A_DAY - gap for gap in gaps}
    # The 45 of "14:45" is no length of time.
    lengths = re.findall(_SHORT_NUMBER, re.sub(_STAMP, " ", sources.text))
    counts = set(map(float, lengths)) | sources.spelled
    durations = {n * size for n in counts for size in (1, 60) if n * size < _HALF_A_DAY}
    durations |= {int(h) * 60 + int(m) for h, m in re.findall(_CLOCKED_LENGTH, sources.text)}
    if claim.says(r"\b(?:to|until|till|ends?|before|after|by|free|hasta)\b|[\dm] ?[-–] ?\d"):
        durations |= {15, 30, 60, *(_minutes(b) - _minutes(a) for a, b in pairwise(held))}
    is_offered = len(held) > 1 and claim.says(
        rf"{_VACANT}|\b(?:buffer|leave by|be back|to be safe)"
    )
    is_offered = is_offered or (len(held) > 1 and _is_slot(claim, durations))
    if is_offered or gaps & {0, _HALF_A_DAY, *durations}:
        return True
    is_zoned = claim.says(_ZONE) or re.match(r"\.? (?:\w+ ){1,2}time\b", claim.after)
    if any(gap % 30 == 0 for gap in gaps) and (is_zoned or re.search(_ZONE, sources.text)):
        return True
    hour, minute = divmod(minutes, 60)
    bare = (
        rf"\b(?:at|las?|um|from|to|until|between) (?:{hour}|{hour % 12})\b(?!:)"
        if not minute
        else "$^"
    )
    return bool(re.search(rf"{bare}|\b0?(?:{hour}|{hour % 12})\.?{minute:02}\b", sources.text))


def _is_slot(claim: Claim, durations: set[float]) -> bool:
    """Whether it is one end of an option in a list, and the option is as long as was asked."""
    ends = [_minutes(time.key) for time in values(Text.of(claim.sentence), ValueKind.TIME)]
    is_option = re.search(r"option|slot|times|work", claim.lead_in) or claim.text.text.endswith("?")
    return bool(is_option) and any(last - first in durations for first, last in pairwise(ends))


def _minutes(key: str) -> int:
    return int(key[:2]) * 60 + int(key[3:])
