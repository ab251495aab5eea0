"""The database's side of `iris test --run` and `--against`."""

from collections.abc import Sequence

from iris_core.errors import IrisError, suggestion
from iris_core.model.parse import parse_trace
from iris_core.model.trace import Trace
from iris_core.plugins.backend import StoredRuns

from ..services.iris import Iris
from ..services.recording import log_traces
from ..services.reevaluating import compare_rejudged
from ..services.runs import list_runs, remove_traces, traces_of_run
from .compare import comparison_lines

_TRACES_A_COMMIT = 200


class ServerRuns(StoredRuns):
    """The runs of one installation."""

    def __init__(self, iris: Iris) -> None:
        self._iris = iris

    def check_new(self, name: str, *, replace: bool) -> None:
        if parse_trace({"agent_name": "agent", "run": name}).run_id is None:
            raise IrisError("--run: the name is empty")
        with self._iris.store.reading() as db:
            run = db.runs.get(name)
        if run and (run.reevaluation_of or not replace):
            raise IrisError(f"The run '{name}' is already stored. Add --replace, or name another.")

    def check_stored(self, name: str) -> None:
        with self._iris.store.reading() as db:
            run = db.runs.get(name)
        if run is None:
            known = [run.run_id for run in list_runs(self._iris, 20).runs]
            raise IrisError(f"--against: no run is called '{name}'. {suggestion(name, known)}")

    def store(self, name: str, traces: Sequence[Trace], *, eval_type: str | None) -> None:
        replaced = traces_of_run(self._iris, name)
        named = [trace.model_copy(update={"run_id": name}) for trace in traces]
        for start in range(0, len(named), _TRACES_A_COMMIT):
            batch = named[start : start + _TRACES_A_COMMIT]
            log_traces(self._iris, batch, source="test", eval_type=eval_type)
        remove_traces(self._iris, replaced)

    def compare(self, before: str, after: str) -> tuple[list[str], bool]:
        comparison = compare_rejudged(self._iris, before, after, force=True)
        return comparison_lines(self._iris, comparison), comparison.worse

    def close(self) -> None:
        self._iris.close()
