"""Traces and evaluations as HTTP and MCP clients read them."""

from typing import Any, Literal, Self

from iris_core.model.base import Wire
from iris_core.model.evaluation import Evaluation, Layer, Verdict
from iris_core.model.trace import CostSource, StoredTrace, TraceSpan

from ..store.records import EvaluationRecord, Match, Search, TraceDetail, TraceHit, TracePage
from .recording import Logged


class Refusal(Wire):
    """What is wrong, and where. `details` names each fault of an invalid body or query."""

    error: str
    details: list[dict[str, Any]] | None = None
    existing: list[dict[str, Any]] | None = None
    kind: str | None = None
    message: str | None = None  # the error again, where OTLP looks for it


class BriefEvaluation(Wire):
    """What stands for an evaluation where many are listed."""

    id: str
    verdict: Verdict
    passed: bool
    score: float

    @classmethod
    def of(cls, whole: Evaluation) -> Self:
        """Keep the verdict alone."""
        return cls(id=whole.id, verdict=whole.verdict, passed=whole.passed, score=whole.score)


class Receipt(Wire):
    """What became of a trace. One that was `deleted` before is not stored again."""

    trace_id: str
    status: Literal["stored", "deleted"]
    cost_usd: float | None = None
    cost_source: CostSource | None = None
    cost_estimate: dict[str, Any] | None = None

    @classmethod
    def of(cls, logged: Logged, **more: Any) -> Self:
        """Describe a logged trace. `more` are a subclass's own fields."""
        status = "deleted" if logged.outcome == "deleted" else "stored"
        own = {name: value for name, value in logged.trace if name in Receipt.model_fields}
        return cls.model_construct(**own, **more, status=status)


class StoredOne(Receipt):
    """A trace that was sent alone."""

    evaluation: Evaluation | None = None


class StoredInBatch(Receipt):
    """A trace of a batch."""

    evaluation: BriefEvaluation | None = None


class StoredBatch(Wire):
    """A batch, in its own order. `count` is how many distinct traces were stored."""

    status: Literal["stored"]
    count: int
    results: list[StoredInBatch]


class ListedVerdict(Layer):
    """A verdict without its risk."""

    reason: str


class ListedTrace(StoredTrace):
    """A trace with its current verdict."""

    verdict: ListedVerdict | None = None
    score: float | None = None
    evaluation_id: str | None = None
    match: Match | None = None

    @classmethod
    def of(cls, hit: TraceHit) -> Self:
        """Put the verdict and the match beside the trace's own fields."""
        listed = cls.model_construct(**dict(hit.trace), match=hit.match)
        if evaluation := hit.evaluation:
            listed.verdict = ListedVerdict.model_validate(dict(evaluation.verdict))
            listed.score, listed.evaluation_id = evaluation.score, evaluation.id
        return listed


class TraceList(Wire):
    """One page of traces. If `total_capped`, more than `total` match."""

    traces: list[ListedTrace]
    total: int
    total_capped: bool | None = None
    limit: int
    offset: int
    search: Search | None = None

    @classmethod
    def of(cls, page: TracePage) -> Self:
        """Describe a page."""
        return cls.model_validate(vars(page) | {"traces": [*map(ListedTrace.of, page.traces)]})


class SpanRecord(TraceSpan):
    """A span, with the trace that it is in."""

    trace_id: str


class TraceRecord(Wire):
    """A trace with its spans, and all the evaluations that were made of it, newest first."""

    trace: StoredTrace
    spans: list[SpanRecord]
    evals: list[EvaluationRecord]

    @classmethod
    def of(cls, detail: TraceDetail) -> Self:
        """Describe a stored trace."""
        trace, evals = detail.trace, [stored.record() for stored in detail.evaluations]
        spans = [
            SpanRecord.model_construct(**dict(span), trace_id=trace.trace_id)
            for span in trace.spans or ()
        ]
        return cls.model_construct(trace=trace, spans=spans, evals=evals)


class EvaluationList(Wire):
    """One page of evaluations, newest first."""

    results: list[EvaluationRecord]
    total: int
