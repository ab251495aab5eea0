"""Judge one record and write its entry: the work of `iris check` that can be shared out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..errors import IrisError
from ..judging.evaluator import Evaluator
from ..judging.fingerprints import Fingerprints
from ..judging.masking import mask_text
from ..model.evaluation import Evaluation, Finding, RuleResult
from ..model.trace import Trace
from ..readers.records import Record
from ..subject.subject import Subject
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


class _Known(NamedTuple):
    """The rules that found only what the baseline lists, and what is new of the others."""

    case_key: str
    accepted: dict[str, set[str]]
    new_findings: dict[str, list[Finding]]


def check_record(record: Record, job: Job, evaluator: Evaluator) -> Checked | Rejected:
    """Judge a record."""
    trace = record.trace
    if trace is None:
        return Rejected(record.file, record.line, mask_text(record.error or "", evaluator.maskers))
    try:
        evaluation = evaluator.evaluate(trace, history=record.history, eval_type=job.eval_type)
    except IrisError as error:
        return Rejected(record.file, record.line, mask_text(str(error), evaluator.maskers))
    known = _known(evaluation, trace, record, job, evaluator)
    accepted = frozenset(known.accepted)
    verdict = verdict_without(accepted, evaluation, evaluator.ruleset)
    case = Case(
        trace,
        evaluation,
        verdict,
        evaluator.maskers,
        history=record.history,
        accepted=accepted,
        new_findings=known.new_findings,
        file=record.file,
        line=record.line,
    )
    style = Style(job.verbose, blocks=tripped_by(verdict, job.blocking) is not None)
    rules = {r.rule_name: column for r in evaluation.rule_results if (column := _column(r, case))}
    return Checked(verdict, rules, job.report.entry(case, style), known.case_key, known.accepted)


def _known(
    evaluation: Evaluation, trace: Trace, record: Record, job: Job, evaluator: Evaluator
) -> _Known:
    deciding = [result for result in evaluation.failures if result.role != "advisory"]
    if not (deciding and (job.baseline or job.accepts_all)):
        return _Known("", {}, {})
    known = _Known(case_key_of(trace, evaluator.maskers), {}, {})
    listed = job.baseline.get(known.case_key, {})
    fingerprints = Fingerprints(
        evaluation.rule_results, Subject(trace, record.history), evaluator.maskers
    )
    for result in deciding:
        found, accepted = fingerprints.of_result(result), listed.get(result.rule_name, ())
        if job.accepts_all or accepted is None or found.issubset(accepted):
            known.accepted[result.rule_name] = found
        elif accepted:
            new = [f for f in result.findings or () if fingerprints.of(result, f) not in accepted]
            known.new_findings[result.rule_name] = new
    return known


def _column(result: RuleResult, case: Case) -> str | None:
    if result.skip_class == "error":
        return "crashed"
    if result.rule_name in case.accepted:
        return "accepted"
    if result.fired and result.role != "advisory" and not case.verdict.passed:
        return "failed"
    return "warned" if (result.fired and not result.is_routine) or result.warnings else None
