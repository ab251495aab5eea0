"""Judge a run's traces by today's rules, into a run of its own."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field, TypeAdapter, ValidationError

from iris_core.errors import IrisError
from iris_core.model.evaluation import Evaluation
from iris_core.model.fields import Name
from iris_core.version import VERSION

from ..store.packing import pack_evaluation
from ..store.records import Judged, StoredEvaluation
from .comparing import compare_runs
from .comparison import Comparison
from .errors import UnknownTraceError
from .evaluating import is_up_to_date, verdict_on
from .history import Histories
from .iris import Iris
from .redaction import REDACTED, was_redacted
from .results import Result

if TYPE_CHECKING:
    from ..store.transaction import Transaction

_TRACES_A_COMMIT = 50
_LONGEST_STEM = 480


class Unjudged(Result):
    """A trace that could not be judged again."""

    trace_id: str
    reason: str


class Reevaluation(Result):
    """What `evaluate_runs` did. `passed` counts the traces that pass under today's rules."""

    source_run: str
    run: str
    ruleset_hash: str
    traces: int
    evaluated: int = 0
    already_current: int = 0
    failed: list[Unjudged] = Field(default_factory=list)
    passed: int = 0
    summary: str = ""


def evaluate_runs(
    iris: Iris, run: str, *, into: str | None = None, label: str | None = None
) -> Reevaluation:
    """Judge the traces that today's rules have not judged. The source run is left as it is."""
    with iris.holding_rules():
        ruleset_hash = iris.evaluator.ruleset.ruleset_hash
        into = into or f"{run[:_LONGEST_STEM]}+reeval-{ruleset_hash[:12]}"
        trace_ids, done = _work(iris, run, into)
        report = Reevaluation(
            source_run=run, run=into, ruleset_hash=ruleset_hash, traces=len(trace_ids)
        )
        for start in range(0, len(trace_ids), _TRACES_A_COMMIT):
            page = trace_ids[start : start + _TRACES_A_COMMIT]
            _evaluate_page(iris, page, done, report, label)
    report.summary = (
        f"Judged {report.evaluated:,} of {report.traces:,} traces again; "
        f"{report.already_current:,} were current and {len(report.failed):,} could not be judged. "
        f"{report.passed:,} pass under today's rules."
    )
    return report


def compare_rejudged(iris: Iris, before: str, after: str, *, force: bool = False) -> Comparison:
    """Compare two runs under today's rules. One that others judged is first judged again."""
    ruleset = iris.evaluator.ruleset
    current = ([ruleset.ruleset_hash], [ruleset.config_hash], [VERSION])

    def under_todays_rules(name: str) -> str:
        with iris.store.reading() as db:
            run = db.runs.get(name)
        if run is None or (run.ruleset_hashes, run.config_hashes, run.engine_versions) == current:
            return name
        return evaluate_runs(iris, name).run

    return compare_runs(iris, under_todays_rules(before), under_todays_rules(after), force=force)


def _work(iris: Iris, run: str, into: str) -> tuple[list[str], dict[str, str]]:
    """Return the run's traces, and the ids of their evaluations that `into` holds already."""
    try:
        TypeAdapter(Name).validate_python(into)
    except ValidationError:
        raise IrisError("into: should have at most 512 characters.") from None
    with iris.store.reading() as db:
        trace_ids = db.traces.ids_in_run(run) or [r.trace_id for r in db.runs.results(run)]
        if not trace_ids:
            raise UnknownTraceError("run: no stored trace belongs to this run.")
        if (target := db.runs.get(into)) and target.reevaluation_of != run:
            raise IrisError("into: this run holds other results. Choose a new name.")
        return trace_ids, {r.trace_id: r.evaluation_id for r in db.runs.results(into)}


def _evaluate_page(
    iris: Iris,
    trace_ids: Sequence[str],
    done: dict[str, str],
    report: Reevaluation,
    label: str | None,
) -> None:
    with iris.store.reading() as db:
        page = db.traces.get_all(trace_ids)
        earlier = {i: db.evaluations.get(done[i]) for i in trace_ids if i in done}
    histories = Histories(iris.store.reading)
    packed = {}
    for known in page:
        trace = known.trace
        kept = (stored := earlier.get(trace.trace_id)) and stored.evaluation
        if kept and kept.trace_revision == trace.revision and is_up_to_date(iris, kept):
            report.already_current += 1
            report.passed += kept.passed
        elif evaluation := _evaluation(iris, known, histories, report):
            evaluation.run_id = report.run
            report.passed += evaluation.passed
            packed[trace.trace_id] = pack_evaluation(StoredEvaluation(evaluation=evaluation), trace)

    def add(db: Transaction) -> None:
        remaining = db.traces.existing(list(packed))  # one may have been deleted meanwhile
        db.evaluations.supersede_in_run(report.run, remaining)
        db.evaluations.add([packed[trace_id] for trace_id in remaining])
        db.runs.describe(report.run, label=label, reevaluation_of=report.source_run)

    iris.store.write(add)


def _evaluation(
    iris: Iris, known: Judged, histories: Histories, report: Reevaluation
) -> Evaluation | None:
    if known.evaluation and is_up_to_date(iris, known.evaluation):
        report.already_current += 1
        # It is copied, so that the new run is whole and can be compared.
        return known.evaluation.model_copy(update={"id": str(uuid.uuid4())})
    if was_redacted(known):
        report.failed.append(Unjudged(trace_id=known.trace.trace_id, reason=REDACTED))
        return None
    report.evaluated += 1
    return verdict_on(iris, known.trace, histories.before(known.trace))
