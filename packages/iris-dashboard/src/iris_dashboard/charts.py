"""The geometry of the charts. Positions are percentages, so a chart fills any width."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from iris_server.store.periods import DAY, Axis, Period

_LABELS = 4


class Series(NamedTuple):
    """`tone` is the class that colours it. A value of None is a gap."""

    name: str
    tone: str
    values: Sequence[float | None]


class Piece(NamedTuple):
    """One series in one column, from `top` down."""

    name: str
    tone: str
    label: str
    top: float
    height: float


class Column(NamedTuple):
    """One slot of the time axis."""

    period: Period
    left: float
    pieces: list[Piece]
    is_labelled: bool


@dataclass(frozen=True)
class Chart:
    """`ticks` label the top, middle and bottom. If `is_by_day`, the columns are days in UTC."""

    series: Sequence[Series]
    columns: list[Column]
    ticks: list[str]
    is_by_day: bool
    is_within_days: bool

    @property
    def width(self) -> float:
        """The width of a column."""
        return 100 / len(self.columns)


def stacked(
    axis: Axis, series: Sequence[Series], write: Callable[[float], str], top: float | None = None
) -> Chart:
    """Stack series over time, the first at the bottom. `write` spells a value."""
    slots = list(zip(*(one.values for one in series), strict=True)) or [()] * axis.slots
    top = top or _round_up(max(sum(filter(None, values)) for values in slots))
    is_within_days = axis.step * axis.slots <= 2 * DAY
    unit = 1 if is_within_days else max(1, DAY // axis.step)
    every = math.ceil(len(slots) / _LABELS / unit) * unit
    columns = []
    for slot, values in enumerate(slots):
        pieces, reached = [], 0.0
        for one, value in zip(series, values, strict=True):
            if value is not None and (value > 0 or len(series) == 1):
                reached += (height := value / top * 100)
                pieces.append(Piece(one.name, one.tone, write(value), 100 - reached, height))
        is_labelled = slot % every == 0 and slot + every / 2 < len(slots)
        columns.append(Column(axis.period(slot), slot / len(slots) * 100, pieces, is_labelled))
    ticks = [write(top), write(top / 2), write(0)]
    return Chart(series, columns, ticks, axis.grain == DAY, is_within_days)


def _round_up(highest: float) -> float:
    """Return a round figure whose half is round too, and whole if the figure is."""
    if highest <= 0 or highest == 1:
        return 2
    unit: float = 10.0 ** math.floor(math.log10(highest))
    factors = (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if unit != 1 else (2, 4, 6, 8, 10)
    return next((unit * factor for factor in factors if unit * factor >= highest), unit * 10)
