"""What the rules found in a trace, and the verdict."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field, computed_field, model_validator

from .base import CamelWire, Wire, always_written
from .evidence import CountEvidence, Evidence, Link, Span
from .vocabulary import (
    CONTENT,
    Basis,
    Kind,
    Role,
    RuleOrigin,
    RuleOutcome,
    Severity,
    SkipClass,
    State,
)

MAX_EVIDENCE = 25


def _is_none(value: object) -> bool:
    return value is None


class Finding(CamelWire):
    """One fault that a rule found. Its message must not quote a secret.

    `signal` names the pattern or check within the rule. `failure_class` is needed only
    where the rule declares several classes. An `advisory` finding is reported, and decides
    nothing unless the user lists the rule in `criticalRules`.
    """

    message: str
    evidence: list[Span] = Field(default=[])
    link: Link | None = None
    signal: str | None = None
    failure_class: str | None = None
    fingerprint: str | None = Field(default=None, exclude=True)
    """Set by the server, to know the same finding again. It is never written out."""
    advisory: bool | None = None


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

    # `outcome` and `facts` are never written: the computed fields below say the same in the
    # keys that clients read, and `_from_wire` turns those back.
    rule_name: str
    outcome: RuleOutcome = Field(exclude=True)
    score: float
    message: str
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
    skip_reason: str | None = None
    lacked: list[str] | None = None
    value: MeasuredValue | None = None
    findings: list[Finding] | None = None
    warnings: list[Notice] | None = None
    facts: list[Evidence] | None = Field(default=None, exclude=True)
    """Evidence that is no place in the trace. The places are in `findings`, and nowhere else."""
    accepted: bool | None = None
    """True if it fired, but every finding is one that the user has accepted."""
    fix: str | None = None
    uncertainty: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_wire(cls, sent: Any) -> Any:
        if not isinstance(sent, dict) or "outcome" in sent:
            return sent
        outcome = "pass" if sent.get("passed") else "fail"
        if sent.get("skipped"):
            skip_class = sent.get("skipClass") or "not_applicable"
            outcome = "timed_out" if sent.get("budgetExceeded") else skip_class
        facts = [item for item in sent.get("evidence") or () if item.get("type") != "span"]
        return {**sent, "outcome": outcome, "facts": facts or None}

    @computed_field
    @property
    def state(self) -> Literal["pass", "fail", "not_checked"]:
        """The outcome in three words."""
        return "pass" if self.passed else "fail" if self.fired else "not_checked"

    @computed_field
    @property
    def passed(self) -> bool:
        """Whether the rule ran and found no fault."""
        return self.outcome == "pass"

    @computed_field
    @property
    def skipped(self) -> bool:
        """Whether the rule has no answer."""
        return self.outcome not in ("pass", "fail")

    @computed_field(exclude_if=_is_none)
    @property
    def skip_class(self) -> SkipClass | None:
        """Why the rule has no answer."""
        if self.outcome == "pass" or self.outcome == "fail":
            return None
        return "defeated" if self.outcome == "timed_out" else self.outcome

    @computed_field(exclude_if=_is_none)
    @property
    def config_invalid(self) -> bool | None:
        """True if the rule's settings cannot run."""
        return self.outcome == "config_invalid" or None

    @computed_field(exclude_if=_is_none)
    @property
    def budget_exceeded(self) -> bool | None:
        """True if a pattern ran out of time."""
        return self.outcome == "timed_out" or None

    @computed_field(exclude_if=_is_none)
    @property
    def evidence_incomplete(self) -> bool | None:
        """True if the trace holds too little of what the rule needed."""
        return self.outcome == "defeated" or None

    @computed_field(exclude_if=_is_none)
    @property
    def evidence(self) -> list[Evidence] | None:
        """The first 25 of: the measured value, the findings' places, and the other facts."""
        if not self.findings:
            return self.facts
        facts = self.facts or []
        counts = [fact for fact in facts if isinstance(fact, CountEvidence)]
        places = [span for finding in self.findings[:MAX_EVIDENCE] for span in finding.evidence]
        listed: list[Evidence] = [*counts, *places, *(f for f in facts if f not in counts)]
        return listed[:MAX_EVIDENCE] or None

    @property
    def fired(self) -> bool:
        """Whether the rule ran and found a fault."""
        return self.outcome == "fail"

    @property
    def is_routine(self) -> bool:
        """Whether it is a measurement at its default threshold, which reports leave out."""
        if self.kind is not Kind.MEASUREMENT or self.role != "advisory":
            return False
        counts = (fact for fact in self.facts or () if isinstance(fact, CountEvidence))
        return all(count.threshold_source == "default" for count in counts)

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

    reason: str
    risk: Risk | None = None
    confidence: Literal["decisive", "marginal"] | None = None
    also: list[Layer] | None = None

    _nulls = always_written("risk")

    @computed_field
    @property
    def passed(self) -> bool:
        """Whether the state is `pass`."""
        return self.state == "pass"

    @property
    def lacks_content(self) -> bool:
        """Whether it is unknown because the trace has no answer and no call to read."""
        layers = [self, *(self.also or ())]
        missing = (layer.by for layer in layers if layer.basis == "required_evidence_missing")
        return self.state == "unknown" and CONTENT in next(missing, ())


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
    packs_hash: str | None = None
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

    _nulls = always_written("score", "passed")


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

    @computed_field
    @property
    def passed(self) -> bool:
        """Whether the verdict is `pass`."""
        return self.verdict.passed

    @property
    def failures(self) -> list[RuleResult]:
        """The rules that fired: those that can decide a verdict first, then the worst first."""
        fired = [result for result in self.rule_results if result.fired]
        return sorted(fired, key=lambda result: (result.role == "advisory", -result.severity.rank))

    def to_wire(self) -> dict[str, Any]:
        """Return the JSON form, verdict first."""
        wire = super().to_wire()
        return {"verdict": wire["verdict"], **wire}
