"""Find the stored trace that a message log's turn has grown out of."""

from collections.abc import Sequence

from iris_core.model.trace import Trace
from iris_core.readers.logged_turn import LoggedTurn

from ..store.packing import identity_of
from .iris import Iris


def under_stored_ids(iris: Iris, traces: Sequence[Trace]) -> Sequence[Trace]:
    """Give each turn that was stored before it was finished the id that it had then."""
    identities = {
        external_id: identity_of(trace.source or "", external_id)
        for trace in traces
        if isinstance(trace, LoggedTurn) and trace.external_id
        for external_id in (trace.external_id, *trace.earlier_ids)
    }
    if not identities:
        return traces
    with iris.store.reading() as db:
        known = db.traces.by_identity(list(identities.values()))
    holders: dict[str | None, Trace] = {
        judged.trace.external_id: judged.trace for judged in known.values()
    }
    return [_placed(trace, holders) for trace in traces]


def _placed(trace: Trace, holders: dict[str | None, Trace]) -> Trace:
    if not isinstance(trace, LoggedTurn) or trace.external_id in holders:
        return trace
    for external_id in reversed(trace.earlier_ids):
        # Another run of the same prompt may have finished under that id.
        holder = holders.get(external_id)
        if holder and _leads_to(trace, holder) and not _leads_to(holder, trace):
            return holder
        if holder and _leads_to(holder, trace):
            holders[external_id] = trace.model_copy(update={"external_id": external_id})
            return holders[external_id]
    return trace


def _leads_to(part: Trace, whole: Trace) -> bool:
    calls, all_calls = part.tool_calls or [], whole.tool_calls or []
    agree = len(calls) <= len(all_calls) and all(
        (call.tool_name, call.input, call.call_id) == (same.tool_name, same.input, same.call_id)
        and call.output in (None, same.output)
        for call, same in zip(calls, all_calls, strict=False)
    )
    is_same = part.output == whole.output and len(calls) == len(all_calls)
    return agree and (part.output is None or is_same)
