"""Turn verdicts into an exit code, for `iris check` and `iris ingest`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from typing import TYPE_CHECKING

from ..errors import IrisError, suggestion

if TYPE_CHECKING:
    from ..model.evaluation import Evaluation, Verdict

FAIL_ON = (
    "any",
    "fail",
    "unknown",
    "policy_gate",
    "detector_veto",
    "critical_unknown",
    "required_evidence_missing",
    "risk_over_loss",
)


class ExitCode(IntEnum):
    """How a command ended. The last two are what a shell reports for those signals."""

    PASSED = 0
    TRIPPED = 1
    UNUSABLE = 2
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def parse_fail_on(given: Iterable[str]) -> list[str]:
    """Split and check `--fail-on` values."""
    values = [value.strip().lower() for group in given for value in group.split(",")]
    for value in values:
        if value not in FAIL_ON:
            raise IrisError(f"--fail-on: '{value}' is unknown. {suggestion(value, FAIL_ON)}")
    return list(dict.fromkeys(values))


def tripped_by(verdict: "Verdict", fail_on: Sequence[str]) -> str | None:
    """Return the first `--fail-on` value that a verdict, or an objection it outranked, matches."""
    if verdict.passed:
        return None
    layers = [verdict, *(verdict.also or ())]
    matches = {"any", *(layer.state for layer in layers), *(layer.basis for layer in layers)}
    return next((value for value in fail_on if value in matches), None)


def has_crashed_rule(evaluation: "Evaluation") -> bool:
    """Whether a rule raised or returned nonsense."""
    return any(result.skip_class == "error" for result in evaluation.rule_results)


@dataclass
class Gate:
    """Counts a run's traces. With neither `fail_on` nor `min_pass_rate`, no verdict trips it.

    Set `broken` when a pack or rule could not do its work: no gate may then pass.
    """

    fail_on: Sequence[str] = ()
    min_pass_rate: Fraction | None = None
    broken: bool = False
    traces: int = 0
    passed: int = 0
    tripped: int = 0
    rejected: int = 0
    unjudged: int = 0
    missing: int = 0
    """Cases of a suite that have no run."""
    unfinished: int = 0
    """Cases that an interrupt left undone."""

    def admit(self, verdict: "Verdict | None") -> str | None:
        """Count a trace, judged or not, and return the `--fail-on` value that it matches."""
        self.traces += 1
        if verdict is None:
            self.unjudged += 1
            return None
        match = tripped_by(verdict, self.fail_on)
        self.passed += verdict.passed
        self.tripped += match is not None
        return match

    @property
    def is_below_rate(self) -> bool:
        """Whether too few traces passed."""
        return self.min_pass_rate is not None and self.passed < self.min_pass_rate * self.traces

    @property
    def fault(self) -> str | None:
        """Why the run cannot be trusted, whatever its verdicts say."""
        gates = bool(self.fail_on) or self.min_pass_rate is not None
        if self.missing:
            return f"{self.missing:,} of the suite's cases had no run"
        if self.unfinished:
            return f"it was interrupted, and {self.unfinished:,} more did not finish"
        if self.rejected:
            return f"{self.rejected:,} of {self.rejected + self.traces:,} records could not be read"
        if not self.traces:
            return "the input holds no trace"
        if gates and self.broken:
            return "a pack or rule is broken"
        if gates and self.unjudged:
            return f"{self.unjudged:,} of {self.traces:,} traces were not evaluated"
        return None

    @property
    def exit_code(self) -> ExitCode:
        """1 if the gate tripped; failing that, 2 if there is a `fault`."""
        if self.tripped or self.is_below_rate or self.missing:
            return ExitCode.TRIPPED
        return ExitCode.UNUSABLE if self.fault else ExitCode.PASSED
