"""Stretches of time that fall on the buckets of the totals, so that charts and lists agree."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Self, TypeVar

K = TypeVar("K", bound=Hashable)

HOUR, DAY = 3_600, 86_400
_LONGEST_BY_HOUR = timedelta(days=10)
_FEWEST_SLOTS, _MOST_SLOTS = 24, 32
_HOURS_A_SLOT = (1, 2, 3, 4, 6, 8)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_EARLIEST, _LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Axis:
    """`slots` stretches of `step` seconds from `start`, each of whole buckets of `grain`."""

    start: datetime
    last: datetime
    step: int
    grain: int

    @property
    def slots(self) -> int:
        """How many stretches there are."""
        return (self.last - self.start) // timedelta(seconds=self.step) + 1

    def period(self, slot: int) -> "Period":
        """Return one of the stretches."""
        since, step = self.start + timedelta(seconds=slot * self.step), timedelta(seconds=self.step)
        return Period(since, since + min(step - _TICK, self.last - since))

    def series(
        self, rows: Iterable[dict[str, Any]], key: Callable[[dict[str, Any]], K], measure: str
    ) -> dict[K, list[float]]:
        """Spread rows that name their `slot` over the axis, in one list for each key."""
        slots = self.slots
        found: dict[K, list[float]] = defaultdict(lambda: [0.0] * slots)
        for row in rows:
            if 0 <= row["slot"] < slots:
                found[key(row)][row["slot"]] += row[measure]
        return found


@dataclass(frozen=True)
class Period:
    """From `since` to `until`, both included. None is open."""

    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def around(cls, since: datetime | None, until: datetime | None) -> Self:
        """Widen a stretch to whole hours or, if it is long, to whole days in UTC."""
        is_short = since and (until or datetime.now(UTC)) - since <= _LONGEST_BY_HOUR
        grain = HOUR if is_short else DAY
        return cls(since and _floor(since, grain), until and _ceiling(until, grain))

    def axis(self, first: datetime | None, last: datetime | None) -> Axis:
        """Divide the period for a chart. `first` and `last` are the ends of the data."""
        now = datetime.now(UTC)
        end = self.until or (max(now, self.since) if self.since else last or now)
        lead_in = min(timedelta(hours=_FEWEST_SLOTS - 1), end - _EARLIEST)
        start = self.since or min(first or end, end - lead_in)
        grain = HOUR if end - start < _LONGEST_BY_HOUR + timedelta(hours=2) else DAY
        start, end = _floor(start, grain), _ceiling(end, grain)
        buckets = -((start - end) // timedelta(seconds=grain * _MOST_SLOTS))
        if grain == HOUR:
            buckets = next(hours for hours in _HOURS_A_SLOT if hours >= buckets)
        return Axis(start, end, buckets * grain, grain)


def _floor(moment: datetime, grain: int) -> datetime:
    return moment - (moment - _EPOCH) % timedelta(seconds=grain)


def _ceiling(moment: datetime, grain: int) -> datetime:
    start = _floor(moment, grain)
    return start + min(timedelta(seconds=grain) - _TICK, _LATEST - start)
