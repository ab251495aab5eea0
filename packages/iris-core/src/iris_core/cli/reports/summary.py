"""The closing summary: how often each rule spoke, and what the gate decided."""

import math
from collections import Counter
from dataclasses import dataclass, field

from click import style

from ..checked import Checked
from ..gate import ExitCode, Gate
from ..terminal import aligned, counted, printable

COLUMNS = ("failed", "warned", "accepted", "crashed")


@dataclass
class Summary:
    """Counts traces by verdict and by rule."""

    gate: Gate
    noun: str = "trace"
    states: Counter[str] = field(default_factory=Counter)
    by_rule: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, checked: Checked) -> None:
        """Count one trace."""
        self.gate.admit(checked.verdict)
        self.gate.broken |= "crashed" in checked.rules.values()
        self.states[checked.verdict.state] += 1
        self.by_rule.update(checked.rules.items())

    @property
    def table(self) -> list[list[str]]:
        """A heading, then a row for each rule that spoke, most failures first. Or nothing."""
        used = [name for name in COLUMNS if any(column == name for _, column in self.by_rule)]
        rows = {rule: [self.by_rule[rule, column] for column in used] for rule, _ in self.by_rule}
        order = sorted(rows, key=lambda rule: ([-count for count in rows[rule]], rule))
        body = [[printable(rule), *(f"{count:,}" for count in rows[rule])] for rule in order]
        return [["rule", *used], *body] if body else []

    @property
    def totals(self) -> str:
        """The traces by verdict, in a sentence."""
        parts = [f"{self.states['pass']:,} passed", f"{self.states['fail']:,} failed"]
        if self.states["unknown"]:
            parts.append(f"{self.states['unknown']:,} unknown")
        return f"Checked {counted(self.gate.traces, self.noun)}: {', '.join(parts)}."

    @property
    def decision(self) -> str:
        """What the gate decided and why, in a sentence."""
        gate, reasons = self.gate, []
        if gate.tripped:
            fail_on = ",".join(gate.fail_on)
            reasons.append(f"{counted(gate.tripped, self.noun)} matched --fail-on {fail_on}")
        if gate.min_pass_rate is not None and gate.traces:
            # Rounded down, so that a rate just short of the minimum never reads as equal to it.
            rate = math.floor(10_000 * gate.passed / gate.traces) / 100
            side = "below" if gate.is_below_rate else "at or above"
            minimum = float(gate.min_pass_rate * 100)
            reasons.append(f"the pass rate is {rate:g}%, {side} the minimum of {minimum:g}%")
        if gate.fault:
            reasons.append(gate.fault)
        outcome = "The gate passed" if gate.exit_code is ExitCode.PASSED else "The gate failed"
        return f"{outcome}: {'; '.join(reasons)}." if reasons else f"{outcome}."

    def render(self) -> str:
        """Return the summary for a terminal, styled."""
        lines = aligned(self.table, figures=True)
        if lines:
            lines = [style(lines[0], bold=True), *lines[1:], ""]
        colour = "green" if self.gate.exit_code is ExitCode.PASSED else "red"
        return "\n".join([*lines, self.totals, style(self.decision, fg=colour, bold=True)])
