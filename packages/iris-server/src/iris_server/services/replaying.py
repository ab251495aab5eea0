"""Record traces as if each had arrived when it ran."""

from collections.abc import Sequence

from iris_core.model.trace import Trace

from ..store.packing import pack_trace
from .iris import Iris
from .recording import log_traces
from .revisions import content_digest


def replay(iris: Iris, traces: Sequence[Trace], *, source: str) -> None:
    """Judge and store new traces, and date each evaluation by its trace."""
    packed = []
    for logged in log_traces(iris, traces, source=source):
        trace, evaluation = logged.trace, logged.evaluation
        if evaluation and trace.timestamp:
            evaluation.provenance.judged_at = trace.timestamp
        packed.append(pack_trace(trace, content_digest(trace), evaluation))
    with iris.store.writing() as db:
        db.evaluations.remove_of_traces([trace.row["trace_id"] for trace in packed])
        db.traces.put(packed)
