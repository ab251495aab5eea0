"""Judge one record and write its entry: the work of `iris check` that can be shared out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import IrisError
from ..judging.evaluator import Evaluator
from ..judging.masking import mask_text
from ..model.evaluation import RuleResult
from ..readers.records import Record
from .baseline import Baseline, case_key_of, verdict_without
from .checked import Checked, Rejected
from .gate import tripped_by
from .reports.case import Case
from .reports.report import Report, Style


@dataclass(frozen=True)
class Job:
    """All that a worker process needs to judge records as the main one does."""

    config: Path | None
    eval_type: str | None
    report: type[Report]
    verbose: bool
    blocking: Sequence[str]
    """The `--fail-on` values under which a report shows a trace as a failure."""
    baseline: Baseline
    accepts_all: bool


def check_record(record: Record, job: Job, evaluator: Evaluator) -> Checked | Rejected:
    """Judge a record."""
    trace = record.trace
    if trace is None:
        return Rejected(record.file, record.line, mask_text(record.error or "", evaluator.maskers))
    try:
        evaluation = evaluator.evaluate(trace, history=record.history, eval_type=job.eval_type)
    except IrisError as error:
        return Rejected(record.file, record.line, mask_text(str(error), evaluator.maskers))
    accepted = frozenset(r.rule_name for r in evaluation.failures if r.role != "advisory")
    uses_baseline = accepted and (job.baseline or job.accepts_all)
    key = case_key_of(trace, evaluator.maskers) if uses_baseline else ""
    if not job.accepts_all:
        accepted = accepted.intersection(job.baseline.get(key, ()))
    verdict = verdict_without(accepted, evaluation, evaluator.ruleset)
    case = Case(
        trace,
        evaluation,
        verdict,
        evaluator.maskers,
        history=record.history,
        accepted=accepted,
        file=record.file,
        line=record.line,
    )
    style = Style(job.verbose, blocks=tripped_by(verdict, job.blocking) is not None)
    rules = {r.rule_name: column for r in evaluation.rule_results if (column := _column(r, case))}
    return Checked(verdict, rules, job.report.entry(case, style), key)


def _column(result: RuleResult, case: Case) -> str | None:
    if result.skip_class == "error":
        return "crashed"
    if result.rule_name in case.accepted:
        return "accepted"
    if result.fired and result.role != "advisory" and not case.verdict.passed:
        return "failed"
    return "warned" if (result.fired and not result.is_routine) or result.warnings else None
