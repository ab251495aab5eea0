"""What a running server can do, and how it is."""

import time
from typing import Any

from iris_core.errors import IrisError
from iris_core.model.vocabulary import QUESTIONS
from iris_core.rules.custom.definition import MAX_INLINE_RULES
from iris_core.rules.custom.patterns import TIME_LIMIT_SECONDS
from iris_core.version import VERSION

from ..citations.report import MOST_CITATIONS
from ..judge.status import citation_status, judge_status
from ..mcp.catalog import PROMPT, RESOURCES, TOOLS
from .iris import Iris
from .rule_catalog import built_in_rules
from .rules import deployed_rules
from .runtime import Runtime
from .upkeep import storage_health


def capabilities(runtime: Runtime) -> dict[str, Any]:
    """Describe the server from its settings and the plugins that it loaded."""
    iris = runtime.iris
    ruleset, deployed, rules = iris.evaluator.ruleset, deployed_rules(iris), built_in_rules(iris)
    url, retention = runtime.dashboard_url, iris.server.retention
    return {
        "version": VERSION,
        "transport": runtime.transport,
        "questions": _questions(rules),
        "rules": rules,
        "evalTypes": ruleset.categories,
        "customRules": {
            "count": len(deployed.rules),
            "enabled": sum(rule.enabled for rule in deployed.rules),
            "quarantined": len(deployed.quarantined),
        },
        "packs": [str(pack) for pack in iris.evaluator.plugins.packs if pack.module is not None],
        "problems": [problem.message for problem in ruleset.problems],
        "masking": _masking(iris),
        "judge": judge_status(iris.server.judge),
        "citations": citation_status(iris.server.citations),
        "dashboard": {"enabled": url is not None, "url": url, "mode": runtime.mode},
        "limits": _limits(runtime),
        "retention": {"days": retention.days, "sweepIntervalHours": retention.sweep_interval_hours},
        "tools": list(TOOLS),
        "resources": [resource.uri for resource in RESOURCES],
        "prompts": [PROMPT],
    }


def health(runtime: Runtime) -> dict[str, Any]:
    """Check the store and the rules. Anyone may read this, so it names no path or count."""
    storage = storage_health(runtime.iris)
    rules_work = _rules_work(runtime.iris)
    judge = judge_status(runtime.iris.server.judge)
    return {
        "status": "ok" if storage.connected else "degraded",
        "version": VERSION,
        "uptime_seconds": round(time.monotonic() - runtime.started),
        "storage": "connected" if storage.connected else "disconnected",
        "driver": storage.driver,
        "search": storage.search,
        "checks": {
            "storage": "ok" if storage.connected else "fail",
            "rules_store": "ok" if rules_work else "fail",
            "migrations": storage.to_wire().get("migrations"),
        },
        "judge": {"enabled": judge["enabled"], "provider": judge["provider"]},
        "mode": runtime.mode,
    }


def _rules_work(iris: Iris) -> bool:
    try:
        return not deployed_rules(iris).quarantined
    except IrisError:
        return False


def _questions(rules: list[dict[str, Any]]) -> list[dict[str, Any]]:
    asked = dict.fromkeys([*QUESTIONS, *(rule["question"] for rule in rules if rule["question"])])
    return [
        {"id": question, "rules": [rule["name"] for rule in rules if rule["question"] == question]}
        for question in asked
    ]


def _masking(iris: Iris) -> dict[str, Any]:
    if iris.evaluator.maskers:
        return {"enabled": True}
    note = "No masker is installed, so secrets are shown as sent. Install iris-rules-safety."
    return {"enabled": False, "note": note}


def _limits(runtime: Runtime) -> dict[str, Any]:
    limits, security = runtime.iris.settings.limits, runtime.iris.server.security
    return {
        "customRulesPerCall": MAX_INLINE_RULES,
        "regexBudgetMs": round(TIME_LIMIT_SECONDS * 1000),
        "httpRateLimitPerMin": security.rate_limit.api,
        "citationsPerCall": MOST_CITATIONS,
        "requestBytes": runtime.request_limit[0],
        "batchTraces": security.batch_traces,
        **limits.to_wire(),
    }
