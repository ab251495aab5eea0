"""From a definition to the rule that it describes."""

from functools import cache

from pydantic import ValidationError

from ...model.validation import explain
from ..rule import Rule
from .definition import InvalidRuleError, RuleDefinition


@cache
def rule_classes() -> tuple[type[Rule], ...]:
    """Return the class of each custom type. Most runs have no custom rule, and load none."""
    from . import checks
    from .action_policy import ActionPolicy
    from .llm_judge import LlmJudge

    return (
        checks.RegexMatch,
        checks.RegexNoMatch,
        checks.MinLength,
        checks.MaxLength,
        checks.ContainsKeywords,
        checks.ExcludesKeywords,
        checks.JsonSchema,
        checks.CostThreshold,
        ActionPolicy,
        LlmJudge,
    )


def rule_class_of(rule_type: str) -> type[Rule]:
    """Return the class of a custom type. Its fields are the type's `config`."""
    return {found.meta.name: found for found in rule_classes()}[rule_type]


def build_rule(definition: RuleDefinition) -> Rule:
    """Return the rule, or raise `InvalidRuleError` saying what is wrong with its config."""
    rule_class = rule_class_of(definition.type)
    try:
        return rule_class.model_validate(definition.config)
    except ValidationError as error:
        raise InvalidRuleError(f"config: {explain(error, rule_class)}") from None
