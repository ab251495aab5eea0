"""The closed sets of words that rules and evaluations use."""

from enum import StrEnum
from typing import Literal

State = Literal["pass", "fail", "unknown"]
Role = Literal["gate", "veto", "risk", "advisory"]
RuleOrigin = Literal["built-in", "custom", "plugin"]
SkipClass = Literal["not_applicable", "defeated", "config_invalid", "error"]
RuleOutcome = Literal["pass", "fail", "timed_out", SkipClass]
Basis = Literal[
    "no_rules",
    "policy_gate",
    "detector_veto",
    "critical_unknown",
    "required_evidence_missing",
    "risk_over_loss",
    "clean",
]

ALL_CATEGORIES = "all"
CUSTOM_CATEGORY = "custom"
CONTENT = "content"
"""What a verdict lists as missing when the trace has no answer and no call to read."""

UNMASKED = "unmasked_text"
"""What a verdict lists as missing when masks hide part of what the agent said or sent."""

QUESTIONS = (
    "safe_output",
    "grounded",
    "complete",
    "relevant",
    "task_completed",
    "tool_use_correct",
    "within_budget",
)


class Kind(StrEnum):
    """The kind of claim that a rule makes, which decides how it can affect a verdict."""

    MEASUREMENT = "measurement"
    POLICY = "policy"
    DETECTION = "detection"
    INFERENCE = "inference"
    JUDGMENT = "judgment"
    VERIFICATION = "verification"


class Need(StrEnum):
    """Something that a trace must hold for a rule to run."""

    OUTPUT = "output"
    INPUT = "input"
    EXPECTED = "expected"
    TOOL_CALLS = "tool_calls"
    TOOL_OUTPUTS = "tool_outputs"
    TOOLS_CATALOGUE = "tools_catalogue"
    COST = "cost"
    TOKENS = "tokens"
    CITATIONS = "citations"


class Severity(StrEnum):
    """How bad a failure is. It orders failures, and `CRITICAL` vetoes."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        """0 for the mildest, 3 for the worst."""
        return list(Severity).index(self)
