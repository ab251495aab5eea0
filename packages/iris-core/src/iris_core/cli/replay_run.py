"""One run of `iris replay`."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from click import style

from ..guard.decision import Decision
from ..guard.guard import Guard, faults_in
from ..guard.replay import replay
from ..judging.masking import mask_text
from ..readers.records import Record, read_records
from .gate import ExitCode
from .loading import load_evaluator, warn_of_set_up
from .terminal import complain, counted, printable, write

_COLOURS = {"deny": "red", "ask": "yellow"}


def run_replay(
    files: Sequence[str], out: TextIO, as_json: bool, format_name: str | None, config: Path | None
) -> ExitCode:
    """Replay the input, and write the report to `out`."""
    evaluator = load_evaluator(config)
    warn_of_set_up(evaluator)
    for fault in faults_in(evaluator.settings.guard.actions, evaluator.ruleset):
        complain("warning", f"guard.actions: {fault}")
    guard = Guard(evaluator=evaluator, watch=False, store=False)
    readers, limits = evaluator.plugins.readers, evaluator.settings.limits
    counts: Counter[str] = Counter()
    for record in read_records(files, readers=readers, limits=limits, format=format_name):
        if record.trace is None:
            reason = mask_text(record.error or "", evaluator.maskers)
            complain("error", f"{record.file}:{record.line}: {reason}")
            counts["rejected"] += 1
            continue
        decisions = list(replay(guard, record.trace, record.history))
        stops = [(at, decision) for at, decision in decisions if decision.action != "allow"]
        counts.update(traces=1, calls=len(decisions), interrupted=int(bool(stops)))
        counts.update(decision.action for _, decision in stops)
        if as_json:
            listed = [{"call": at, "action": d.action, **d.to_wire()} for at, d in stops]
            place = {"file": record.file, "line": record.line}
            print(json.dumps({**place, "calls": len(decisions), "stops": listed}), file=out)
        else:
            for at, decision in stops:
                write("\n".join(_lines(record, at, decision)), out)
    if not counts["traces"]:
        complain("error", "there was no trace to replay.")
    elif not as_json:
        write(
            f"The guard would have interrupted {counts['interrupted']:,} of "
            f"{counted(counts['traces'], 'trace')}. Of {counted(counts['calls'], 'call')}, it "
            f"would have denied {counts['deny']:,} and asked about {counts['ask']:,}.",
            out,
        )
    if counts["interrupted"]:
        return ExitCode.TRIPPED
    return ExitCode.UNUSABLE if counts["rejected"] or not counts["traces"] else ExitCode.PASSED


def _lines(record: Record, at: int, decision: Decision) -> Iterator[str]:
    for found in (found for found in decision.findings if found.action != "allow"):
        colour = _COLOURS[found.action]
        heading = style(printable(f"{found.action}[{found.rule}]:"), fg=colour, bold=True)
        yield f"{heading} {printable(found.message)}"
        yield printable(f" --> {record.file}:{record.line}, call {at + 1}, {decision.tool}")
        for excerpt in found.excerpts:
            marked = style(printable(excerpt.text), fg=colour, underline=True)
            quoted = f"{printable(excerpt.before)}{marked}{printable(excerpt.after)}"
            yield f"  {printable(excerpt.where)}: {quoted}"
        yield ""
