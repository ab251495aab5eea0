"""The work of `iris ingest`. A trace's line is printed once it is committed."""

import json
import select
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from iris_core.cli.gate import ExitCode, Gate, has_crashed_rule
from iris_core.cli.interrupts import on_interrupt
from iris_core.cli.progress import Progress
from iris_core.cli.terminal import complain, counted
from iris_core.errors import IrisError
from iris_core.judging.masking import mask_text
from iris_core.model.parse import parse_trace
from iris_core.readers.copies import TRANSCRIPTS
from iris_core.readers.logged_turn import LoggedTurn
from iris_core.readers.loose import digest
from iris_core.readers.records import Record, read_records
from iris_core.readers.sources import STDIN

from ..services.errors import StorageError
from ..services.iris import Iris
from ..services.recording import Logged, log_traces
from ..services.runs import remove_traces, traces_of_run
from ..store.packing import identity_of
from .ingest_watch import Watch

_BATCH_TRACES = 200
_BATCH_BYTES = 4_000_000
_STATES = ("pass", "fail", "unknown")


class Reading(NamedTuple):
    """What to read, and how."""

    files: Sequence[str]
    format_name: str | None
    run_id: str | None
    replaces: bool
    watches: bool
    skip: int


class Ingestion:
    """One run of the command."""

    def __init__(
        self,
        iris: Iris,
        out: TextIO,
        source: str,
        evaluate: bool,
        eval_type: str | None,
        fail_on: Sequence[str],
    ) -> None:
        self._iris = iris
        self._out = out
        self._options: dict[str, Any] = {
            "source": source,
            "evaluate": evaluate,
            "eval_type": eval_type,
        }
        self._gate = Gate(fail_on)
        self._progress = Progress("Stored")
        self._seen: Counter[str] = Counter()
        self._replaced: set[str] = set()
        self._done = 0
        self._is_storing = self._was_interrupted = False

    def run(self, reading: Reading) -> ExitCode:
        """Store what the files hold, and return how the command ends."""
        if self._options["evaluate"]:
            self._check_rules()
        run_id = parse_trace({"agent_name": "agent", "run": reading.run_id}).run_id
        read = partial(self._read, reading=reading, run_id=run_id)
        self._replaced = set(
            traces_of_run(self._iris, run_id) if run_id and reading.replaces else ()
        )
        self._done, files = reading.skip, reading.files
        try:
            with self._progress, on_interrupt(self._interrupt):
                watch = Watch(files, self._iris.settings.limits)
                for records in watch.rounds(read) if reading.watches else [read(files)]:
                    self._store_all(records, from_stdin=not files or "-" in files)
        except (KeyboardInterrupt, StorageError, BrokenPipeError):
            print(self._summary(), file=sys.stderr)
            if self._done and not (reading.watches or reading.replaces):
                again = f"run the same command with --skip {self._done}"
                complain("note", f"To go on without storing a trace twice, {again}.")
            raise
        if self._replaced and self._gate.fault:
            complain("warning", "The run's earlier traces were kept, since the input has a fault.")
        elif self._replaced:
            remove_traces(self._iris, sorted(self._replaced))
        print(self._summary(), file=sys.stderr)
        if fault := self._gate.fault:
            complain("error", fault)
        return self._gate.exit_code

    def _store_all(self, records: Iterable[Record], *, from_stdin: bool) -> None:
        for batch in _batches(self._reporting(records), from_stdin=from_stdin):
            self._is_storing = True
            self._store(batch)
            self._is_storing = False
            if self._was_interrupted:
                raise KeyboardInterrupt

    def _interrupt(self) -> None:
        """Stop now or, in the midst of a batch, once it is both committed and counted."""
        if self._was_interrupted or not self._is_storing:
            raise KeyboardInterrupt
        self._was_interrupted = True

    def _read(self, files: Sequence[str], reading: Reading, run_id: str | None) -> Iterator[Record]:
        readers, limits = self._iris.evaluator.plugins.readers, self._iris.settings.limits
        records = read_records(files, readers=readers, limits=limits, format=reading.format_name)
        if run_id is not None:
            records = (_in_run(record, run_id) for record in records)
        skipped = 0
        for record in _identified(records, even_in_no_run=reading.watches):
            if skipped >= reading.skip:
                yield record
            skipped += record.trace is not None
        if reading.skip and skipped == reading.skip:
            self._gate.traces += skipped  # There was nothing left to do, which is no fault.

    def _check_rules(self) -> None:
        ruleset = self._iris.evaluator.ruleset
        if eval_type := self._options["eval_type"]:
            ruleset.selected(eval_type)
        for problem in ruleset.problems:
            complain("error", problem.message)
        for warning in ruleset.warnings:
            complain("warning", warning)
        self._gate.broken = bool(ruleset.problems)

    def _reporting(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if record.trace is None:
                self._reject(record, record.error)
            yield record

    def _reject(self, record: Record, reason: object) -> None:
        self._gate.rejected += 1
        self._progress.clear()
        masked = mask_text(str(reason), self._iris.evaluator.maskers)
        complain("error", f"{record.file}:{record.line}: {masked}")

    def _store(self, batch: Sequence[Record]) -> None:
        traces = [record.trace for record in batch if record.trace]
        as_read = {
            r.trace.external_id: r.history
            for r in batch
            if r.trace and r.trace.source in TRANSCRIPTS
        }
        try:
            stored = log_traces(
                self._iris, traces, alerts="dated", as_read=as_read, **self._options
            )
        except StorageError:
            raise
        except IrisError as error:
            if len(batch) == 1:
                self._reject(batch[0], error)
                self._done += 1
            else:  # find the one at fault, and store the rest
                for record in batch:
                    self._store([record])
            return
        self._done += len(stored)
        self._progress.clear()
        self._out.writelines(json.dumps(self._line(logged)) + "\n" for logged in stored)
        self._out.flush()
        self._progress.advance(len(stored))

    def _line(self, logged: Logged) -> dict[str, Any]:
        trace, evaluation = logged.trace, logged.evaluation
        self._seen[logged.outcome] += 1
        self._replaced.discard(trace.trace_id)
        if logged.outcome == "deleted":
            self._gate.traces += 1
            return {"trace_id": trace.trace_id, "status": "deleted"}
        tripped = self._gate.admit(evaluation.verdict if evaluation else None)
        if evaluation is None:
            return {"trace_id": trace.trace_id, "status": "stored"}
        self._seen[evaluation.verdict.state] += 1
        self._gate.broken |= has_crashed_rule(evaluation)
        verdict = evaluation.verdict.to_wire()
        line = {
            "trace_id": trace.trace_id,
            "evaluation_id": evaluation.id,
            "passed": evaluation.passed,
            "verdict": {k: verdict[k] for k in ("state", "basis", "by", "also") if k in verdict},
        }
        extras = {
            "unjudged": [q.id for q in evaluation.coverage.questions if q.status == "unjudged"],
            "tripped": tripped,
        }
        return line | {key: value for key, value in extras.items() if value}

    def _summary(self) -> str:
        seen = self._seen
        sentences = [f"Stored {counted(seen['created'], 'new trace')}"]
        if seen["revised"] or seen["unchanged"]:
            sentences[0] += f"; {seen['revised']:,} updated, {seen['unchanged']:,} unchanged"
        if seen["deleted"]:
            sentences.append(f"Left out {counted(seen['deleted'], 'trace')} that you had deleted")
        if any(seen[state] for state in _STATES):
            sentences.append("Verdicts: " + ", ".join(f"{seen[s]:,} {s}" for s in _STATES))
        if self._gate.tripped:
            sentences.append(f"{counted(self._gate.tripped, 'verdict')} matched --fail-on")
        return ". ".join(sentences) + "."


def _identified(records: Iterable[Record], *, even_in_no_run: bool) -> Iterator[Record]:
    """Give a run's traces ids by file and content, so that a file read twice is stored once."""
    copies: Counter[str] = Counter()
    for record in records:
        trace = record.trace
        needs_id = trace and (trace.run_id or even_in_no_run) and not trace.external_id
        if trace and needs_id and record.file != STDIN:
            content = trace.model_dump_json(
                exclude={"spans": {"__all__": {"span_id"}}}, exclude_none=True
            )
            copies[key := digest(Path(record.file).name, content)] += 1
            record = replace(
                record, trace=trace.model_copy(update={"external_id": f"{key}-{copies[key]}"})
            )
        yield record


def _in_run(record: Record, run_id: str | None) -> Record:
    """Put a trace in a run, under ids of its own, since two runs may hold the same conversation."""
    if record.trace is None:
        return record

    def own(shared_id: str | None) -> str | None:
        return shared_id and identity_of(run_id, shared_id)

    trace = record.trace
    changes: dict[str, object] = {
        "run_id": run_id,
        "external_id": own(trace.external_id),
        "session_id": own(trace.session_id),
    }
    if isinstance(trace, LoggedTurn):
        changes["earlier_ids"] = list(map(own, trace.earlier_ids))
    history = [t.model_copy(update={"external_id": own(t.external_id)}) for t in record.history]
    return replace(record, trace=trace.model_copy(update=changes), history=tuple(history))


def _batches(records: Iterable[Record], *, from_stdin: bool) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        if record.trace:
            batch.append(record)
            size += len(record.trace.model_dump_json(exclude_none=True))
        is_full = len(batch) >= _BATCH_TRACES or size >= _BATCH_BYTES
        if batch and (is_full or (from_stdin and _is_stdin_idle())):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_stdin_idle() -> bool:
    """Whether reading on could wait, while the sender waits for its trace's line."""
    try:
        return not select.select([sys.stdin], [], [], 0)[0]
    except (OSError, ValueError):  # Windows cannot tell
        return True
