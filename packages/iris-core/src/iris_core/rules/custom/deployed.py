"""Deployed rules, wherever they are kept. An entry that is invalid is set aside, never lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import Field, ValidationError

from ...model.acceptance import Acceptance
from ...model.base import Options
from ...model.fields import Instant, String
from ...model.validation import explain
from ...model.vocabulary import Severity
from .definition import InvalidRuleError, RuleDefinition
from .types import build_rule

_NEVER_GATES = ("low", "medium")


class DeployedRule(Options):
    """One entry of `custom-rules.json`."""

    id: String = Field(min_length=1, max_length=80)
    name: String = Field(min_length=1, max_length=80)
    description: String = Field(default="", max_length=500)
    eval_type: String = Field(default="custom", min_length=1, max_length=80)
    severity: Severity
    enabled: bool = True
    version: int = 1
    definition: RuleDefinition
    created_at: Instant | None = None
    updated_at: Instant | None = None
    source_moment_id: String | None = None


class Quarantined(NamedTuple):
    """An entry that cannot run. It `may_gate` unless it is plainly disabled or mild."""

    id: str
    name: str
    reason: str
    may_gate: bool


@dataclass(frozen=True)
class Deployed:
    """The deployed rules at one moment."""

    rules: tuple[DeployedRule, ...] = ()
    quarantined: tuple[Quarantined, ...] = ()
    acceptances: tuple[Acceptance, ...] = ()


NOTHING_DEPLOYED = Deployed()


def sort_entries(entries: Sequence[Any], where: str, accepted: Sequence[Any] = ()) -> Deployed:
    """Tell the entries that can run from those that cannot. `where` names their file or table."""
    rules, quarantined = [], []
    for position, entry in enumerate(entries):
        try:
            rules.append(_usable(entry))
        except InvalidRuleError as error:
            written = entry if isinstance(entry, dict) else {}
            name = str(written.get("name") or f"rules[{position}]")[:80]
            is_harmless = written.get("enabled") is False or written.get("severity") in _NEVER_GATES
            reason = f"{where}: rules[{position}] ({name}) cannot run: {error}"
            quarantined.append(
                Quarantined(str(written.get("id", "")), name, reason, not is_harmless)
            )
    acceptances = []
    for position, entry in enumerate(accepted):
        try:
            acceptances.append(Acceptance.model_validate(entry))
        except ValidationError as error:
            name = f"accepted[{position}]"
            reason = f"{where}: {name} accepts nothing: {explain(error, Acceptance)}"
            quarantined.append(Quarantined("", name, reason, may_gate=False))
    return Deployed(tuple(rules), tuple(quarantined), tuple(acceptances))


def _usable(entry: Any) -> DeployedRule:
    try:
        rule = DeployedRule.model_validate(entry)
    except ValidationError as error:
        raise InvalidRuleError(explain(error, DeployedRule)) from None
    build_rule(rule.definition)
    return rule
