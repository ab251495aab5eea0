"""Fill a database with a month of judged traces, far faster than judging each one."""

import uuid
from datetime import UTC, datetime, timedelta
from random import Random

from iris_core.model.evaluation import Evaluation
from iris_core.model.parse import parse_trace
from iris_core.model.trace import StoredTrace
from iris_server.services.evaluating import verdict_on
from iris_server.services.iris import Iris
from iris_server.store.bodies import evaluation_body, trace_body
from iris_server.store.packing import PackedEvaluation, PackedTrace, pack_trace
from iris_server.store.records import StoredEvaluation

from .traffic import runs

RARE_WORD = "zeppelin"

_RARE_TRACES = 10
_DISTINCT_RUNS = 400
_TRACES_A_COMMIT = 5_000
_TRACES_A_RUN = 500
_TURNS_A_SESSION = 5
_MONTH = timedelta(days=30)

_Original = tuple[StoredTrace, Evaluation, PackedTrace]


def trace_id(number: int) -> str:
    """Return the id of the trace that was stored in this place."""
    return Random(number).randbytes(16).hex()


def fill(iris: Iris, count: int) -> None:
    """Bring the store to `count` traces, in runs and sessions. Ten of them hold the rare word."""
    with iris.store.reading() as db:
        firsts = range(0, count, _TRACES_A_COMMIT)
        missing = [first for first in firsts if not db.traces.existing([trace_id(first)])]
    if not missing:
        return
    now, random = datetime.now(UTC), Random(1)
    originals = [_judged(iris, run, now) for run in runs(_DISTINCT_RUNS)]
    for first in missing:
        copies = []
        for number in range(first, min(first + _TRACES_A_COMMIT, count)):
            copy = _copy(random.choice(originals), number, now - _MONTH * (1 - number / count))
            if number % (count // _RARE_TRACES) == 0:
                copy = copy._replace(words=f"{RARE_WORD} {copy.words}")
            copies.append(copy)
        with iris.store.writing() as db:
            db.traces.put(copies)


def _judged(iris: Iris, run: dict[str, object], now: datetime) -> _Original:
    trace = parse_trace({**run, "framework": "langgraph", "timestamp": now})
    stored = StoredTrace(**vars(trace), trace_id=trace_id(0), created_at=now)
    evaluation = verdict_on(iris, stored, ())
    return stored, evaluation, pack_trace(stored, "", evaluation)


def _copy(judged: _Original, number: int, moment: datetime) -> PackedTrace:
    trace, evaluation, original = judged
    assert original.evaluation
    own_id, evaluation_id = trace_id(number), str(uuid.uuid4())
    shared = {
        "trace_id": own_id,
        "evaluation_id": evaluation_id,
        "run_id": f"run-{number // _TRACES_A_RUN}",
        "case_key": f"case-{number % _TRACES_A_RUN}",
    }
    session = f"session-{number // _TURNS_A_SESSION}"
    verdict = evaluation.model_copy(update={"id": evaluation_id, "trace_id": own_id})
    return original._replace(
        row=original.row
        | shared
        | {"identity": own_id, "timestamp": moment, "session_id": session},
        body=trace_body(trace.model_copy(update={"trace_id": own_id})),
        evaluation=PackedEvaluation(
            original.evaluation.row | shared | {"created_at": moment},
            evaluation_body(StoredEvaluation(evaluation=verdict)),
        ),
    )
