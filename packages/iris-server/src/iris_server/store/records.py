"""What the store returns. Text is as it was stored: unless it says so, it is not masked."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from iris_core.model.base import CamelWire, Wire
from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import StoredTrace
from iris_core.model.vocabulary import Severity, State

from .queries import FindingStatus

EvaluationKind = Literal["rules", "judge", "citations"]


class StoredEvaluation(Wire):
    """An evaluation, with the texts that it judged. `detail` is a judge's whole answer."""

    evaluation: Evaluation
    kind: EvaluationKind = "rules"
    output_text: str | None = None
    expected_text: str | None = None
    detail: dict[str, Any] | None = None
    cost_usd: float | None = None

    @property
    def created_at(self) -> datetime:
        """When it was made."""
        return self.evaluation.provenance.judged_at

    def to_wire(self) -> dict[str, Any]:
        """Return the evaluation's own JSON form, with the other fields beside its own."""
        wire = self.evaluation.to_wire()
        beside = self.model_dump(mode="json", exclude_none=True, exclude={"evaluation"})
        return {**wire, **beside, "created_at": wire["provenance"]["judgedAt"]}


@dataclass(frozen=True)
class Judged:
    """A trace with its current evaluation. `digest` is that of the trace as it was sent."""

    trace: StoredTrace
    evaluation: Evaluation | None
    digest: str


class Fragment(Wire):
    """A piece of a snippet, which is or is not one of the words searched for."""

    text: str
    hit: bool


class Match(Wire):
    """Where a search found its words. Unlike the trace, it is masked."""

    field: str
    snippet: str
    fragments: list[Fragment]
    span: dict[str, str] | None = None


class TraceHit(Wire):
    """A trace in a list, with its current evaluation."""

    trace: StoredTrace
    evaluation: Evaluation | None = None
    match: Match | None = None

    def to_wire(self) -> dict[str, Any]:
        """Return the trace's own JSON form, with its verdict and match beside its fields."""
        wire = self.trace.to_wire()
        if evaluation := self.evaluation:
            verdict = evaluation.verdict.model_dump(include={"state", "basis", "by", "reason"})
            wire |= {"verdict": verdict, "score": evaluation.score, "evaluation_id": evaluation.id}
        return wire | ({"match": self.match.to_wire()} if self.match else {})


class TracePage(Wire):
    """One page of traces. If `total_capped`, more than `total` match."""

    traces: list[TraceHit]
    total: int
    total_capped: bool | None = None
    limit: int
    offset: int
    search: dict[str, Any] | None = None

    def to_wire(self) -> dict[str, Any]:
        """Return the JSON form."""
        rest = self.model_dump(mode="json", exclude_none=True, exclude={"traces"})
        return {"traces": [hit.to_wire() for hit in self.traces], **rest}


class TraceDetail(Wire):
    """A trace with its current evaluation, and all that were ever made of it, newest first."""

    trace: StoredTrace
    evaluation: Evaluation | None
    evaluations: list[StoredEvaluation]

    def to_wire(self) -> dict[str, Any]:
        """Return `{trace, spans, evals}`."""
        trace = self.trace.to_wire()
        spans = [{**span, "trace_id": self.trace.trace_id} for span in trace.get("spans", ())]
        return {"trace": trace, "spans": spans, "evals": [e.to_wire() for e in self.evaluations]}


class Count(NamedTuple):
    """How many match. If `is_capped`, counting stopped here and there are more."""

    total: int
    is_capped: bool = False


class StoredFinding(Wire):
    """A rule that fired on a trace, or the reason why its verdict is unknown.

    `id` holds only as long as the rule finds the same things in that trace.
    """

    id: str
    trace_id: str
    rule: str
    severity: Severity
    status: FindingStatus
    message: str
    verdict: State
    agent_name: str
    run_id: str | None
    timestamp: datetime


class RunResult(CamelWire):
    """The newest evaluation of one trace in a run. `failed_rules` are those that fired."""

    trace_id: str
    evaluation_id: str
    case_key: str | None
    verdict: State
    passed: bool
    score: float
    failed_rules: list[str]
    run_id: str | None
    created_at: datetime


class Run(CamelWire):
    """A batch of traces, or a re-evaluation of one."""

    run_id: str
    label: str | None
    reevaluation_of: str | None
    traces: int
    evaluated: int
    passed: int
    superseded: int
    agent_names: list[str]
    engine_versions: list[str]
    ruleset_hashes: list[str]
    config_hashes: list[str]
    started_at: datetime
    last_activity_at: datetime

    def to_wire(self) -> dict[str, Any]:
        """Return the JSON form, in which a missing label is null."""
        return self.model_dump(mode="json")


class CaseTally(NamedTuple):
    """How one case fared in one run, or outside any."""

    case_key: str
    run_id: str | None
    attempts: int
    passed: int


class AuditEntry(CamelWire):
    """One change to the deployed rules, or one deletion."""

    ts: datetime
    tenant_id: str = "local"
    action: str
    user: str
    rule_id: str | None = None
    rule_name: str | None = None
    details: dict[str, Any] | None = None
