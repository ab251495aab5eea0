"""Signals for a date, time, weekday or schedule that the sources do not support."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime

from iris_core import Finding, Span, Text, Value, ValueKind, values
from iris_core.text.dates import MONTHS

from ..grounding.statements import Claim
from .signal import MOST_PLACES, Match, Signal, finding, is_asserted, is_hedged
from .sources import Sources

_WEEKDAY_NAMES = (
    "monday lunes lundi montag",
    "tuesday martes mardi dienstag",
    "wednesday miércoles mercredi mittwoch",
    "thursday jueves jeudi donnerstag",
    "friday viernes vendredi freitag",
    "saturday sábado samedi samstag",
    "sunday domingo dimanche sonntag",
)
_WEEKDAYS = {name: n for n, names in enumerate(_WEEKDAY_NAMES) for name in names.split()}
_WEEKDAY = "|".join(_WEEKDAYS)
_RELATIVE = (
    rf"\b(?:today|tomorrow|yesterday|tonight|(?:next|last|this|end of(?: the)?) (?:week|month|year)"
    rf"|ago|weekly|monthly|recurring|hoy|mañana|ayer|{_WEEKDAY})\b"
)
_ZONE = r"\b(?:utc|gmt|[ecmp][sd]?t|ces?t|bst|ist|jst|local|your time|time ?zone)\b|:\d\d(?:z|[+-]\d\d:)"
_EPOCH = r"\b1\d{9}(?=(?:\d{3})?\b)"
_FIELD = r"[\d*][\d*/,-]{0,20}"
_CRON = rf"(?<![\w*/,-])({_FIELD}) ({_FIELD}) ({_FIELD}) (\*) ([\w*/,-]{{1,20}})"
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "night": "day", "weekly": "week"}
_PERIODS |= {"monthly": "month", "hora": "hour", "día": "day"}
_LEAP_YEAR = "2024"
_MINUTES_A_DAY = 24 * 60
_MOST_STARTS = 50


def unsupported_moments(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each date and time that the sources neither hold nor lead to."""
    readings: dict[tuple[int, int], list[Value]] = {}
    for moment in values(text, ValueKind.DATE, ValueKind.TIME)[:MOST_PLACES]:
        readings.setdefault((moment.start, moment.end), []).append(moment)
    known = Text.of(f"={sources.text}") if readings else text
    for place, moments in readings.items():
        kind, claim = moments[0].kind, Claim.at(text, *place)
        # The day alone counts, since a source may leave the year to be understood.
        held = values(known, kind)
        if any(_is_same(moment.key, other.key) for moment in moments for other in held):
            continue
        if claim.is_aside or is_hedged(claim) or not sources.is_given or sources.wants_invention:
            continue
        follows = _date_follows if kind is ValueKind.DATE else _time_follows
        if not any(follows(moment, claim, held[-_MOST_STARTS:], sources) for moment in moments):
            message = f"A {kind} is in no source, and does not follow from one"
            yield finding(f"ungrounded-{kind}", message, claim, _rival(kind, sources))


def _is_same(key: str, other: str) -> bool:
    return key.endswith(other) or other.endswith(key)


def _rival(kind: ValueKind, sources: Sources) -> Span | None:
    """Return the source's own date or time, if it has just one."""
    found = {
        v.key: (p.text, v)
        for p in sources.results or sources.passages
        for v in values(p.text, kind)
    }
    if len(found) != 1:
        return None
    [(text, value)] = found.values()
    return text.span(value.start, value.end, label=f"the source's {kind}")


def _day(key: str, year: str = _LEAP_YEAR) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(key if len(key) > len("MM-DD") else f"{year}-{key}")
    return None


def _date_follows(moment: Value, claim: Claim, held: list[Value], sources: Sources) -> bool:
    """Whether it is a known date plus a known period, a timestamp, or a bound of a known month."""
    month_and_day = moment.key[-5:]
    stamps = re.findall(_EPOCH, sources.text)[:MOST_PLACES]
    starts = [day for other in held if (day := _day(other.key))]
    starts += [datetime.fromtimestamp(int(stamp), UTC).date() for stamp in stamps]
    is_relative = re.search(_RELATIVE, sources.subject.input.lower) or claim.says(
        r"\btoday\b|\bnext\b"
    )
    if (not starts and (is_relative or re.search(_RELATIVE, sources.text))) or claim.says(
        r"\bas of\b"
    ):
        return True
    if (
        not held
        and month_and_day[3:].lstrip("0") in sources.numbers
        and _names_month(moment, sources)
    ):
        return True
    periods = _periods(sources.text + claim.sentence)
    for start in starts:
        day = _day(moment.key, f"{start.year:04}")
        gap = abs((day - start).days) if day else -1
        is_anniversary = day and day.day == start.day and (is_relative or periods & {30, 365})
        is_near = gap <= (14 if is_relative else 1 if stamps else 0)
        if day and (is_near or is_anniversary or periods & {gap - 1, gap, gap + 1, 365 - gap}):
            return True
    is_bound = month_and_day[3:] in ("01", "28", "29", "30", "31")
    return (
        is_bound
        and claim.says(r"\b(?:from|between|through|to)\b")
        and _names_month(moment, sources)
    )


def _names_month(moment: Value, sources: Sources) -> bool:
    month = int(moment.key[-5:-3])
    return any(sources.holds(name) for name, number in MONTHS.items() if number == month)


def _periods(text: str) -> set[int]:
    """Return the lengths in days of the periods that a text names."""
    lengths = {"d": 1, "n": 1, "w": 7, "s": 7, "m": 30, "y": 365, "a": 365}
    unit = r"(?:day|night|week|month|year|día|noche|semana|mes|año)"
    found = re.findall(rf"(\d{{1,3}})\)?[ -](business |working )?({unit})", text)
    found += [(n, "", u) for u, n in re.findall(rf"({unit})\w{{0,20}}\W{{1,3}}(\d{{1,3}})\b", text)]
    found += [("1", "", u) for u in re.findall(rf"\b(?:an?|one|una?) ({unit})", text)]
    found += [(n, "", "d") for n in re.findall(r"\bnet ?(\d\d)\b", text)]
    periods = {int(count) * lengths[name[0]] for count, _, name in found}
    working = {int(count) * 7 // 5 + slack for count, kind, _ in found if kind for slack in (0, 1)}
    months = {round(int(count) * 30.44) for count, _, name in found if name[0] == "m"}
    return periods | working | months | ({30} if months else set())


def _time_follows(moment: Value, claim: Claim, held: list[Value], sources: Sources) -> bool:
    """Whether it is a known time in another zone or half of the day, or plus a known duration."""
    minutes = _minutes(moment)
    if re.search(f"{_EPOCH}|{_CRON}|\\bnoon|midnight", sources.text):
        return True
    has_zone = claim.says(_ZONE) or re.search(_ZONE, sources.text)
    counts = {float(n) for n in sources.numbers if len(n) < 5} | sources.spelled
    durations = {0, 12 * 60, *(n * size for n in counts for size in (1, 60) if n * size < 720)}
    if claim.says(r"\b(?:to|until|till|ends?|before|after|hasta)\b|\d ?[-–] ?\d"):
        durations |= {15, 30, 60}
    gaps = {abs(minutes - _minutes(other)) for other in held}
    gaps |= {_MINUTES_A_DAY - gap for gap in gaps}
    is_bare_hour = minutes % 60 == 0 and {minutes // 60, minutes // 60 % 12} & counts and not held
    return bool(gaps & durations or is_bare_hour or (has_zone and any(g % 30 == 0 for g in gaps)))


def _minutes(time: Value) -> int:
    return int(time.key[:2]) * 60 + int(time.key[3:])


def _weekday(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if not sources.passages or not is_asserted(claim):
        return None
    beside = [moment for moment in values(claim.text, ValueKind.DATE) if _adjoins(moment, claim)]
    days = [_day(moment.key) for moment in beside if len(moment.key) > len("MM-DD")]
    for moment in beside if not days else ():
        dates = (v for passage in sources.passages for v in values(passage.text, ValueKind.DATE))
        days += [_day(v.key) for v in dates if v.key.endswith(f"-{moment.key}")]
    weekdays = {day.weekday() for day in days if day}
    if not weekdays or _WEEKDAYS[match[0].lower()] in weekdays:
        return None
    if any(values(Text.of(p.sentence), ValueKind.DATE) for p in sources.places(match[0].lower())):
        return None  # the mistake is the source's
    message = f"The date falls on a {_WEEKDAY_NAMES[min(weekdays)].split()[0].title()}"
    return finding("weekday-contradiction", f"{message}, not on the weekday given", claim)


def _adjoins(moment: Value, weekday: Claim) -> bool:
    text = weekday.text.lower
    before = re.compile(r",? \(?(?:the )?").fullmatch(text, weekday.end, moment.start)
    after = re.compile(r" \(|,? (?:which )?(?:is|was|falls on|es) (?:an? |un )?")
    return bool(before or after.fullmatch(text, moment.end, weekday.start))


def _cron(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    schedules = list(sources.search(_CRON)) if " * " in sources.text else []
    if not schedules or not is_asserted(claim):
        return None
    written = {found[0] for found in re.finditer(_CRON, claim.text.lower)}
    period = _PERIODS.get(word := match["period"].lower(), word)
    if not written <= {found[0] for _, found in schedules} or claim.says(r"\bto run\b"):
        return None
    if any(period in _cron_periods(*found.groups()) for _, found in schedules):
        return None
    message = "A schedule is described with another frequency than its cron expression has"
    return finding("cron-contradiction", message, claim, schedules[0][0].span("the schedule"))


def _cron_periods(minute: str, hour: str, day: str, month: str, weekday: str) -> set[str]:
    """Return the periods that can fairly describe a schedule."""
    repeats = {"minute"} if minute.startswith("*") else set()
    repeats |= set() if hour.isdigit() or hour.startswith("*/") else {"hour"}
    if day != "*" or weekday != "*":
        return repeats | (
            {"month"} if day != "*" else {"week"} if weekday.isalnum() else {"week", "day"}
        )
    return repeats if hour == "*" else repeats | {"day"}


SIGNALS = [
    Signal(rf"\b(?:{_WEEKDAY})\b", _weekday),
    Signal(
        r"\b(?:(?:every|each|once (?:an?|per)|cada) (?P<period>minute|hour|day|night|week|month|hora"
        r"|día)|(?P<period>hourly|daily|nightly|weekly|monthly))\b",
        _cron,
    ),
]
