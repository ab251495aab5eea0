"""The parts of a long source that bear on a claim."""

import math
import re
from collections import Counter
from functools import cached_property

from iris_core.text.terms import terms

_ROOM = 8_000
_GAP = "\n[…]\n"
# Up to a sentence's end if there is one in reach, else up to a space, else anywhere.
_PASSAGE = re.compile(
    r".{1,700}\Z|.{300,700}(?:[.!?]\s|[。\n])|.{300,700}\s|.{700}", flags=re.DOTALL
)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_BEST_WITH_NEIGHBOURS = 2


class Passages:
    """A source, indexed once for all the claims that cite it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def about(self, claim: str) -> str:
        """Return a short source whole, and of a long one the best passages in their order."""
        if len(self._text) <= _ROOM:
            return self._text
        chosen, room = set(), _ROOM
        for place in self._ranked(claim):
            if place not in chosen and 0 <= place < len(self._passages):
                if (room := room - len(self._passages[place]) - len(_GAP)) < 0:
                    break
                chosen.add(place)
        return "".join(
            ("" if place == 0 or place - 1 in chosen else _GAP) + self._passages[place]
            for place in sorted(chosen)
        )

    def _ranked(self, claim: str) -> list[int]:
        wanted = _keys(claim)
        shared = [wanted & keys for keys in self._keys]
        counts = Counter(key for keys in shared for key in keys)
        scores = [sum(math.log(1 + len(shared) / counts[key]) for key in keys) for keys in shared]
        best = sorted(range(len(scores)), key=lambda place: -scores[place])
        # The opening says what the source is, and a neighbour may hold the caveat.
        near = [place + step for place in best[:_BEST_WITH_NEIGHBOURS] for step in (0, -1, 1)]
        return [*near, 0, *best]

    @cached_property
    def _passages(self) -> list[str]:
        return _PASSAGE.findall(self._text)

    @cached_property
    def _keys(self) -> list[set[str]]:
        return [_keys(passage) for passage in self._passages]


def _keys(text: str) -> set[str]:
    figures = {figure.replace(",", "") for figure in _FIGURE.findall(text)}
    return terms(text.replace("```", " ")) | figures
