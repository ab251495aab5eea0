"""Stored records without their secrets, for models and for keys that may only read."""

from typing import Any

from iris_core.judging.masking import mask_json, masked_evaluation, secret_spans
from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import StoredTrace

from ..store.records import StoredEvaluation, TraceDetail, TraceHit
from .iris import Iris
from .replies import ListedTrace

Json = dict[str, Any]

_BESIDE_A_TRACE = {"verdict", "score", "evaluation_id", "match"}


def masked_trace(iris: Iris, trace: StoredTrace, evaluation: Evaluation | None) -> Json:
    """Return a trace's JSON."""
    masked: Json = mask_json(trace.to_wire(), iris.evaluator.maskers, secret_spans(evaluation))
    return masked


def masked_hit(iris: Iris, hit: TraceHit) -> Json:
    """Return a `ListedTrace`. Its verdict and match are masked already."""
    own = ListedTrace.of(hit).model_dump(mode="json", exclude_none=True, include=_BESIDE_A_TRACE)
    return masked_trace(iris, hit.trace, hit.evaluation) | own


def masked_detail(iris: Iris, detail: TraceDetail) -> Json:
    """Return a `TraceRecord`."""
    trace = masked_trace(iris, detail.trace, detail.evaluation)
    spans = [span | {"trace_id": detail.trace.trace_id} for span in trace.get("spans", ())]
    evals = [masked_record(iris, stored) for stored in detail.evaluations]
    return {"trace": trace, "spans": spans, "evals": evals}


def masked_judged(iris: Iris, stored: StoredEvaluation) -> Json:
    """Return what an evaluation judged, as a trace's JSON, and its `detail`."""
    judged = stored.judged().to_wire() | {"detail": stored.detail}
    masked: Json = mask_json(judged, iris.evaluator.maskers, secret_spans(stored.evaluation))
    return masked


def masked_record(iris: Iris, stored: StoredEvaluation) -> Json:
    """Return an `EvaluationRecord`."""
    masked = masked_judged(iris, stored)
    changes = {
        "evaluation": masked_evaluation(stored.evaluation, iris.evaluator.maskers),
        "output_text": masked.get("output"),
        "expected_text": masked.get("expected"),
        "detail": masked["detail"],
    }
    return stored.model_copy(update=changes).record().to_wire()
