"""Deploy, edit, switch and delete custom rules. Each change is live at once, and is audited."""

import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from iris_core.errors import IrisError, suggestion
from iris_core.model.base import Options, Wire
from iris_core.model.fields import JsonObject, String
from iris_core.model.vocabulary import ALL_CATEGORIES, CUSTOM_CATEGORY, Severity
from iris_core.rules.custom.definition import InvalidRuleError, RuleDefinition, parse_definition
from iris_core.rules.custom.deployed import Deployed, DeployedRule, sort_entries
from iris_core.rules.custom.file import RulesFile
from iris_core.rules.custom.types import build_rule

from .audit import record_change
from .errors import DuplicateRuleError, NotFoundError
from .iris import Iris
from .rule_catalog import BrokenRule

EDITED_MEANWHILE = "Someone else has edited this rule meanwhile. Open it again."

_EDITABLE = {"name", "description", "severity", "definition", "updated_at"}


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


class CustomRules(Wire):
    """The deployed rules, and those that cannot run."""

    rules: list[DeployedRule]
    quarantined: list[BrokenRule]


def deployed_rules(iris: Iris) -> Deployed:
    """Return the deployed rules, and the entries that cannot run."""
    return iris.rules.read()


def deploy_rule(iris: Iris, request: DeployRequest) -> Deployment:
    """Put a rule in force, or raise `InvalidRuleError` or `DuplicateRuleError`."""
    rule = _new_rule(iris, request)
    with iris.rules.editing() as entries:
        replaced = _take_name(entries, rule, may_replace=request.replace)
        entries.append(rule.to_wire())
    for entry in replaced:
        record_change(iris, "rule.delete", entry, replacedBy=rule.id, before=entry)
    record_change(iris, "rule.deploy", rule.to_wire(), severity=rule.severity.value)
    warning = f"Replaced the earlier rule named {rule.name}." if replaced else None
    return Deployment(rule=rule, replaced=_in_brief(replaced) or None, warning=warning)


def edit_rule(iris: Iris, seen: DeployedRule, request: DeployRequest) -> DeployedRule:
    """Give a rule the request's name, description, severity and definition. All else stays.

    Raises what `deploy_rule` does, and `IrisError` if the rule is no longer as it was `seen`.
    """
    wanted = _new_rule(iris, request)
    changes = wanted.model_dump(mode="json", include=_EDITABLE, exclude_none=True)
    with iris.rules.editing() as entries:
        entry = _only(entries, seen.id)
        if entry.get("version", 1) != seen.version:
            raise IrisError(EDITED_MEANWHILE)
        before = dict(entry)
        entry.pop("updated_at", None)  # the other spelling of a key that is set now
        entry.update(changes, version=seen.version + 1)
        rule = DeployedRule.model_validate(entry)
        replaced = _take_name(entries, rule, may_replace=request.replace)
    for other in replaced:
        record_change(iris, "rule.delete", other, replacedBy=rule.id, before=other)
    record_change(iris, "rule.edit", entry, before=before)
    return rule


def import_rules(iris: Iris, path: Path) -> int:
    """Deploy the rules of a `custom-rules.json` whose names are free, and return how many."""
    found = RulesFile(path).read()
    if found.quarantined or not path.exists():
        raise IrisError(found.quarantined[0].reason if path.exists() else f"{path}: no such file.")
    with iris.rules.editing() as entries:
        new = [rule.to_wire() for rule in found.rules if not _having(entries, "name", rule.name)]
        entries += new
    with iris.rules.editing("accepted") as entries:
        entries += [a.to_wire() for a in found.acceptances if a.to_wire() not in entries]
    for entry in new:
        record_change(iris, "rule.deploy", entry, severity=entry["severity"])
    return len(new)


def delete_rule(iris: Iris, rule_id: str) -> bool:
    """Delete a rule, even one that cannot run, and return whether there was one."""
    with iris.rules.editing() as entries:
        deleted = _having(entries, "id", rule_id)
        entries[:] = [entry for entry in entries if entry not in deleted]
    for entry in deleted:
        record_change(iris, "rule.delete", entry, before=entry)
    return bool(deleted)


def set_rule_enabled(iris: Iris, rule_id: str, enabled: bool) -> DeployedRule:
    """Switch a rule on or off, or raise `NotFoundError`."""
    with iris.rules.editing() as entries:
        if not (found := _having(entries, "id", rule_id)):
            raise NotFoundError("No deployed rule has this id.")
        for entry in found:
            entry.update(enabled=enabled, updatedAt=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}")
        changed = sort_entries(found, rule_id)
        if changed.quarantined:
            raise InvalidRuleError(f"{changed.quarantined[0].reason}. Correct or delete it.")
    record_change(iris, "rule.toggle", found[0], enabled=enabled)
    return changed.rules[0]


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


def _only(entries: list[Any], rule_id: str) -> dict[str, Any]:
    if not (found := _having(entries, "id", rule_id)):
        raise NotFoundError("No deployed rule has this id.")
    return found[0]


def _take_name(entries: list[Any], rule: DeployedRule, may_replace: bool) -> list[dict[str, Any]]:
    """Remove and return the other rules of this name, or raise `DuplicateRuleError`."""
    others = [entry for entry in _having(entries, "name", rule.name) if entry.get("id") != rule.id]
    if others and not may_replace:
        message = f"A rule named {rule.name} is deployed. Set replace, or choose another name."
        raise DuplicateRuleError(message, _in_brief(others))
    entries[:] = [entry for entry in entries if entry not in others]
    return others


def _in_brief(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{key: entry.get(key) for key in ("id", "evalType", "severity")} for entry in entries]
