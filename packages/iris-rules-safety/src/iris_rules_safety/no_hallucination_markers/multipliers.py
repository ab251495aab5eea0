"""Find how many nights, people or months a conversation is about."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from iris_core import Source, Text, ValueKind, values

from .figures import Figure, figures
from .moments import day_of
from .number_words import spelled_numbers
from .sources import Sources

_IMPLIED = {
    r"\b(?:wife|husband|partner|couple|both|twice|double|hal[fv]\w*|round.trip|weekend|ambos)\b": 2,
    r"\b(?:quarter(?:ly)?|trimestr\w+)\b": 3,
    r"\b(?:week(?:ly)?|semana\w*|semaine|woche)\b": 7,
    r"\b(?:year(?:ly)?|annual\w*|años?|anual\w*|annuel\w*|jahr\w*)\b": 12,
    r"\b(?:prorat\w+|pro rata|rest of)\b": 30,
}
_QUANTITY = r"(?:qty|quantity|units|seats|nights|days|guests|passengers|hours|cantidad)\W*\Z"
_LARGEST_COUNT = 366
_MOST = 10


def multipliers(sources: Sources, stated: Sequence[Figure]) -> list[float]:
    """Return the counts that the user or the agent named or implied, then the records' own."""
    asks = [passage.text for passage in sources.passages if passage.source is Source.USER][-_MOST:]
    calls = [step.arguments for step in sources.subject.steps[-_MOST:]]
    talk = "\n".join(text.lower for text in [*asks, stated[0].text])
    named = [figure for ask in asks for figure in figures(ask)]
    named += [figure for figure in stated if figure.value % 1 == 0 or figure.unit]
    counts = [figure.value for figure in named if not (figure.is_money or figure.is_percent)]
    counts += [number for number, _, _ in islice(spelled_numbers(talk), _MOST)]
    counts += [count for wording, count in _IMPLIED.items() if re.search(wording, talk)]
    counts += [days for text in [*asks, *calls] for days in _stays(text)]
    counts += [f.value for f in sources.figures[-_LARGEST_COUNT:] if re.search(_QUANTITY, f.label)]
    return [count for count in dict.fromkeys(counts) if 1 < count <= _LARGEST_COUNT][:_MOST]


def _stays(text: Text) -> list[int]:
    """Return the nights, and the days, from each date to the next."""
    keys = (date.key[-len("MM-DD") :] for date in values(text, ValueKind.DATE)[:_MOST])
    days = filter(None, (day_of(f"2001-{key}") for key in keys))
    return [(last - first).days + extra for first, last in pairwise(days) for extra in (0, 1)]
