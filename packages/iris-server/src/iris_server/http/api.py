"""The routes under `/api/v1`."""

from typing import Any

from litestar import Response
from litestar.exceptions import HTTPException
from pydantic import Field

from iris_core.errors import IrisError
from iris_core.model.base import Strict
from iris_core.model.fields import Name
from iris_core.model.trace import Trace
from iris_core.rules.custom.definition import InvalidRuleError

from .. import shapes
from ..services import (
    cases,
    comparing,
    evaluations,
    preview,
    recording,
    rules,
    runs,
    status,
    traces,
)
from ..services.errors import NotFoundError
from ..services.rule_catalog import built_in_rules, quarantined_rules
from ..shapes import shape
from ..store.queries import EvaluationQuery, TraceQuery
from .endpoint import Answer, Call, Endpoint
from .judge_routes import JUDGE_ENDPOINTS
from .otlp import OTLP
from .posted_traces import posted_traces
from .responses import json_response

_LONGEST_KEY = 255


class SummaryQuery(Strict):
    hours: int = Field(24, ge=1, le=8760, description="How far back to look.")


class RunsQuery(Strict):
    limit: int = Field(50, ge=1, le=500)


class CaseQuery(Strict):
    run: Name | None = Field(None, description="Only this run's attempts.")


class CompareRequest(Strict):
    before: Name = Field(description="The baseline run.")
    after: Name = Field(description="The run to check.")
    force: bool = Field(False, description="Compare though the rules, settings or agents differ.")


class RuleSwitch(Strict):
    enabled: bool = Field(strict=True)


def post_traces(call: Call) -> Answer:
    """Store and evaluate one trace, or a batch as an array or NDJSON."""
    key = call.headers.get("idempotency-key") or None
    if key and len(key) > _LONGEST_KEY:
        raise IrisError(f"Idempotency-Key: is longer than {_LONGEST_KEY} characters")
    sent = posted_traces(call)
    if isinstance(sent, Trace):
        return recording.log_trace(call.iris, sent, source="http", idempotency_key=key)
    logged = recording.log_traces(call.iris, sent, source="http", idempotency_key=key)
    stored = {one.trace.trace_id for one in logged if one.outcome != "deleted"}
    return {"status": "stored", "count": len(stored), "results": list(map(_in_brief, logged))}


def _in_brief(logged: recording.Logged) -> dict[str, Any]:
    brief = logged.model_copy(update={"evaluation": None}).to_wire()
    if logged.evaluation:
        brief["evaluation"] = shapes.verdict_only(logged.evaluation)
    return brief


def get_traces(call: Call) -> Answer:
    """Filter, search and sort traces."""
    return traces.get_traces(call.iris, call.query(TraceQuery))


def get_trace(call: Call) -> Answer:
    """Read a trace with its spans and evaluations."""
    return traces.get_trace(call.iris, call.id)


def get_evaluations(call: Call) -> Answer:
    """List evaluations, newest first, without superseded ones."""
    return evaluations.list_evaluations(call.iris, call.query(EvaluationQuery))


def get_summary(call: Call) -> Answer:
    """Total the recent traces."""
    return traces.get_summary(call.iris, call.query(SummaryQuery).hours)


def get_health(call: Call) -> Answer:
    """Say whether the store answers. Needs no key."""
    health = status.health(call.runtime)
    return health if health["status"] == "ok" else json_response(health, 503, {"Retry-After": "5"})


def get_capabilities(call: Call) -> Answer:
    """Describe the rules, limits and features in force."""
    return status.capabilities(call.runtime)


def get_runs(call: Call) -> Answer:
    """List runs, latest first."""
    return runs.list_runs(call.iris, call.query(RunsQuery).limit)


def get_run(call: Call) -> Answer:
    """Read a run, with one result for each trace."""
    return runs.get_run(call.iris, call.id)


def get_case(call: Call) -> Answer:
    """Read every attempt at one case."""
    return cases.get_case(call.iris, call.id, call.query(CaseQuery).run)


def compare_runs(call: Call) -> Answer:
    """Say whether one run is worse or better than another."""
    sent = call.body(CompareRequest)
    return comparing.compare_runs(call.iris, sent.before, sent.after, force=sent.force)


def get_built_in_rules(call: Call) -> Answer:
    """List the installed packs' rules, with their measured accuracy."""
    return {"rules": built_in_rules(call.iris)}


def get_custom_rules(call: Call) -> Answer:
    """List the deployed rules, and those that cannot run."""
    deployed = rules.deployed_rules(call.iris)
    return {
        "rules": [rule.to_wire() for rule in deployed.rules],
        "quarantined": quarantined_rules(deployed),
    }


def deploy_rule(call: Call) -> Answer:
    """Deploy a rule. It applies at once, in every process."""
    return rules.deploy_rule(call.iris, call.body(rules.DeployRequest))


def switch_rule(call: Call) -> Answer:
    """Turn a deployed rule on or off."""
    rule = rules.set_rule_enabled(call.iris, call.id, call.body(RuleSwitch).enabled)
    return {"rule": rule.to_wire()}


def delete_rule(call: Call) -> Answer:
    """Delete a deployed rule."""
    if not rules.delete_rule(call.iris, call.id):
        raise NotFoundError("no deployed rule has this id")
    return Response(b"", status_code=204)


def preview_rule(call: Call) -> Answer:
    """Try a rule on recent traces without deploying it."""
    try:
        return preview.preview_rule(call.iris, call.body(preview.PreviewRequest))
    except InvalidRuleError as error:
        raise HTTPException(str(error), status_code=422) from None


HEALTH = Endpoint(
    "GET",
    "/api/v1/health",
    get_health,
    shape(status="string", version="string", uptime_seconds="number", storage="string"),
    is_probe=True,
)
ENDPOINTS = (
    Endpoint(
        "POST",
        "/api/v1/traces",
        post_traces,
        shapes.extended(shapes.LOGGED, count="integer?", results="array?")
        | {"required": ["status"]},
        status=201,
        body=Trace,
        takes_batch=True,
        refusals={409: "The Idempotency-Key was used with another body."},
    ),
    Endpoint("GET", "/api/v1/traces", get_traces, shapes.TRACE_PAGE, query=TraceQuery),
    Endpoint(
        "GET",
        "/api/v1/traces/{trace_id}",
        get_trace,
        shape(trace="object", spans="array", evals={"type": "array", "items": shapes.EVALUATION}),
    ),
    Endpoint(
        "GET",
        "/api/v1/evaluations",
        get_evaluations,
        shape(results={"type": "array", "items": shapes.EVALUATION}, total="integer"),
        query=EvaluationQuery,
    ),
    Endpoint(
        "GET",
        "/api/v1/summary",
        get_summary,
        shape(
            total_traces="integer",
            avg_latency_ms="number?",
            total_cost_usd="number?",
            error_rate="number?",
            eval_pass_rate="number?",
            traces_per_hour="array",
            top_agents="array",
        ),
        query=SummaryQuery,
    ),
    OTLP,
    HEALTH,
    Endpoint(
        "GET",
        "/api/v1/capabilities",
        get_capabilities,
        shape(version="string", rules="array", judge="object", limits="object", tools="array"),
    ),
    Endpoint(
        "GET", "/api/v1/runs", get_runs, shape(runs="array", count="integer"), query=RunsQuery
    ),
    Endpoint("GET", "/api/v1/runs/{run_id}", get_run, shape(run="object", results="array")),
    Endpoint(
        "GET",
        "/api/v1/cases/{case_key}",
        get_case,
        shape(
            caseKey="string",
            attempts="integer",
            passed="integer",
            flaky="boolean",
            runs="array",
            results="array",
        ),
        query=CaseQuery,
    ),
    Endpoint("POST", "/api/v1/compare", compare_runs, shapes.COMPARISON, body=CompareRequest),
    Endpoint("GET", "/api/v1/rules/builtin", get_built_in_rules, shape(rules="array")),
    Endpoint(
        "GET", "/api/v1/rules/custom", get_custom_rules, shape(rules="array", quarantined="array")
    ),
    Endpoint(
        "POST",
        "/api/v1/rules/custom",
        deploy_rule,
        shapes.DEPLOYMENT,
        status=201,
        body=rules.DeployRequest,
        refusals={409: "The name is taken, and `replace` was not set."},
    ),
    Endpoint(
        "POST",
        "/api/v1/rules/custom/preview",
        preview_rule,
        shape(
            tracesEvaluated="integer",
            wouldPass="integer",
            wouldFail="integer",
            wouldSkip="integer",
            examples="array",
            windowSinceIso="string",
            sample="object?",
        ),
        body=preview.PreviewRequest,
        refusals={422: "The rule cannot run."},
    ),
    Endpoint(
        "PATCH",
        "/api/v1/rules/custom/{rule_id}",
        switch_rule,
        shape(rule="object"),
        body=RuleSwitch,
    ),
    Endpoint("DELETE", "/api/v1/rules/custom/{rule_id}", delete_rule, None, status=204),
    *JUDGE_ENDPOINTS,
)
