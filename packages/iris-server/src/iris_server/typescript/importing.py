"""Copy a TypeScript Iris database. What was copied before is left alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from iris_core.errors import InvalidTraceError
from iris_core.model.trace import StoredTrace

from ..services.iris import Iris
from ..services.redaction import redacted_evaluation, redacted_trace
from ..services.revisions import content_digest
from ..store.packing import (
    PackedEvaluation,
    PackedTrace,
    Row,
    identity_of,
    pack_evaluation,
    pack_trace,
)
from ..store.records import StoredEvaluation
from .database import OldTrace, open_typescript_database
from .rows import evaluation_from, trace_from

if TYPE_CHECKING:
    from ..store.transaction import Transaction


@dataclass
class Imported:
    """How many records were copied or were there already, and why others were not."""

    traces: int = 0
    evaluations: int = 0
    known: int = 0
    rejections: list[str] = field(default_factory=list)


def import_database(
    iris: Iris, path: Path, progress: Callable[[int], None] = lambda traces: None
) -> Imported:
    """Copy traces with their ids, evaluations and runs. The file is only read."""
    copier = _Copier(iris)
    with open_typescript_database(path) as old:
        for traces in old.traces():
            copier.copy_traces(traces)
            progress(len(traces))
        for rows in old.other_evaluations():
            copier.copy_others(rows)
        for runs in old.runs():
            with iris.store.writing() as db:
                for run in runs:
                    label, source = run.get("label"), run.get("reevaluation_of")
                    db.runs.describe(run["run_id"], label=label, reevaluation_of=source)
    return copier.imported


def _deleted(db: Transaction, trace_ids: Iterable[str]) -> set[str]:
    ids = {identity_of(None, trace_id): trace_id for trace_id in trace_ids}
    return {ids[identity] for identity in db.traces.deleted(list(ids))}


class _Copier:
    def __init__(self, iris: Iris) -> None:
        self._iris = iris
        self.imported = Imported()

    def copy_traces(self, page: Sequence[OldTrace]) -> None:
        traces, evaluations = {}, []
        for old in page:
            try:
                packed, own = self._packed(old)
            except InvalidTraceError as error:
                self.imported.rejections.append(f"trace {old.row['trace_id']}: {error}")
                continue
            traces[packed.row["trace_id"]] = packed
            evaluations += own
        with self._iris.store.writing() as db:
            deleted = _deleted(db, traces)
            known = deleted.union(db.traces.existing(list(traces)))
            new = [packed for trace_id, packed in traces.items() if trace_id not in known]
            kept = [one for one in evaluations if one.row["trace_id"] not in deleted]
            self._add(db, kept, judged_before=known)
            db.traces.put(new)
        self.imported.traces += len(new)
        self.imported.known += len(known)

    def copy_others(self, rows: Sequence[Row]) -> None:
        found = list(self._evaluations(rows, None))
        with self._iris.store.writing() as db:
            referred = [stored.evaluation.reference_trace_id or "" for stored in found]
            traces, deleted = db.traces.existing(referred), _deleted(db, referred)
            found = [s for s in found if s.evaluation.reference_trace_id not in deleted]
            for evaluation in (stored.evaluation for stored in found):
                if evaluation.reference_trace_id not in traces:
                    evaluation.reference_trace_id = None
            self._add(db, [pack_evaluation(stored) for stored in found], judged_before=set())

    def _packed(self, old: OldTrace) -> tuple[PackedTrace, list[PackedEvaluation]]:
        sent = trace_from(old.row, old.spans)
        trace = redacted_trace(self._iris, sent, None)
        found = sorted(self._evaluations(old.evaluations, trace), key=lambda s: s.created_at)
        newest = {stored.evaluation.run_id: stored for stored in found}
        evaluations = [
            pack_evaluation(
                s, trace, "newest" if newest[s.evaluation.run_id] is s else "superseded"
            )
            for s in found
        ]
        current = newest.get(trace.run_id)
        packed = pack_trace(trace, content_digest(sent), current.evaluation if current else None)
        return packed._replace(evaluation=None), evaluations

    def _evaluations(
        self, rows: Sequence[Row], trace: StoredTrace | None
    ) -> Iterator[StoredEvaluation]:
        for row in rows:
            try:
                stored = evaluation_from(row, trace, self._iris.evaluator.maskers)
            except InvalidTraceError as error:
                self.imported.rejections.append(f"evaluation {row.get('id')}: {error}")
            else:
                yield redacted_evaluation(self._iris, stored)

    def _add(
        self, db: Transaction, packed: Sequence[PackedEvaluation], judged_before: set[str]
    ) -> None:
        known = db.evaluations.existing([one.row["evaluation_id"] for one in packed])
        new = [one for one in packed if one.row["evaluation_id"] not in known]
        for one in new:
            # A trace that an earlier import brought keeps the verdict that it has here.
            if one.row["trace_id"] in judged_before:
                one.row["standing"] = "superseded"
        db.evaluations.add(new)
        self.imported.evaluations += len(new)
        self.imported.known += len(known)
