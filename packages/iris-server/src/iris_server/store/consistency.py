"""Check that the tables agree with each other, and that every record can be read."""

from sqlalchemy import Connection, func, select

from .bodies import unpack_evaluation, unpack_trace
from .errors import DamagedRecordError
from .tables import evaluation_bodies, evaluations, trace_bodies, trace_totals, traces
from .totals import ALL_TIME


def first_inconsistency(connection: Connection) -> str | None:
    """Return what is wrong, in words that quote no stored text."""
    for rows, bodies in ((traces, trace_bodies), (evaluations, evaluation_bodies)):
        for one, other in ((rows, bodies), (bodies, rows)):
            if connection.scalar(select(one.c.seq).except_(select(other.c.seq))) is not None:
                return f"the tables {rows.name} and {bodies.name} disagree"
    total = select(func.sum(trace_totals.c.traces)).where(trace_totals.c.grain == ALL_TIME)
    if connection.scalar(select(func.count(traces.c.seq))) != (connection.scalar(total) or 0):
        return "its totals disagree with its traces"
    try:
        few = {"yield_per": 50}
        of_traces = select(trace_bodies.c.body, trace_bodies.c.packed)
        for plain, packed in connection.execute(of_traces, execution_options=few):
            unpack_trace(plain, packed)
        for body in connection.scalars(select(evaluation_bodies.c.body), execution_options=few):
            unpack_evaluation(body)
    except DamagedRecordError:
        return "a stored record cannot be read"
    return None
