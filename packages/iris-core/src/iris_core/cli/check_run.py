"""One run of `iris check`, from its options to its exit code."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TextIO

from ..readers.records import read_records
from .baseline import lacks_fingerprints, read_baseline, write_baseline
from .checked import Rejected
from .checker import Job
from .gate import ExitCode, Gate
from .loading import load_evaluator, warn_of_set_up
from .progress import Progress
from .reports.github import GithubReport
from .reports.junit import JunitReport
from .reports.report import JsonReport, Report, TextReport
from .reports.summary import Summary
from .terminal import complain, counted
from .workers import check_records

_Found = dict[str, dict[str, set[str]]]
_REPORTS: dict[str, type[Report]] = {
    "text": TextReport,
    "json": JsonReport,
    "junit": JunitReport,
    "github": GithubReport,
}


@dataclass(frozen=True)
class Request:
    """The command line."""

    files: Sequence[str]
    report: str
    fail_on: Sequence[str]
    min_pass_rate: Fraction | None
    baseline: Path | None
    update_baseline: bool
    format_name: str | None
    eval_type: str | None
    config: Path | None
    jobs: int | None
    verbose: bool


def run_check(request: Request, out: TextIO) -> ExitCode:
    """Judge the input and write the report to `out`."""
    job = _job(request)
    evaluator = load_evaluator(request.config)
    warn_of_set_up(evaluator)
    if request.eval_type is not None:
        evaluator.ruleset.selected(request.eval_type)  # A slip stops the run, not each record.
    fail_on = request.fail_on or (["any"] if request.min_pass_rate is None else [])
    gate = Gate(fail_on, request.min_pass_rate, broken=bool(evaluator.ruleset.problems))
    summary, report = Summary(gate), job.report(out)
    found: _Found = defaultdict(lambda: defaultdict(set))
    records = read_records(
        request.files,
        readers=evaluator.plugins.readers,
        limits=evaluator.settings.limits,
        format=request.format_name,
    )
    outcomes = check_records(records, job, evaluator, request.jobs)
    shares_terminal = out.isatty()
    with closing(outcomes), Progress("Checked") as progress:
        for outcome in outcomes:
            if isinstance(outcome, Rejected):
                gate.rejected += 1
                progress.clear()
                complain("error", str(outcome))
                report.reject(outcome)
                continue
            if shares_terminal and outcome.entry:
                progress.clear()
            summary.add(outcome)
            report.add(outcome)
            progress.advance()
            for rule, fingerprints in outcome.accepted.items():
                found[outcome.case_key][rule] |= fingerprints
    report.finish(summary)
    if request.baseline and request.update_baseline:
        _update_baseline(request.baseline, found, gate)
    return gate.exit_code


def _job(request: Request) -> Job:
    path, baseline = request.baseline, None
    # A file that is to be replaced is read too, in case it is not a baseline at all.
    if path and not (request.update_baseline and not path.exists()):
        baseline = read_baseline(path)
        if lacks_fingerprints(baseline) and not request.update_baseline:
            complain(
                "warning",
                f"{path} has no fingerprints, so it accepts a listed rule whatever that finds, "
                "a new secret too. Write it again with --update-baseline.",
            )
    return Job(
        config=request.config,
        eval_type=request.eval_type,
        report=_REPORTS[request.report],
        verbose=request.verbose,
        blocking=request.fail_on if request.fail_on and request.min_pass_rate is None else ["any"],
        baseline=baseline or {},
        accepts_all=request.update_baseline,
    )


def _update_baseline(path: Path, found: _Found, gate: Gate) -> None:
    if gate.fault:
        complain("error", f"{path} was not written, because {gate.fault}.")
        return
    write_baseline(path, found)
    findings = counted(sum(len(p) for rules in found.values() for p in rules.values()), "finding")
    complain("note", f"{path} now accepts {findings} in {counted(len(found), 'case')}.")
