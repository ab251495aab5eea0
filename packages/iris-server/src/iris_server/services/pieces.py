"""Traces whose spans come in many requests. Merging each request would take quadratic time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pydantic import TypeAdapter

from iris_core.model.trace import Trace, TraceSpan

from ..store.records import Arrival
from .iris import Iris
from .recording import Logged
from .redaction import may_need_masks

if TYPE_CHECKING:
    from ..store.transaction import Transaction

_SMALL = 8
"""A trace of fewer spans takes each request at once."""
_GROWTH = 3
"""A larger one does so when this many times its spans wait, so that the work stays linear."""
_SPANS = TypeAdapter(list[TraceSpan])


class Held(NamedTuple):
    """Spans that wait. `total` also counts those that came before."""

    trace_id: str
    spans: int
    total: int
    body: str


def is_whole(trace: Trace) -> bool:
    """Whether the root has come, or one span that holds all others and whose parent is remote."""
    spans = trace.spans or []
    ids = {span.span_id for span in spans}
    tops = [span for span in spans if span.parent_span_id not in ids]
    holds_all = len(tops) == 1 < len(spans) and tops[0].kind not in ("LLM", "TOOL")
    return holds_all or _has_root(tops)


class Pieces:
    """Decides which of a request's spans wait, and which take the waiting ones with them."""

    def __init__(self, iris: Iris) -> None:
        self._iris = iris
        self.held: dict[str, Held] = {}
        self._taken: dict[str | None, list[str]] = {}

    def plan(self, db: Transaction, spans: dict[str, list[TraceSpan]]) -> None:
        """Move spans that can wait from `spans` to `held`, and add those that have waited."""
        for external_id, arrival in db.arriving.arrivals(list(spans)).items():
            own = spans[external_id]
            body, total = _json(own), arrival.stored + arrival.waiting + len(own)
            can_wait = not _has_root(own) and self._can_wait(arrival, total, len(body))
            if can_wait and not may_need_masks(self._iris, external_id, own):
                self.held[external_id] = Held(arrival.trace_id, len(own), total, body)
                del spans[external_id]
            else:
                spans[external_id] = [*self.take(db, external_id), *own]

    def take(self, db: Transaction, external_id: str) -> list[TraceSpan]:
        """Return a trace's waiting spans. They are forgotten once `commit` finds them stored."""
        pieces = db.arriving.pieces(external_id)
        self._taken[external_id] = list(pieces)
        return [span for spans in pieces.values() for span in spans]

    def commit(self, logged: Sequence[Logged]) -> None:
        """Keep the held spans, and note the traces that may grow. Merging again does no harm."""
        merged = [i for one in logged for i in self._taken.get(one.trace.external_id, ())]
        growing = [(one.trace, len(_json(one.trace.spans))) for one in logged if _may_grow(one)]

        def write(db: Transaction) -> None:
            db.arriving.remove(merged)
            for trace, size in growing:
                spans = len(trace.spans or ())
                db.arriving.expect_more(trace.external_id or "", trace.trace_id, spans, size)
            for external_id, held in self.held.items():
                db.arriving.hold(external_id, held.trace_id, held.spans, held.body)

        if merged or growing or self.held:
            self._iris.store.write_beside(write)

    def drop_taken(self) -> None:
        """Forget the spans that were taken, whatever became of them."""
        taken = [piece_id for ids in self._taken.values() for piece_id in ids]
        self._iris.store.write_beside(lambda db: db.arriving.remove(taken))

    def _can_wait(self, arrival: Arrival, total: int, size: int) -> bool:
        """Near a limit nothing waits, so that the reply can refuse what does not fit."""
        limits = self._iris.settings.limits
        fits = total <= limits.steps and arrival.size + size <= limits.trace_bytes // 2
        return fits and arrival.stored >= _SMALL and total < (1 + _GROWTH) * arrival.stored


def _may_grow(logged: Logged) -> bool:
    if logged.outcome == "deleted":
        return False
    is_large = len(logged.trace.spans or ()) >= _SMALL
    is_unjudged = logged.evaluation is None and not is_whole(logged.trace)
    return is_unjudged or (is_large and logged.outcome == "revised")


def _has_root(spans: Sequence[TraceSpan]) -> bool:
    return any(not span.parent_span_id for span in spans)


def _json(spans: list[TraceSpan] | None) -> str:
    return _SPANS.dump_json(spans or [], exclude_none=True).decode()
