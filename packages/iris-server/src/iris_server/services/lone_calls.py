"""Find the stored turn that a call with no parent span goes on from."""

from __future__ import annotations

from collections import ChainMap
from typing import TYPE_CHECKING

from iris_core.model.trace import TraceSpan
from iris_core.readers.spans.assemble import SOURCE
from iris_core.readers.spans.lone_calls import join, joints_of, may_be_lone

from ..store.packing import identity_of

if TYPE_CHECKING:
    from ..store.transaction import Transaction


class Regrouping:
    """A request's spans by the trace that they now belong to. `commit` makes that last."""

    def __init__(self, spans: dict[str, list[TraceSpan]]) -> None:
        self.spans = spans
        self.lone = [trace_id for trace_id, own in spans.items() if any(map(may_be_lone, own))]
        self._links: ChainMap[str, str] = ChainMap({}, {})
        self._absorbed: dict[str, str] = {}
        """Stored traces that have become part of another: Iris's id, by external id."""

    def plan(self, db: Transaction) -> None:
        """Move each such call's spans, and any that were stored for it, to its turn."""
        for trace_id in sorted(self.lone, key=lambda i: min(s.start_time for s in self.spans[i])):
            if (turn := self._turn(db, trace_id)) != trace_id:  # more of a call that has joined one
                self.spans.setdefault(turn, []).extend(self.spans.pop(trace_id, ()))
            elif joints := joints_of([*self._stored(db, trace_id)[1], *self.spans[trace_id]]):
                self._links.maps[1].update(db.span_links.get(joints.sought))
                members = (self._turn(db, member) for member in join(trace_id, joints, self._links))
                first, *others = dict.fromkeys(members)
                for other in others:
                    self._absorb(db, first, other)

    def turn_of(self, trace_id: str) -> str:
        """Return the external id under which a trace id's spans are stored."""
        while turn := self._links.get(f"part {trace_id}"):
            trace_id = turn
        return trace_id

    def commit(self, db: Transaction, stored: set[str | None]) -> None:
        """Keep the links, and remove what is now part of one of the `stored` traces."""
        parts = {i: own for i, own in self._absorbed.items() if self.turn_of(i) in stored}
        db.evaluations.remove_of_traces(list(parts.values()))
        db.traces.remove(list(parts.values()))
        db.span_links.put(self._links.maps[0])

    @property
    def has_changes(self) -> bool:
        """Whether there is anything to commit."""
        return bool(self._links.maps[0])

    def _turn(self, db: Transaction, trace_id: str) -> str:
        while found := db.span_links.get([f"part {self.turn_of(trace_id)}"]):
            self._links.maps[1].update(found)
        return self.turn_of(trace_id)

    def _absorb(self, db: Transaction, turn: str, part: str) -> None:
        own_id, stored = self._stored(db, part)
        self.spans.setdefault(turn, []).extend([*stored, *self.spans.pop(part, ())])
        self._links[f"part {part}"] = turn
        if own_id:
            self._absorbed[part] = own_id

    def _stored(self, db: Transaction, trace_id: str) -> tuple[str | None, list[TraceSpan]]:
        known = next(iter(db.traces.by_identity([identity_of(SOURCE, trace_id)]).values()), None)
        return (known.trace.trace_id, known.trace.spans or []) if known else (None, [])
