"""Rules: what is in force, how far each can be trusted, and who changed what."""

import json
from collections import Counter

from litestar import Response

from iris_core.rules.docs import docs_of, settings_of
from iris_core.rules.expectations import EXPECTATION_RULES
from iris_core.rules.ruleset import ActiveRule
from iris_server.services import rules
from iris_server.services.audit import audit_log
from iris_server.services.errors import NotFoundError
from iris_server.services.failures import findings_by_rule
from iris_server.services.rule_catalog import measured_rules

from ..visit import TheVisit

_AUDIT_ENTRIES = 200


def listing(visit: TheVisit) -> Response[bytes]:
    """List the deployed rules, and then the others by where they come from."""
    ruleset = visit.iris.evaluator.ruleset
    packs: dict[str | None, list[ActiveRule]] = {}
    for active in sorted(ruleset.rules, key=lambda active: -active.severity.rank):
        if active.rule_id is None:
            packs.setdefault(active.pack, []).append(active)
    return visit.render(
        "rules.html",
        packs=packs,
        deployed=rules.deployed_rules(visit.iris),
        problems=[*(problem.message for problem in ruleset.problems), *ruleset.warnings],
        summary=summary,
        accuracy=measured_rules(visit.iris),
        findings=findings_by_rule(visit.iris),
        nothing=Counter(),
    )


def show(visit: TheVisit) -> Response[bytes]:
    """Show one rule's manual, or a custom rule's definition."""
    name = visit.params.get("name", "")
    active = visit.iris.evaluator.ruleset.by_name.get(name) or EXPECTATION_RULES.get(name)
    deployed = next((r for r in rules.deployed_rules(visit.iris).rules if r.name == name), None)
    if not (active or deployed):
        raise NotFoundError("No rule has this name.")
    written = active.rule.model_dump(mode="json", by_alias=True) if active else {}
    return visit.render(
        "rule.html",
        name=name,
        active=active,
        deployed=deployed,
        docs=active and docs_of(type(active.rule)),
        settings=settings_of(type(active.rule)) if active and active.pack else (),
        chosen=deployed.definition.config if deployed else written,
        spelled=lambda value: (str if visit.is_admin else visit.masked)(
            json.dumps(value, ensure_ascii=False)
        ),
        proof=measured_rules(visit.iris).get(name),
        findings=findings_by_rule(visit.iris).get(name, Counter()),
    )


def audit(visit: TheVisit) -> Response[bytes]:
    """List the last changes to rules, and deletions."""
    return visit.render("audit.html", entries=audit_log(visit.iris, _AUDIT_ENTRIES))


def switch(visit: TheVisit) -> Response[bytes]:
    """Enable or disable a deployed rule."""
    is_enabled = visit.form.get("enabled") == "true"
    rules.set_rule_enabled(visit.iris, visit.form.get("id", ""), is_enabled)
    notice = "enabled" if is_enabled else "disabled"
    return visit.redirect(visit.form.get("next", "/rules"), notice=notice)


def delete(visit: TheVisit) -> Response[bytes]:
    """Delete a deployed rule."""
    if not rules.delete_rule(visit.iris, visit.form.get("id", "")):
        raise NotFoundError("No deployed rule has this id.")
    return visit.redirect("/rules", notice="rule_deleted")


def summary(active: ActiveRule) -> str:
    """Return what a rule finds, in one sentence."""
    return docs_of(type(active.rule)).summary
