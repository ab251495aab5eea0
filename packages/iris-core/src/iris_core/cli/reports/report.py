"""What every report does, and the two that only print: text and JSON."""

import json
import sys
from dataclasses import dataclass
from typing import TextIO

from ...judging.masking import masked_evaluation
from ..checked import Checked, Rejected
from ..terminal import write
from .case import Case
from .summary import Summary
from .text import render


@dataclass(frozen=True)
class Style:
    """How to write one trace's entry. `blocks` says whether its verdict counts against the gate."""

    verbose: bool
    blocks: bool


class Report:
    """Writes a run to `out`. Rejections also go to stderr, whatever the format."""

    def __init__(self, out: TextIO) -> None:
        self.out = out

    @staticmethod
    def entry(case: Case, style: Style) -> str:
        """Return one trace's part of the report. This may run in a worker process."""
        raise NotImplementedError

    @staticmethod
    def joined(turns: list[str], deciding: str) -> str:
        """Return the entry of a case, given those of its turns."""
        return deciding

    def add(self, checked: Checked) -> None:
        """Take the next trace, in input order."""
        if checked.entry:
            write(checked.entry, self.out)

    def reject(self, rejected: Rejected) -> None:
        """Take a record that could not be judged."""

    def finish(self, summary: Summary) -> None:
        """End the report."""
        write(summary.render(), sys.stderr)


class TextReport(Report):
    """Failures with their evidence, then the summary."""

    @staticmethod
    def entry(case: Case, style: Style) -> str:
        text = render(case, verbose=style.verbose)
        return text and f"{text}\n"

    @staticmethod
    def joined(turns: list[str], deciding: str) -> str:
        return "\n".join(filter(None, turns))

    def finish(self, summary: Summary) -> None:
        write(summary.render(), self.out)


class JsonReport(Report):
    """One whole evaluation a line, in ASCII, which every console and line splitter leaves alone."""

    @staticmethod
    def entry(case: Case, style: Style) -> str:
        evaluation = masked_evaluation(case.evaluation, case.maskers)
        named = {"case_key": case.safe(case.trace.case_key)} if case.trace.case_key else {}
        return json.dumps(evaluation.to_wire() | named, separators=(",", ":"))

    def add(self, checked: Checked) -> None:
        print(checked.entry, file=self.out, flush=True)
