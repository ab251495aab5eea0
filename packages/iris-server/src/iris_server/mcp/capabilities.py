"""What a running server can do, as the resource and the HTTP route describe it."""

from typing import Any

from iris_core.model.base import CamelWire, Wire, always_written
from iris_core.model.vocabulary import QUESTIONS
from iris_core.rules.custom.definition import MAX_INLINE_RULES
from iris_core.rules.custom.patterns import TIME_LIMIT_SECONDS
from iris_core.version import VERSION

from ..citations.report import MOST_CITATIONS
from ..judge.status import citation_status, judge_status
from ..services.rule_catalog import PackRule, built_in_rules
from ..services.runtime import Runtime
from .catalog import PROMPT, RESOURCES, TOOLS

_NO_MASKER = "No masker is installed, so secrets are shown as sent. Install iris-rules-safety."


class QuestionRules(Wire):
    """The rules that answer one question about a run."""

    id: str
    rules: list[str]


class Capabilities(CamelWire):
    """The rules, limits and features in force."""

    version: str
    transport: str | None
    questions: list[QuestionRules]
    rules: list[PackRule]
    eval_types: list[str]
    custom_rules: dict[str, int]
    packs: list[str]
    problems: list[str]
    masking: dict[str, bool | str]
    judge: dict[str, Any]
    citations: dict[str, bool | float]
    dashboard: dict[str, bool | str | None]
    limits: dict[str, int | float]
    retention: dict[str, float]
    tools: list[str]
    resources: list[str]
    prompts: list[str]

    _nulls = always_written("transport")


def capabilities(runtime: Runtime) -> Capabilities:
    """Describe the server from its settings and the plugins that it loaded."""
    iris, url = runtime.iris, runtime.dashboard_url
    ruleset, deployed, rules = iris.evaluator.ruleset, iris.rules.read(), built_in_rules(iris)
    asked = dict.fromkeys([*QUESTIONS, *(rule.question for rule in rules if rule.question)])
    return Capabilities(
        version=VERSION,
        transport=runtime.transport,
        questions=[
            QuestionRules(id=question, rules=[r.name for r in rules if r.question == question])
            for question in asked
        ],
        rules=rules,
        eval_types=ruleset.categories,
        custom_rules={
            "count": len(deployed.rules),
            "enabled": sum(rule.enabled for rule in deployed.rules),
            "quarantined": len(deployed.quarantined),
        },
        packs=[str(pack) for pack in iris.evaluator.plugins.packs if pack.module is not None],
        problems=[problem.message for problem in ruleset.problems],
        masking={"enabled": True}
        if iris.evaluator.maskers
        else {"enabled": False, "note": _NO_MASKER},
        judge=judge_status(iris.server.judge),
        citations=citation_status(iris.server.citations),
        dashboard={"enabled": url is not None, "url": url, "mode": runtime.mode},
        limits={
            "customRulesPerCall": MAX_INLINE_RULES,
            "regexBudgetMs": round(TIME_LIMIT_SECONDS * 1000),
            "httpRateLimitPerMin": iris.server.security.rate_limit.api,
            "citationsPerCall": MOST_CITATIONS,
            "requestBytes": runtime.request_limit[0],
            "batchTraces": iris.server.security.batch_traces,
            **iris.settings.limits.to_wire(),
        },
        retention=iris.server.retention.to_wire(),
        tools=list(TOOLS),
        resources=[resource.uri for resource in RESOURCES],
        prompts=[PROMPT],
    )
