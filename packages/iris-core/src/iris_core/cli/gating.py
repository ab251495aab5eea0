"""What `iris check` and `iris test` share: from judged traces to a report and an exit code."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TextIO

from click import UsageError

from .baseline import lacks_fingerprints, read_baseline, write_baseline
from .checked import Checked, Rejected
from .checker import Job
from .gate import ExitCode, Gate
from .loading import load_evaluator, warn_of_set_up
from .progress import Progress
from .reports.github import GithubReport
from .reports.junit import JunitReport
from .reports.report import JsonReport, Report, TextReport
from .reports.summary import Summary
from .terminal import complain, counted

_Found = dict[str, dict[str, set[str]]]
_REPORTS: dict[str, type[Report]] = {
    "text": TextReport,
    "json": JsonReport,
    "junit": JunitReport,
    "github": GithubReport,
}


@dataclass(frozen=True)
class GateRequest:
    """The options that say how to judge, what to print and what fails."""

    report: str
    fail_on: Sequence[str]
    min_pass_rate: Fraction | None
    baseline: Path | None
    update_baseline: bool
    eval_type: str | None
    config: Path | None
    verbose: bool


class Gating:
    """One run's rules, report and gate. `noun` is what the summary counts."""

    def __init__(self, request: GateRequest, out: TextIO, noun: str) -> None:
        self.job = _job(request)
        self.evaluator = load_evaluator(request.config)
        warn_of_set_up(self.evaluator)
        ruleset = self.evaluator.ruleset
        if request.eval_type is not None:
            ruleset.selected(request.eval_type)  # A slip stops the run, not each record.
        fail_on = request.fail_on or (["any"] if request.min_pass_rate is None else [])
        self.gate = Gate(fail_on, request.min_pass_rate, broken=bool(ruleset.problems))
        self.summary = Summary(self.gate, noun)
        self._request = request
        self._report = self.job.report(out)
        self._shares_terminal = out.isatty()
        self._found: _Found = defaultdict(lambda: defaultdict(set))

    def add(self, outcome: Checked | Rejected, progress: Progress) -> None:
        """Count and report the next outcome."""
        if isinstance(outcome, Rejected):
            self.gate.rejected += 1
            progress.clear()
            complain("error", str(outcome))
            self._report.reject(outcome)
            return
        if self._shares_terminal and outcome.entry:
            progress.clear()
        self.summary.add(outcome)
        self._report.add(outcome)
        self.remember(outcome)

    def add_missing(self, case: Rejected) -> None:
        """Count and report a case that has no run."""
        self.gate.missing += 1
        complain("error", str(case))
        self._report.reject(case)

    def remember(self, checked: Checked) -> None:
        """Keep a trace's findings for the baseline."""
        for rule, fingerprints in checked.accepted.items():
            self._found[checked.case_key][rule] |= fingerprints

    def finish(self) -> ExitCode:
        """End the report, and write the baseline if that was asked for."""
        self._report.finish(self.summary)
        if self._request.baseline and self._request.update_baseline:
            _update_baseline(self._request.baseline, self._found, self.gate)
        return self.gate.exit_code


def _job(request: GateRequest) -> Job:
    if request.update_baseline and not request.baseline:
        raise UsageError("--update-baseline needs --baseline FILE.")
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
