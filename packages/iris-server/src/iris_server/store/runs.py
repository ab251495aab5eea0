"""Runs, and the results of their cases."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Select, case, delete, exists, func, select

from .columns import chunks, unindexed
from .inserts import Insert
from .packing import Row
from .records import CaseTally, Run, RunResult
from .tables import evaluations, run_totals, runs, traces
from .totals import Totals

_RESULTS = select(*(evaluations.c[name] for name in RunResult.model_fields))
_IS_NEWEST = evaluations.c.standing == "newest"
_WIDENING = Insert(
    runs,
    """ON CONFLICT (run_id) DO UPDATE SET
    started_at = CASE WHEN excluded.started_at < runs.started_at
        THEN excluded.started_at ELSE runs.started_at END,
    last_activity_at = CASE WHEN excluded.last_activity_at > runs.last_activity_at
        THEN excluded.last_activity_at ELSE runs.last_activity_at END""",
)
_UNNAMED = {"label": None, "reevaluation_of": None}
_LISTS = {
    "agent_names": "agent_name",
    "engine_versions": "engine_version",
    "ruleset_hashes": "ruleset_hash",
    "config_hashes": "config_hash",
}


class Runs:
    """The runs, as one transaction sees them. A run exists for as long as anything is in it."""

    def __init__(self, connection: Connection, totals: Totals) -> None:
        self._connection = connection
        self._totals = totals
        self._grown: dict[str, Row] = {}
        self._shrunk: set[str] = set()

    def get(self, run_id: str) -> Run | None:
        """Return one run."""
        return next(iter(self._load(select(runs).where(runs.c.run_id == run_id))), None)

    def latest(self, limit: int) -> list[Run]:
        """Return the runs that were last active."""
        return self._load(select(runs).order_by(runs.c.last_activity_at.desc()).limit(limit))

    def results(self, run_id: str) -> list[RunResult]:
        """Return the newest evaluation of each trace in a run, in the order of their making."""
        return self._results(_RESULTS.where(evaluations.c.run_id == run_id, _IS_NEWEST))

    def case_results(self, case_key: str, run_id: str | None) -> list[RunResult]:
        """Return the attempts at a case in one run or, with None, each trace's current one."""
        query = _RESULTS.where(traces.c.case_key == case_key)
        if run_id is None:
            return self._results(query.where(traces.c.evaluation_id == evaluations.c.evaluation_id))
        in_run = unindexed(self._connection, evaluations.c.run_id) == run_id
        of_trace = traces.c.trace_id == evaluations.c.trace_id
        return self._results(query.where(of_trace, in_run, _IS_NEWEST))

    def case_tallies(self, case_key: str | None, run_id: str | None) -> list[CaseTally]:
        """Count the same attempts for one case or, with None, for all."""
        source = (traces if run_id is None else evaluations).c
        passed = func.count(case((source.verdict == "pass", 1)))
        query = (
            select(source.case_key, source.run_id, func.count(), passed)
            .where(source.case_key.is_not(None), source.verdict.is_not(None))
            .group_by(source.case_key, source.run_id)
        )
        if run_id is not None:
            query = query.where(source.run_id == run_id, _IS_NEWEST)
        if case_key is not None:
            query = query.where(source.case_key == case_key)
        return [CaseTally(*row) for row in self._connection.execute(query)]

    def describe(self, run_id: str, *, label: str | None, reevaluation_of: str | None) -> None:
        """Name a run that exists. None leaves a field as it is."""
        self.flush()
        given = {"label": label, "reevaluation_of": reevaluation_of}
        if described := {key: value for key, value in given.items() if value is not None}:
            self._connection.execute(runs.update().where(runs.c.run_id == run_id), described)

    def count(self, row: Row, moment: datetime, sign: int, **amounts: int) -> None:
        """Count a trace's or an evaluation's row into its run, if it has one, or out of it."""
        if (run_id := row["run_id"]) is None:
            return
        self._totals.add("run_totals", row, None, sign, members=1, **amounts)
        if sign < 0:
            self._shrunk.add(run_id)
            return
        times = {"run_id": run_id, "started_at": moment, "last_activity_at": moment}
        run = self._grown.setdefault(run_id, times)
        run["started_at"] = min(run["started_at"], moment)
        run["last_activity_at"] = max(run["last_activity_at"], moment)

    def flush(self) -> None:
        """Write what was counted, the other totals included."""
        grown = [self._grown[key] | _UNNAMED for key in sorted(self._grown)]
        self._totals.flush((_WIDENING, grown))
        for run_ids in chunks(list(self._shrunk)):
            is_empty = ~exists().where(run_totals.c.run_id == runs.c.run_id)
            self._connection.execute(delete(runs).where(runs.c.run_id.in_(run_ids), is_empty))
        self._grown, self._shrunk = {}, set()

    def _results(self, query: Select[Any]) -> list[RunResult]:
        rows = self._connection.execute(query.order_by(evaluations.c.seq))
        return [RunResult.model_validate(row._asdict()) for row in rows]

    def _load(self, query: Select[Any]) -> list[Run]:
        found = [row._asdict() for row in self._connection.execute(query)]
        parts = defaultdict(list)
        of_runs = run_totals.c.run_id.in_([row["run_id"] for row in found])
        for part in self._connection.execute(select(run_totals).where(of_runs)):
            parts[part.run_id].append(part._asdict())
        return [_run(row, parts[row["run_id"]]) for row in found]


def _run(row: Row, parts: Sequence[Row]) -> Run:
    sums = {m: round(sum(part[m] for part in parts)) for m in run_totals.info["measures"]}
    # A re-evaluation has no traces of its own.
    sums["traces"] = max(sums["traces"], sums["evaluated"])
    lists = {name: sorted({p[key] for p in parts if p[key]}) for name, key in _LISTS.items()}
    return Run.model_validate(row | sums | lists)
