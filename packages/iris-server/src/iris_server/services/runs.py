"""List, read and delete runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from iris_core.judging.masking import mask_text

from ..store.records import Run, RunResult
from .audit import record_change
from .errors import NotFoundError
from .iris import Iris
from .results import Result

if TYPE_CHECKING:
    from ..store.transaction import Transaction

_TRACES_A_COMMIT = 500


class RunList(Result):
    """The runs that were last active."""

    runs: list[Run]
    count: int


class RunDetail(Result):
    """A run, with the newest result of each of its traces."""

    run: Run
    results: list[RunResult]


def list_runs(iris: Iris, limit: int = 50) -> RunList:
    """Return runs, the last active first."""
    with iris.store.reading() as db:
        runs = db.runs.latest(limit)
    return RunList(runs=runs, count=len(runs))


def get_run(iris: Iris, run_id: str) -> RunDetail:
    """Return one run, or raise `NotFoundError`."""
    with iris.store.reading() as db:
        if (run := db.runs.get(run_id)) is None:
            raise NotFoundError("No stored trace belongs to this run.")
        return RunDetail(run=run, results=db.runs.results(run_id))


def traces_of_run(iris: Iris, run_id: str) -> list[str]:
    """Return the ids of a run's own traces. A run that judged another's again has none."""
    with iris.store.reading() as db:
        return db.traces.ids_in_run(run_id)


def delete_run(iris: Iris, run_id: str) -> int:
    """Delete a run with its verdicts, and return how many traces went with it."""
    get_run(iris, run_id)
    trace_ids = traces_of_run(iris, run_id)
    remove_traces(iris, trace_ids)
    iris.store.write(lambda db: db.evaluations.remove_of_run(run_id))
    record_change(
        iris, "run.delete", runId=mask_text(run_id, iris.evaluator.maskers), traces=len(trace_ids)
    )
    return len(trace_ids)


def remove_traces(iris: Iris, trace_ids: Sequence[str]) -> None:
    """Take traces out with their evaluations. Unlike deleted ones, they can be stored again."""

    def remove(some: Sequence[str], db: Transaction) -> None:
        db.evaluations.remove_of_traces(some)
        db.traces.remove(some)

    for start in range(0, len(trace_ids), _TRACES_A_COMMIT):
        iris.store.write(partial(remove, trace_ids[start : start + _TRACES_A_COMMIT]))
    if trace_ids:
        iris.store.scrub()
