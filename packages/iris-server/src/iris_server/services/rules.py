"""Deploy, switch and delete custom rules. Each change is live at once, and is audited."""

import secrets
from datetime import UTC, datetime
from typing import Any

from pydantic import Field

from iris_core.errors import IrisError, suggestion
from iris_core.model.base import Options, Wire
from iris_core.model.fields import JsonObject, String
from iris_core.model.vocabulary import ALL_CATEGORIES, CUSTOM_CATEGORY, Severity
from iris_core.rules.custom.definition import InvalidRuleError, RuleDefinition, parse_definition
from iris_core.rules.custom.deployed import Deployed, DeployedRule, sort_entries
from iris_core.rules.custom.types import build_rule

from ..store.records import AuditEntry
from .errors import DuplicateRuleError, NotFoundError
from .iris import Iris


class DeployRequest(Options):
    """A custom rule to put in force."""

    name: String = Field(min_length=1, max_length=80)
    eval_type: String = Field(default=CUSTOM_CATEGORY, description="The category that runs it")
    definition: JsonObject = Field(description="{type, config, weight?}")
    description: String = Field(default="", max_length=500)
    severity: Severity = Field(default=Severity.MEDIUM, description="High and critical rules gate")
    source_moment_id: String | None = Field(default=None, max_length=200)
    replace: bool = Field(default=False, description="Replace a deployed rule of this name")


class Deployment(Wire):
    """A rule that is now in force, and those that it took the place of."""

    rule: DeployedRule
    replaced: list[dict[str, Any]] | None = None
    warning: str | None = None


def deployed_rules(iris: Iris) -> Deployed:
    """Return the deployed rules, and the entries that cannot run."""
    return iris.rules.read()


def deploy_rule(iris: Iris, request: DeployRequest, *, user: str = "local") -> Deployment:
    """Put a rule in force, or raise `InvalidRuleError` or `DuplicateRuleError`."""
    rule = _new_rule(iris, request)
    with iris.rules.editing() as entries:
        same_name = _having(entries, "name", rule.name)
        existing = [{key: e.get(key) for key in ("id", "evalType", "severity")} for e in same_name]
        if existing and not request.replace:
            message = f"A rule named {rule.name} is deployed. Set replace, or choose another name."
            raise DuplicateRuleError(message, existing)
        entries[:] = [*(entry for entry in entries if entry not in same_name), rule.to_wire()]
    for entry in same_name:
        _audit(iris, "rule.delete", user, entry, replacedBy=rule.id)
    _audit(iris, "rule.deploy", user, rule.to_wire(), severity=rule.severity.value)
    warning = f"Replaced the earlier rule named {rule.name}." if existing else None
    return Deployment(rule=rule, replaced=existing or None, warning=warning)


def delete_rule(iris: Iris, rule_id: str, *, user: str = "local") -> bool:
    """Delete a rule, even one that cannot run, and return whether there was one."""
    with iris.rules.editing() as entries:
        deleted = _having(entries, "id", rule_id)
        entries[:] = [entry for entry in entries if entry not in deleted]
    for entry in deleted:
        _audit(iris, "rule.delete", user, entry)
    return bool(deleted)


def set_rule_enabled(
    iris: Iris, rule_id: str, enabled: bool, *, user: str = "local"
) -> DeployedRule:
    """Switch a rule on or off, or raise `NotFoundError`."""
    with iris.rules.editing() as entries:
        if not (found := _having(entries, "id", rule_id)):
            raise NotFoundError("No deployed rule has this id.")
        for entry in found:
            entry.update(enabled=enabled, updatedAt=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}")
        changed = sort_entries(found, rule_id)
        if changed.quarantined:
            raise InvalidRuleError(f"{changed.quarantined[0].reason}. Correct or delete it.")
    _audit(iris, "rule.toggle", user, found[0], enabled=enabled)
    return changed.rules[0]


def audit_log(iris: Iris, limit: int = 100) -> list[AuditEntry]:
    """Return the last changes, newest first."""
    return iris.audit.latest(limit)


def usable_definition(written: dict[str, Any], name: str) -> RuleDefinition:
    """Return a definition under this name, or raise `InvalidRuleError` if it could not run."""
    definition = parse_definition({**written, "name": name})
    build_rule(definition)
    return definition


def _new_rule(iris: Iris, request: DeployRequest) -> DeployedRule:
    ruleset, name = iris.evaluator.ruleset, request.name.strip()
    categories = [category for category in ruleset.categories if category != ALL_CATEGORIES]
    if request.eval_type not in categories:
        raise IrisError(f"eval_type: is no category. {suggestion(request.eval_type, categories)}")
    if (taken := ruleset.by_name.get(name)) and taken.rule_id is None:
        raise InvalidRuleError(f"name: {name} belongs to a pack or the project file. Rename it.")
    definition, now = usable_definition(request.definition, name), datetime.now(UTC)
    is_chosen = "severity" in request.model_fields_set
    return DeployedRule(
        id=f"rule-{secrets.token_hex(4)}",
        name=name,
        description=request.description,
        eval_type=request.eval_type,
        severity=request.severity if is_chosen else definition.severity or request.severity,
        definition=definition.model_copy(update={"severity": None}),
        created_at=now,
        updated_at=now,
        source_moment_id=request.source_moment_id,
    )


def _having(entries: list[Any], key: str, value: str) -> list[dict[str, Any]]:
    return [entry for entry in entries if isinstance(entry, dict) and entry.get(key) == value]


def _audit(iris: Iris, action: str, user: str, entry: dict[str, Any], **details: Any) -> None:
    iris.audit.append(
        AuditEntry(
            ts=datetime.now(UTC),
            action=action,
            user=user,
            rule_id=str(entry.get("id", "")),
            rule_name=str(entry.get("name", "")),
            details=details or None,
        )
    )
