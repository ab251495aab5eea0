"""From a definition to the rule that it describes."""

from pydantic import ValidationError

from ...model.validation import explain
from ..rule import Rule
from .action_policy import ActionPolicy
from .checks import (
    ContainsKeywords,
    CostThreshold,
    ExcludesKeywords,
    JsonSchema,
    MaxLength,
    MinLength,
    RegexMatch,
    RegexNoMatch,
)
from .definition import InvalidRuleError, RuleDefinition
from .llm_judge import LlmJudge

RULE_CLASSES: tuple[type[Rule], ...] = (
    RegexMatch,
    RegexNoMatch,
    MinLength,
    MaxLength,
    ContainsKeywords,
    ExcludesKeywords,
    JsonSchema,
    CostThreshold,
    ActionPolicy,
    LlmJudge,
)
_BY_TYPE = {rule_class.meta.name: rule_class for rule_class in RULE_CLASSES}


def rule_class_of(rule_type: str) -> type[Rule]:
    """Return the class of a custom type. Its fields are the type's `config`."""
    return _BY_TYPE[rule_type]


def build_rule(definition: RuleDefinition) -> Rule:
    """Return the rule, or raise `InvalidRuleError` saying what is wrong with its config."""
    rule_class = rule_class_of(definition.type)
    try:
        return rule_class.model_validate(definition.config)
    except ValidationError as error:
        raise InvalidRuleError(f"config: {explain(error, rule_class)}") from None
