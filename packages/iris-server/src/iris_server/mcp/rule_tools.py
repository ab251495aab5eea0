"""The tools that list, deploy and delete rules."""

from collections.abc import Iterator

from pydantic import Field

from iris_core.model.base import Strict, Wire
from iris_core.model.fields import Name
from iris_core.model.vocabulary import ALL_CATEGORIES

from ..services import rules
from ..services.iris import Iris
from ..services.rule_catalog import PackRule, built_in_rules, quarantined_rules
from .fitting import first_fitting, paged
from .stored import with_fenced
from .tool import READS, Paged, Reply, Tool

# What the packs' rules give up, in this order, to leave room for the deployed ones.
_DETAILS = (
    (),
    ("mechanism", "classes", "version", "criticalSource"),
    ("proof", "question", "needs", "weight"),
    ("description",),
)


class ListArguments(Strict):
    eval_type: Name | None = Field(None, description="Only the deployed rules of this category.")
    enabled_only: bool = False
    offset: int = Field(0, ge=0, description="The last reply's next_offset.")


class DeleteArguments(Strict):
    rule_id: Name
    enabled: bool | None = Field(None, description="Turn the rule on or off, and keep it.")


class RuleList(rules.CustomRules, Paged):
    total: int
    enabled_count: int
    built_in: list[PackRule]


class RuleDeletion(Wire):
    rule_id: str
    deleted: bool
    enabled: bool | None = None


def _list_rules(iris: Iris, sent: ListArguments) -> Reply:
    deployed = rules.deployed_rules(iris)
    chosen = [
        rule
        for rule in deployed.rules
        if sent.eval_type in (None, ALL_CATEGORIES, rule.eval_type)
        and (rule.enabled or not sent.enabled_only)
    ]
    reply = RuleList(
        rules=chosen,
        quarantined=quarantined_rules(deployed),
        total=len(chosen),
        enabled_count=sum(rule.enabled for rule in chosen),
        built_in=[] if sent.offset else built_in_rules(iris),
    ).to_wire()
    fenced = with_fenced(iris, reply, "rules", "quarantined")
    reply = first_fitting(fenced | {"built_in": brief} for brief in _briefer(reply["built_in"]))
    return paged(reply, ["rules", "quarantined"], sent.offset)


def _briefer(described: list[Reply]) -> Iterator[list[Reply]]:
    described = [rule | {"proof": _headline(rule["proof"])} for rule in described]
    for keys in _DETAILS:
        described = [{k: v for k, v in rule.items() if k not in keys} for rule in described]
        yield described


def _headline(proof: Reply | None) -> Reply | None:
    return proof and {key: proof[key] for key in ("n", "precision", "recall")}


def _deploy_rule(iris: Iris, sent: rules.DeployRequest) -> Reply:
    return rules.deploy_rule(iris, sent).to_wire()


def _delete_rule(iris: Iris, sent: DeleteArguments) -> Reply:
    if sent.enabled is None:
        deleted = rules.delete_rule(iris, sent.rule_id)
        return RuleDeletion(rule_id=sent.rule_id, deleted=deleted).to_wire()
    rule = rules.set_rule_enabled(iris, sent.rule_id, sent.enabled)
    return RuleDeletion(rule_id=sent.rule_id, deleted=False, enabled=rule.enabled).to_wire()


LIST_RULES = Tool(
    "list_rules",
    "List the deployed custom rules (rules), those that cannot run (quarantined) and the "
    "installed packs' rules (built_in).",
    ListArguments,
    _list_rules,
    RuleList,
    hints=READS,
)
DEPLOY_RULE = Tool(
    "deploy_rule",
    "Add a custom rule to every later evaluation. Severity high or critical fails the verdict; "
    "low and medium only report.",
    rules.DeployRequest,
    _deploy_rule,
    rules.Deployment,
    notes={
        "definition": "{type, config}. Types and their config: regex_match, regex_no_match "
        "{pattern, flags}; min_length {min_length}; max_length {max_length}; contains_keywords "
        "{keywords, threshold}; excludes_keywords {keywords}; json_schema {schema}; "
        "cost_threshold {max_cost}; llm_judge {template or rubric, sample_rate}; "
        "action_policy {allow, deny}, each a list of "
        "{tool: glob, args?: {name: glob}, where?: {name: JSON Schema}, after?: tool}.",
    },
)
DELETE_RULE = Tool(
    "delete_rule",
    "Delete a deployed rule, or turn it on or off.",
    DeleteArguments,
    _delete_rule,
    RuleDeletion,
    hints=frozenset({"destructive"}),
)
