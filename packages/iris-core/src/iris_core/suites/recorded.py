"""Apply a suite to runs that were recorded elsewhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..model.trace import Trace
from ..readers.records import Record
from .cases import Script

_Place = tuple[Script, int]


class Recorded:
    """Finds each trace's case, by `case_key` or else by input, and knows which cases had none."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self._scripts = scripts
        self._seen: set[str] = set()
        self._by_key: dict[str, list[_Place]] = defaultdict(list)
        self._by_input: dict[str, list[_Place]] = defaultdict(list)
        for script in scripts:
            for n, prompt in enumerate(script.prompts):
                self._by_input[_plain(prompt.input)].append((script, n))
                for key in {prompt.case_key, script.key}:
                    self._by_key[key].append((script, n))
        self.unmatched = 0

    def applied(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yield the records, with their cases' expectations."""
        for record in records:
            if record.trace and (place := self._place(record.trace, record.history)):
                prompt = place[0].prompts[place[1]]
                self._seen.add(prompt.case_key)
                record = replace(record, trace=prompt.applied_to(record.trace))
            elif record.trace:
                self.unmatched += 1
            yield record

    def without_a_run(self) -> list[Script]:
        """Return the cases of which some turn was in no record."""
        return [s for s in self._scripts if any(p.case_key not in self._seen for p in s.prompts)]

    def _place(self, trace: Trace, history: Sequence[Trace]) -> _Place | None:
        said = [_plain(turn.input) for turn in (*history, trace)]
        named = self._by_key.get((trace.case_key or "").strip())

        def fit(place: _Place) -> tuple[bool, bool, int, bool]:
            script, n = place
            asked = [_plain(prompt.input) for prompt in script.prompts[: n + 1]]
            is_told = said[-len(asked) :] == asked
            is_new = script.prompts[n].case_key not in self._seen
            return is_told, asked[-1] == said[-1], len(asked) * is_told, is_new

        return max(named or self._by_input.get(said[-1], []), key=fit, default=None)


def _plain(text: str | None) -> str:
    return " ".join((text or "").split())
