"""Stored evaluations: read them, and store those that are no trace's verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from iris_core.model.evaluation import Evaluation

from ..store.packing import pack_evaluation
from ..store.queries import EvaluationQuery
from ..store.records import StoredEvaluation
from .errors import NotFoundError, UnknownTraceError
from .iris import Iris
from .redaction import redacted_evaluation

if TYPE_CHECKING:
    from ..store.transaction import Transaction


class EvaluationPage(NamedTuple):
    """One page of evaluations, newest first."""

    results: list[StoredEvaluation]
    total: int


def get_evaluation(iris: Iris, evaluation_id: str) -> StoredEvaluation:
    """Return one evaluation, or raise `NotFoundError`."""
    with iris.store.reading() as db:
        if (stored := db.evaluations.get(evaluation_id)) is None:
            raise NotFoundError("No stored evaluation has this id.")
        return with_texts(db, [stored])[0]


def list_evaluations(iris: Iris, query: EvaluationQuery) -> EvaluationPage:
    """Return evaluations, those with no trace too."""
    with iris.store.reading() as db:
        found, total = db.evaluations.find(query)
        return EvaluationPage(results=with_texts(db, found), total=total)


def store_judgment(
    iris: Iris,
    evaluation: Evaluation,
    *,
    kind: Literal["judge", "citations"],
    detail: dict[str, Any],
    output_text: str | None,
    cost_usd: float | None,
) -> StoredEvaluation:
    """Store an LLM judge's result, beside `evaluation.reference_trace_id` if that is set."""
    stored = StoredEvaluation(
        evaluation=evaluation, kind=kind, detail=detail, output_text=output_text, cost_usd=cost_usd
    )
    return store_beside(iris, stored)


def store_beside(iris: Iris, stored: StoredEvaluation) -> StoredEvaluation:
    """Store an evaluation that changes no trace's verdict and counts in no run."""
    stored = redacted_evaluation(iris, stored)
    packed = pack_evaluation(stored)

    def add(db: Transaction) -> None:
        # Text must not be stored beside a trace that was deleted while it was being judged.
        if (trace_id := packed.row["trace_id"]) and not db.traces.existing([trace_id]):
            raise UnknownTraceError
        db.evaluations.add([packed])

    iris.store.write(add)
    return stored


def with_texts(db: Transaction, found: list[StoredEvaluation]) -> list[StoredEvaluation]:
    """Give verdicts the texts that they judged, which are stored only once, in their traces."""
    trace_ids = {stored.evaluation.trace_id: None for stored in found}
    judged = db.traces.get_all([trace_id for trace_id in trace_ids if trace_id])
    traces = {(j.trace.trace_id, j.trace.revision): j.trace for j in judged}
    for stored in found:
        key = (stored.evaluation.trace_id or "", stored.evaluation.trace_revision or 0)
        if (trace := traces.get(key)) and stored.output_text is None:
            stored.output_text, stored.expected_text = trace.output, trace.expected
    return found
