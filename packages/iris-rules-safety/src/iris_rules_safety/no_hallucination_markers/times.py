"""Signals for a date, time, weekday or schedule that the sources do not support."""

import re
from collections.abc import Iterator
from itertools import islice

from iris_core import Finding, Span, Text, Value, ValueKind, terms, values

from ..grounding.statements import Claim
from .judging import MOST_PLACES, Match, Signal, finding, is_asserted, is_hedged
from .moments import CRON, WEEKDAY, WEEKDAY_NAMES, WEEKDAYS, date_follows, day_of, time_follows
from .sources import Sources

_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "night": "day", "weekly": "week"}
_PERIODS |= {"monthly": "month", "hora": "hour", "día": "day"}
_SAMPLE = r"\b(?:such as|like|inputs?|format) [`\"'][^`\"']*\Z"
_FEW_MOMENTS = 3
_MOST_SUSPECTS = 20

Readings = dict[tuple[int, int], list[Value]]
"""What each place may mean: "1/2/2024" is one of two dates."""


def unsupported_moments(text: Text, sources: Sources) -> Iterator[Finding]:
    """Yield a finding for each date and time that the sources neither hold nor lead to."""
    if not sources.is_given and not sources.stated_terms:
        return
    readings: Readings = {}
    for moment in values(text, ValueKind.DATE, ValueKind.TIME)[:MOST_PLACES]:
        readings.setdefault((moment.start, moment.end), []).append(moment)
    unseen = dict(_unseen(readings, sources))
    copied = {moments[0].kind for place, moments in readings.items() if place not in unseen}
    for place, moments in islice(unseen.items(), _MOST_SUSPECTS):
        kind, claim = moments[0].kind, Claim(text, *place)
        # An answer that starts from a moment of the sources and adds others works them out.
        is_retelling = sources.wants_summary or sources.is_confined
        if kind in copied and not is_retelling and not _has_unused(kind, text, sources):
            continue
        is_bound = sources.is_given or _repeats_a_fact(claim, kind, sources)
        if not is_bound or sources.wants_invention or _is_duration(claim):
            continue
        is_sample = claim.is_aside or re.search(_SAMPLE, claim.before)
        if is_sample or is_hedged(claim):
            continue
        follows = date_follows if kind is ValueKind.DATE else time_follows
        if not any(follows(moment.key, claim, sources) for moment in moments):
            message = f"A {kind} is in no source, and does not follow from one"
            yield finding(f"ungrounded-{kind}", message, claim, _rival(kind, sources))


def _has_unused(kind: ValueKind, text: Text, sources: Sources) -> bool:
    """Whether a result has a date or time that the answer left out, and may have miscopied."""
    said = [value.key for value in values(text, kind)]
    given = {value.key for result in sources.results for value in values(result.text, kind)}
    left_out = [key for key in given if not any(key.endswith(own) for own in said)]
    return 0 < len(left_out) <= _FEW_MOMENTS and len(said) <= _FEW_MOMENTS


def _is_duration(claim: Claim) -> bool:
    """Whether "3h10" is a length of time. It is a time of day only after a word such as "à"."""
    is_ambiguous = re.fullmatch(r"\d ?h ?\d\d", claim.written)
    if "h" in claim.written and re.match(r" ?m(?:in\w*)?\b", claim.after):
        return True
    return bool(is_ambiguous) and not re.search(r"\b(?:à|às|at|vers|dès) \W*\Z", claim.before)


def _repeats_a_fact(claim: Claim, kind: ValueKind, sources: Sources) -> bool:
    """Whether the user or the prompt gave a date or time for the same thing."""
    topic = terms(f"{claim.before} {claim.after}")
    return bool(topic and sources.moments(kind) and topic <= sources.stated_terms)


def _unseen(readings: Readings, sources: Sources) -> Iterator[tuple[tuple[int, int], list[Value]]]:
    for place, moments in readings.items():
        if not any(moment.key in sources.text for moment in moments):
            held = sources.moments(moments[0].kind)
            # A source may leave the year to be understood, and so may the agent.
            if not any(k.endswith(m.key) or m.key.endswith(k) for m in moments for k in held):
                yield place, moments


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


def _weekday(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    if not sources.passages or not is_asserted(claim):
        return None
    beside = [moment for moment in values(claim.text, ValueKind.DATE) if _adjoins(moment, claim)]
    days = [day_of(moment.key) for moment in beside if len(moment.key) > len("MM-DD")]
    for moment in beside if not days else ():
        dates = (v for passage in sources.passages for v in values(passage.text, ValueKind.DATE))
        if any(v.key.endswith(f"-{moment.key}") for v in dates):
            # A birthday's date comes round in every year that the sources speak of.
            years = {key[:4] for key in sources.moments(ValueKind.DATE) if len(key) > len("MM-DD")}
            days += [day_of(f"{year}-{moment.key}") for year in years]
    weekdays = {day.weekday() for day in days if day}
    if not weekdays or WEEKDAYS[match[0].lower()] in weekdays:
        return None
    if any(values(Text.of(p.sentence), ValueKind.DATE) for p in sources.places(match[0].lower())):
        return None  # the mistake is the source's
    message = f"The date falls on a {WEEKDAY_NAMES[min(weekdays)].split()[0].title()}"
    return finding("weekday-contradiction", f"{message}, not on the weekday given", claim)


def _adjoins(moment: Value, weekday: Claim) -> bool:
    text = weekday.text.lower
    before = re.compile(r",? \(?(?:the )?").fullmatch(text, weekday.end, moment.start)
    after = re.compile(r" \(|,? (?:which )?(?:is|was|falls on|es) (?:an? |un )?")
    return bool(before or after.fullmatch(text, moment.end, weekday.start))


def _cron(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    schedules = list(sources.search(CRON, in_questions=True)) if " * " in sources.text else []
    if not schedules or not is_asserted(claim):
        return None
    written = {found[0] for found in re.finditer(CRON, claim.text.lower)}
    period = _PERIODS.get(word := match["period"].lower(), word)
    if step := re.search(r"\d+", match[0]):
        period = f"{step[0]} {period}"
    if not written <= {found[0] for _, found in schedules} or claim.says(r"\bto run\b"):
        return None
    if any(period in _cron_periods(*found.groups()) for _, found in schedules):
        return None
    message = "A schedule is described with another frequency than its cron expression has"
    return finding("cron-contradiction", message, claim, schedules[0][0].span("the schedule"))


def _cron_periods(minute: str, hour: str, day: str, month: str, weekday: str) -> set[str]:
    """Return the periods that can fairly describe a schedule."""
    fields = {"minute": minute, "hour": hour, "day": day}
    periods = {f"{field.partition('/')[2]} {unit}" for unit, field in fields.items()}
    periods |= {"minute"} if minute.startswith("*") else set()
    periods |= set() if hour.isdigit() or hour.startswith("*/") else {"hour", "60 minute"}
    if day != "*":
        return periods | {"month"}
    if weekday != "*":
        return periods | ({"week", "7 day"} if weekday.isalnum() else {"week", "day"})
    return periods if hour == "*" else periods | {"day", "24 hour"}


SIGNALS = [
    Signal(rf"\b(?:{WEEKDAY})\b", _weekday),
    Signal(
        r"\b(?:(?:every|each|once (?:an?|per)|cada) (?P<period>minute|hour|day|night|week|month"
        r"|hora|día)|every \d+ (?P<period>minute|hour|day)s"
        r"|(?P<period>hourly|daily|nightly|weekly|monthly))\b",
        _cron,
    ),
]
