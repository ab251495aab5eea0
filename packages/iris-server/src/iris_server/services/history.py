"""The earlier turns of a session, from the store and from the batch at hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from operator import attrgetter
from typing import TYPE_CHECKING

from iris_core.model.trace import StoredTrace, Trace
from iris_core.subject.subject import HISTORY_TURNS

if TYPE_CHECKING:
    from ..store.transaction import Transaction

Reading = Callable[[], AbstractContextManager["Transaction"]]

AsRead = Mapping[str | None, Sequence[Trace]]
"""For a trace's external id, the turns before it in the file that it came from."""

_TIME = attrgetter("timestamp")


class Histories:
    """Finds what came before a trace. Those in `batch` outrank their stored versions.

    `given` turns, oldest first, take the place of the search. A stored copy stands in for each that
    has one, so that evidence can link to it.
    """

    def __init__(
        self,
        reading: Reading,
        batch: Iterable[StoredTrace] = (),
        given: Sequence[Trace] = (),
        as_read: AsRead | None = None,
    ) -> None:
        self._as_read = as_read or {}
        self._given = given
        self._reading = reading
        self._batch = {trace.trace_id: trace for trace in batch if trace.session_id}
        self._sessions: dict[str | None, list[StoredTrace]] = defaultdict(list)
        self._places: dict[str, int] = {}
        self._last_read: dict[str, StoredTrace] = {}
        for trace in sorted(self._batch.values(), key=_TIME):
            turns = self._sessions[trace.session_id]
            self._places[trace.trace_id] = len(turns)
            turns.append(trace)

    def before(self, trace: StoredTrace) -> Sequence[Trace]:
        """Return the turns that rules see before this one, oldest first."""
        if not trace.session_id:
            return []
        if self._given:
            stored = {turn.external_id: turn for turn in self._stored(trace)}
            return [stored.get(turn.external_id, turn) for turn in self._given]
        place = self._places.get(trace.trace_id, 0)
        in_batch = self._sessions[trace.session_id][max(0, place - HISTORY_TURNS) : place]
        own = sorted([*self._stored(trace), *in_batch], key=_TIME)
        # The turns that a fork repeats are stored once, in its parent's session.
        ids = {turn.external_id for turn in own}
        read = self._as_read.get(trace.external_id, ())
        return [*(turn for turn in read if turn.external_id not in ids), *own][-HISTORY_TURNS:]

    def _stored(self, trace: StoredTrace) -> Iterable[StoredTrace]:
        last_read = self._last_read  # Threads share it.
        with self._reading() as db:
            ids = [i for i in db.traces.turns_before(trace, HISTORY_TURNS) if i not in self._batch]
            unread = db.traces.get_all([i for i in ids if i not in last_read])
        known = last_read | {found.trace.trace_id: found.trace for found in unread}
        self._last_read = last_read = {trace_id: known[trace_id] for trace_id in ids}
        return last_read.values()
