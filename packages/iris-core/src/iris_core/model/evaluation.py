"""What the rules found in a trace, and the verdict."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from .base import CamelWire, Wire
from .evidence import Evidence, Link, Span
from .vocabulary import Basis, Kind, Role, RuleOrigin, Severity, SkipClass, State


class Finding(CamelWire):
    """One fault that a rule found. Its message must not quote a secret.

    `signal` names the pattern or check within the rule. `failure_class` is needed only
    where the rule declares several classes.
    """

    message: str
    evidence: list[Span] = Field(default=[])
    link: Link | None = None
    signal: str | None = None
    failure_class: str | None = None


class Notice(Wire):
    """A warning that does not fail the rule."""

    message: str
    evidence: list[Span] = Field(default=[])
    link: Link | None = None


class MeasuredValue(Wire):
    """What a rule measured."""

    stat: str
    unit: str
    value: float


class RuleResult(CamelWire):
    """What one rule said. A skipped rule has not passed."""

    rule_name: str
    passed: bool
    score: float
    message: str
    state: Literal["pass", "fail", "not_checked"]
    kind: Kind
    role: Role
    severity: Severity = Severity.MEDIUM
    critical: bool = False
    critical_source: Literal["default", "config"] = "default"
    weight: float = 1.0
    question: str | None = None
    classes: list[str] = Field(default=[])
    rule_version: int = 1
    saw: list[str] = Field(default=[])
    category: str | None = None
    rule_id: str | None = None
    origin: RuleOrigin | None = None
    skipped: bool = False
    skip_reason: str | None = None
    skip_class: SkipClass | None = None
    config_invalid: bool | None = None
    budget_exceeded: bool | None = None
    evidence_incomplete: bool | None = None
    lacked: list[str] | None = None
    value: MeasuredValue | None = None
    evidence: list[Evidence] | None = None
    findings: list[Finding] | None = None
    warnings: list[Notice] | None = None
    fix: str | None = None
    uncertainty: dict[str, Any] | None = None

    @property
    def fired(self) -> bool:
        """Whether the rule ran and found a fault."""
        return not self.passed and not self.skipped

    @property
    def spans(self) -> list[Span]:
        """Every place that the findings and warnings point at."""
        spans: list[Span] = []
        remarks: list[Finding | Notice] = [*(self.findings or ()), *(self.warnings or ())]
        for remark in remarks:
            linked = [remark.link.origin, remark.link.use] if remark.link else []
            spans += [*remark.evidence, *(end for end in linked if end not in remark.evidence)]
        return spans


class Risk(CamelWire):
    """The chance that at least one finding is real. A class that no rule examined is null."""

    p_bad: float
    lo: float
    hi: float
    tau: float
    per_class: dict[str, float | None]
    assumptions: list[str]


class Layer(Wire):
    """A layer of the verdict that objected, and the rules, inputs or classes behind it."""

    basis: Basis
    state: State
    by: list[str]


class Verdict(Layer):
    """Whether the run may ship, and why in one sentence. `also` lists outranked objections."""

    passed: bool
    reason: str
    risk: Risk | None = None
    confidence: Literal["decisive", "marginal"] | None = None
    also: list[Layer] | None = None


class QuestionCoverage(Wire):
    """Whether any rule answered one question about the run."""

    id: str
    status: Literal["judged", "unjudged", "not_applicable"]
    why: str | None = None
    evaluated: int | None = None
    of: int | None = None


class DormantRule(CamelWire):
    """A deployed rule that should gate but cannot run."""

    rule_id: str
    name: str
    reason: str


class Coverage(Wire):
    """What the trace held, and which questions were answered from it."""

    inputs: dict[str, bool]
    questions: list[QuestionCoverage]
    dormant: list[DormantRule] | None = None


class Provenance(CamelWire):
    """What produced an evaluation, so that two can be compared."""

    iris_version: str
    ruleset_hash: str
    config_hash: str
    thresholds: dict[str, Any]
    corpus_version: str | None = None
    judged_at: datetime
    tools_hash: str | None = None
    supersedes: str | None = None
    composer: dict[str, Any]


class Tally(Wire):
    """The counts of a group of rule results."""

    rules_evaluated: int
    rules_skipped: int
    insufficient_data: bool
    critical_failures: list[str] | None = None
    critical_skipped: list[str] | None = None


class CategoryResult(Tally):
    """The outcome of one category's rules. Score and passed are null when none ran."""

    score: float | None = None
    passed: bool | None = None
    state: State


class Interpretation(CamelWire):
    """A remark on how to read the verdict, such as why a fired rule did not decide it."""

    severity: Literal["block", "warn", "note"]
    addressee: Literal["agent", "operator", "author"]
    text: str
    rule: str | None = None
    config_key: str | None = None


class Evaluation(Tally):
    """One judgment of one trace. The score never decides; `verdict` does."""

    id: str
    eval_type: str
    verdict: Verdict
    passed: bool
    score: float
    rule_results: list[RuleResult]
    coverage: Coverage
    provenance: Provenance
    categories: dict[str, CategoryResult] | None = None
    interpretations: list[Interpretation] | None = None
    note: str | None = None
    trace_id: str | None = None
    trace_revision: int | None = None
    reference_trace_id: str | None = None
    run_id: str | None = None
    erased_at: datetime | None = None

    @property
    def failures(self) -> list[RuleResult]:
        """The rules that fired: those that can decide a verdict first, then the worst first."""
        fired = [result for result in self.rule_results if result.fired]
        return sorted(fired, key=lambda result: (result.role == "advisory", -result.severity.rank))

    def to_wire(self) -> dict[str, Any]:
        """Return the JSON form, verdict first, with the nulls that clients expect."""
        wire = super().to_wire()
        wire["verdict"].setdefault("risk", None)
        for category in wire.get("categories", {}).values():
            category.setdefault("score", None)
            category.setdefault("passed", None)
        return {"verdict": wire["verdict"], **wire}
