"""One run of `iris check`, from its options to its exit code."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from ..judging.masking import mask_text
from ..plugins.loader import Plugins
from ..readers.reader import Reader
from ..readers.records import Record, read_records
from .checked import Rejected
from .gate import ExitCode
from .gating import GateRequest, Gating
from .progress import Progress
from .terminal import complain, counted
from .workers import check_records

if TYPE_CHECKING:
    from ..suites.recorded import Recorded


@dataclass(frozen=True)
class Request(GateRequest):
    """The command line."""

    files: Sequence[str]
    suite: Path | None
    format_name: str | None
    jobs: int | None


def run_check(request: Request, out: TextIO) -> ExitCode:
    """Judge the input and write the report to `out`."""
    gating = Gating(request, out, "trace")
    evaluator, suite = gating.evaluator, _suite(request, gating)
    records: Iterator[Record] = read_records(
        request.files,
        readers=_readers(evaluator.plugins),
        limits=evaluator.settings.limits,
        format=request.format_name,
    )
    records = suite.applied(records) if suite else records
    outcomes = check_records(records, gating.job, evaluator, request.jobs)
    with closing(outcomes), Progress("Checked") as progress:
        for outcome in outcomes:
            gating.add(outcome, progress)
            progress.advance()
    if suite and suite.unmatched:
        unmatched = counted(suite.unmatched, "trace")
        complain("note", f"{unmatched} had no case's key or input, and only the rules applied.")
    for script in suite.without_a_run() if suite else ():
        reason = f"the case {mask_text(script.key, evaluator.maskers)} has no run"
        gating.add_missing(Rejected(script.file, script.line, reason))
    return gating.finish()


def _readers(plugins: Plugins) -> Iterator[Reader]:
    yield from plugins.readers  # which imports them, so not before they are needed


def _suite(request: Request, gating: Gating) -> "Recorded | None":
    if request.suite is None:
        return None
    from ..suites.files import read_suite
    from ..suites.recorded import Recorded

    limits = gating.evaluator.settings.limits
    return Recorded(read_suite(request.suite, limits, partial(complain, "warning")))
