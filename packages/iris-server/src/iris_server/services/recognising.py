"""Recognise arriving traces that must not be stored: deleted ones, and copies of stored ones."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from iris_core.model.trace import ExportedTrace, Trace
from iris_core.readers.logged_turn import LoggedTurn

from ..store.packing import identity_of
from ..store.records import Judged

if TYPE_CHECKING:
    from ..store.transaction import Transaction


def deleted_among(db: Transaction, arriving: Mapping[str, Trace]) -> set[str]:
    """Return the identities of the traces that were deleted, under this id or an earlier one."""
    aliases = {identity: [identity, *_other_identities(t)] for identity, t in arriving.items()}
    deleted = db.traces.deleted([alias for own in aliases.values() for alias in own])
    return {identity for identity, own in aliases.items() if deleted.intersection(own)}


def originals_of(db: Transaction, arriving: Mapping[str, Trace]) -> dict[str, Judged]:
    """Return, by identity, the stored traces that masked records were exported from."""
    ids = {
        identity: trace.exported_id
        for identity, trace in arriving.items()
        # An export by 0.1.0 does not say that it is masked.
        if isinstance(trace, ExportedTrace) and "****" in trace.model_dump_json()
    }
    stored = {found.trace.trace_id: found for found in db.traces.get_all(list(ids.values()))}
    return {identity: stored[i] for identity, i in ids.items() if i in stored}


def _other_identities(trace: Trace) -> list[str]:
    if isinstance(trace, ExportedTrace):
        return [identity_of(None, trace.exported_id)]
    earlier = trace.earlier_ids if isinstance(trace, LoggedTurn) else ()
    return [identity_of(trace.source, external_id) for external_id in earlier]
