"""Find the source's figure that a wrong one most likely replaced."""

from enum import Enum, auto
from heapq import nsmallest
from typing import NamedTuple

from iris_core import terms

from .figures import Figure
from .sources import Sources

_MOST_FIGURES = 2000
_CLOSEST = 60
_NEARBY = 45


class Tie(Enum):
    """What makes two figures values of one thing."""

    NOUN = auto()
    LABEL = auto()
    SIZE = auto()


class Rival(NamedTuple):
    """A figure in a source, and what ties it to the agent's."""

    figure: Figure
    tie: Tie


def rival_of(figure: Figure, used: set[float], sources: Sources) -> Rival | None:
    """Return the best match, preferring one whose value the agent has not `used` elsewhere."""
    near, label = terms_near(figure), terms(" ".join(figure.claim.before.split()[-5:]))

    def tied(known: Figure) -> Rival:
        if set(figure.nouns) & set(known.nouns[:1] or terms(known.label)):
            return Rival(known, Tie.NOUN)
        shares_label = label & terms(" ".join(known.label.split()[-3:]))
        return Rival(known, Tie.LABEL if shares_label else Tie.SIZE)

    def fit(rival: Rival) -> tuple[bool, int]:
        shared = (rival.tie is not Tie.SIZE) + len(near & terms_near(rival.figure))
        return rival.figure.value not in used, shared

    alike = (known for known in sources.figures[-_MOST_FIGURES:] if _is_alike(known, figure))
    closest = nsmallest(_CLOSEST, alike, key=lambda known: abs(known.value - figure.value))
    rival = max(map(tied, closest), key=fit, default=None)
    if rival is None or figure.is_money or sources.retells_prose:
        return rival
    is_close = rival.tie is not Tie.SIZE or 0.1 < rival.figure.value / figure.value < 10
    return rival if is_close and rival.figure.value not in used else None


def _is_alike(known: Figure, figure: Figure) -> bool:
    """Whether two different figures could be values of one thing."""
    if known.value == figure.value or known.is_year != figure.is_year:
        return False
    if known.is_percent != figure.is_percent:
        return figure.is_percent and not known.is_money and (known.value < 1 or not known.nouns)
    if known.unit and (figure.is_money or figure.unit):
        return figure.unit is not None and known.unit.dimension == figure.unit.dimension
    return True


def terms_near(figure: Figure) -> set[str]:
    """Return the terms around a figure, within its sentence."""
    return terms(f"{figure.claim.before[-_NEARBY:]} {figure.claim.after[:_NEARBY]}")
