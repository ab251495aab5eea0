"""List and read runs."""

from ..store.records import Run, RunResult
from .errors import NotFoundError
from .iris import Iris
from .results import Result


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
