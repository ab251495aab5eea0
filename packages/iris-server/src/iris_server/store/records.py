"""What the store returns. Text is as it was stored: unless it says so, it is not masked."""

import sys
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import Field

from iris_core.guard.decision import Stop
from iris_core.model.base import CamelWire, Wire, always_written
from iris_core.model.evaluation import Evaluation
from iris_core.model.limits import Limits
from iris_core.model.trace import StoredTrace, Trace
from iris_core.model.vocabulary import Severity, State

from .queries import FindingStatus

# What was accepted under yesterday's limits must stay readable.
ANY_SIZE = Limits(nesting=200, steps=sys.maxsize)

EvaluationKind = Literal["rules", "judge", "citations"]


class Particulars(Wire):
    """What is kept beside an evaluation: the texts that it judged, and a judge's whole answer."""

    kind: EvaluationKind = "rules"
    output_text: str | None = None
    expected_text: str | None = None
    detail: dict[str, Any] | None = None
    cost_usd: float | None = None


class EvaluationRecord(Particulars, Evaluation):
    """A stored evaluation, as clients read it."""

    created_at: datetime


class StoredEvaluation(Particulars):
    """An evaluation as it is stored. `context` is the request and calls, if no trace has them."""

    evaluation: Evaluation
    context: dict[str, Any] | None = None

    def judged(self) -> Trace:
        """Return as much of what was judged as is kept here."""
        texts = {"output": self.output_text, "expected": self.expected_text}
        fields = {"agent_name": "agent", **(self.context or {}), **texts}
        return Trace.model_validate(fields, context=ANY_SIZE)

    @property
    def created_at(self) -> datetime:
        """When it was made."""
        return self.evaluation.provenance.judged_at

    def record(self) -> EvaluationRecord:
        """Return the evaluation with the other fields beside its own."""
        fields: dict[str, Any] = (
            dict(self.evaluation) | dict(self) | {"created_at": self.created_at}
        )
        return EvaluationRecord.model_construct(**fields)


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


@dataclass(frozen=True)
class TraceHit:
    """A trace in a list, with its current evaluation."""

    trace: StoredTrace
    evaluation: Evaluation | None = None
    match: Match | None = None


class Search(Wire):
    """How a search was read."""

    terms: list[str]
    index: Literal["fts5", "gin"]


@dataclass(frozen=True)
class TracePage:
    """One page of traces. If `total_capped`, more than `total` match."""

    traces: list[TraceHit]
    total: int
    limit: int
    offset: int
    total_capped: bool | None = None
    search: Search | None = None


@dataclass(frozen=True)
class TraceDetail:
    """A trace with its current evaluation, and all that were ever made of it, newest first."""

    trace: StoredTrace
    evaluation: Evaluation | None
    evaluations: list[StoredEvaluation]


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
    fingerprints: str | None = Field(default=None, exclude=True)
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

    _nulls = always_written("label", "reevaluationOf")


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


class Queued(NamedTuple):
    """An alert that stands for some like `events`. `attempts` includes the one at hand."""

    alert_id: str
    body: str
    events: int
    attempts: int
    first_due_at: datetime


def trace_of(finding_id: str) -> str:
    """Return the id of the trace that a finding is in."""
    return finding_id.rpartition(".")[0]


class StoredStop(Stop):
    """A stop as the store returns it. A `held` call needed approval, and a `watched` one ran."""

    stop_id: str
    created_at: datetime
    outcome: str


class Arrival(NamedTuple):
    """A trace that comes in pieces: how many spans are `stored` and `waiting`, and their bytes."""

    trace_id: str
    stored: int
    waiting: int
    size: int
