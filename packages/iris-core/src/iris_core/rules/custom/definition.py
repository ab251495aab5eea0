"""How users write a custom rule."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, ValidationError

from ...errors import IrisError
from ...model.base import Options
from ...model.fields import JsonObject, String
from ...model.validation import explain
from ...model.vocabulary import Severity

MAX_INLINE_RULES = 10

RuleType = Literal[
    "regex_match",
    "regex_no_match",
    "min_length",
    "max_length",
    "contains_keywords",
    "excludes_keywords",
    "json_schema",
    "cost_threshold",
    "action_policy",
    "llm_judge",
]


class InvalidRuleError(IrisError):
    """A custom rule cannot be used."""


class RuleDefinition(Options):
    """A custom rule. `config` is checked when the rule is built, by `types.build_rule`."""

    name: String = Field(min_length=1, max_length=80)
    type: RuleType
    config: JsonObject = Field(default={})
    weight: float = Field(default=1.0, gt=0, le=1e6)
    severity: Severity | None = None


def parse_definition(written: Any) -> RuleDefinition:
    """Validate a definition's shape, or raise `InvalidRuleError`."""
    try:
        return RuleDefinition.model_validate(written)
    except ValidationError as error:
        raise InvalidRuleError(explain(error, RuleDefinition)) from None


def parse_inline(written: Sequence[Any]) -> list[RuleDefinition]:
    """Validate the rules that came with one call."""
    if len(written) > MAX_INLINE_RULES:
        raise InvalidRuleError(f"custom_rules: at most {MAX_INLINE_RULES} a call. Deploy the rest.")
    definitions = []
    for position, item in enumerate(written):
        try:
            definitions.append(parse_definition(item))
        except InvalidRuleError as error:
            raise InvalidRuleError(f"custom_rules[{position}]: {error}") from None
    return definitions
