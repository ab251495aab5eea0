"""The routes under `/api/v1`. A handler's docstring is its summary in the docs.

`opt["refusals"]` adds to the statuses that every route can give.
"""

from dataclasses import replace
from typing import Annotated, Any

import anyio.to_thread
from litestar import Request, Response, Router, delete, get, patch, post
from litestar.exceptions import HTTPException
from litestar.params import FromPath, HeaderParameter, JSONBody, RawBody
from pydantic import Field

from iris_core.model.base import Strict, Wire
from iris_core.model.fields import Name
from iris_core.model.trace import Trace
from iris_core.rules.custom.definition import InvalidRuleError
from iris_core.rules.custom.deployed import DeployedRule

from ..citations.report import CitationReport
from ..mcp.capabilities import Capabilities, capabilities
from ..services import cases, citing, comparing, judging, preview, recording, rules, runs, traces
from ..services.comparison import Comparison
from ..services.errors import NotFoundError
from ..services.evaluations import list_evaluations
from ..services.health import Health, health
from ..services.replies import (
    BriefEvaluation,
    EvaluationList,
    StoredBatch,
    StoredInBatch,
    StoredOne,
    TraceList,
    TraceRecord,
)
from ..services.rule_catalog import PackRule, built_in_rules, quarantined_rules
from ..services.showing import masked_detail, masked_hit, masked_record
from ..store.queries import EvaluationQuery, TraceQuery
from . import triage
from .binding import Query, TheIris, TheRuntime, shown
from .guard import INGEST, READ
from .posted_traces import posted_traces

_IdempotencyKey = Annotated[
    str | None,
    HeaderParameter(
        name="Idempotency-Key",
        max_length=255,
        description="Makes a repeated request store once, and get the same traces back.",
    ),
]
_JUDGE_REFUSALS = {
    402: "The call could cost more than the cap, or than is left of the day's budget.",
    404: "The trace_id is unknown.",
    409: "The judge is off. The message says how to turn it on.",
    502: "The model gave no verdict. `kind` says why.",
}


class SummaryQuery(Strict):
    hours: int = Field(24, ge=1, le=8760, description="How far back to look.")


class RunsQuery(Strict):
    limit: int = Field(50, ge=1, le=500)


class CaseQuery(Strict):
    run: Name | None = Field(None, description="Only this run's attempts.")


class RuleSwitch(Strict):
    enabled: bool = Field(strict=True)


class SwitchedRule(Wire):
    rule: DeployedRule


class PackRules(Wire):
    rules: list[PackRule]


@post(
    "/traces",
    sync_to_thread=True,
    opt={
        **INGEST,
        "batch_of": Trace,
        "refusals": {409: "The Idempotency-Key was used with another body."},
    },
)
def post_traces(
    runtime: TheRuntime, request: Request[Any, Any, Any], body: RawBody, key: _IdempotencyKey = None
) -> StoredOne | StoredBatch:
    """Store and evaluate one trace, or a batch as an array or NDJSON."""
    sent = posted_traces(runtime, body, request.content_type[0])
    batch = [sent] if isinstance(sent, Trace) else sent
    logged = recording.log_traces(
        runtime.iris, batch, source="http", idempotency_key=key, alerts="all"
    )
    if isinstance(sent, Trace):
        return StoredOne.of(logged[0], evaluation=logged[0].evaluation)
    results = [
        StoredInBatch.of(one, evaluation=one.evaluation and BriefEvaluation.of(one.evaluation))
        for one in logged
    ]
    stored = {result.trace_id for result in results if result.status == "stored"}
    return StoredBatch(status="stored", count=len(stored), results=results)


@get("/traces", opt=READ, sync_to_thread=True)
def get_traces(iris: TheIris, asked: Query[TraceQuery]) -> TraceList:
    """Filter, search and sort traces."""
    page = traces.get_traces(iris, asked)
    rest = TraceList.of(replace(page, traces=[], search=None)).to_wire()
    return shown(
        iris,
        TraceList.of(page),
        lambda: rest | {"traces": [masked_hit(iris, hit) for hit in page.traces]},
    )


@get("/traces/{trace_id:path}", opt=READ, sync_to_thread=True)
def get_trace(iris: TheIris, trace_id: FromPath[str]) -> TraceRecord:
    """Read a trace with its spans and evaluations."""
    detail = traces.get_trace(iris, trace_id)
    return shown(iris, TraceRecord.of(detail), lambda: masked_detail(iris, detail))


@get("/evaluations", opt=READ, sync_to_thread=True)
def get_evaluations(iris: TheIris, asked: Query[EvaluationQuery]) -> EvaluationList:
    """List evaluations, newest first, without superseded ones."""
    found, total = list_evaluations(iris, asked)
    return shown(
        iris,
        EvaluationList(results=[stored.record() for stored in found], total=total),
        lambda: {"results": [masked_record(iris, stored) for stored in found], "total": total},
    )


@get("/summary", opt=READ, sync_to_thread=True)
def get_summary(iris: TheIris, asked: Query[SummaryQuery]) -> traces.Summary:
    """Total the recent traces."""
    return shown(iris, traces.get_summary(iris, asked.hours))


@get("/health", opt={"probe": True})
async def get_health(runtime: TheRuntime) -> Response[Health]:
    """Say whether the store answers. Needs no key."""
    # In a thread of its own, so that it answers while every worker is busy.
    found = await anyio.to_thread.run_sync(health, runtime)
    if found.status == "ok":
        return Response(found)
    return Response(found, status_code=503, headers={"Retry-After": "5"})


@get("/capabilities", opt=READ, sync_to_thread=True)
def get_capabilities(runtime: TheRuntime) -> Capabilities:
    """Describe the rules, limits and features in force."""
    return capabilities(runtime)


@get("/runs", opt=READ, sync_to_thread=True)
def get_runs(iris: TheIris, asked: Query[RunsQuery]) -> runs.RunList:
    """List runs, latest first."""
    return shown(iris, runs.list_runs(iris, asked.limit))


@get("/runs/{run_id:path}", opt=READ, sync_to_thread=True)
def get_run(iris: TheIris, run_id: FromPath[str]) -> runs.RunDetail:
    """Read a run, with one result for each trace."""
    return shown(iris, runs.get_run(iris, run_id))


@get("/cases/{case_key:path}", opt=READ, sync_to_thread=True)
def get_case(iris: TheIris, case_key: FromPath[str], asked: Query[CaseQuery]) -> cases.CaseDetail:
    """Read every attempt at one case."""
    return shown(iris, cases.get_case(iris, case_key, asked.run))


@post("/compare", status_code=200, opt=READ, sync_to_thread=True)
def compare_runs(iris: TheIris, data: JSONBody[comparing.CompareRequest]) -> Comparison:
    """Say whether one run is worse or better than another."""
    return shown(iris, comparing.compare_runs(iris, data.before, data.after, force=data.force))


@get("/rules/builtin", opt=READ, sync_to_thread=True)
def get_built_in_rules(iris: TheIris) -> PackRules:
    """List the installed packs' rules, with their measured accuracy."""
    return PackRules(rules=built_in_rules(iris))


@get("/rules/custom", opt=READ, sync_to_thread=True)
def get_custom_rules(iris: TheIris) -> rules.CustomRules:
    """List the deployed rules, and those that cannot run."""
    deployed = rules.deployed_rules(iris)
    broken = quarantined_rules(deployed)
    return shown(iris, rules.CustomRules(rules=list(deployed.rules), quarantined=broken))


@post(
    "/rules/custom",
    sync_to_thread=True,
    opt={"refusals": {409: "The name is taken, and `replace` was not set."}},
)
def deploy_rule(iris: TheIris, data: JSONBody[rules.DeployRequest]) -> rules.Deployment:
    """Deploy a rule. It applies at once, in every process."""
    return rules.deploy_rule(iris, data)


@post(
    "/rules/custom/preview",
    status_code=200,
    sync_to_thread=True,
    opt={"refusals": {422: "The rule cannot run."}},
)
def preview_rule(iris: TheIris, data: JSONBody[preview.PreviewRequest]) -> preview.Preview:
    """Try a rule on recent traces without deploying it."""
    try:
        return preview.preview_rule(iris, data)
    except InvalidRuleError as error:
        raise HTTPException(str(error), status_code=422) from None


@patch("/rules/custom/{rule_id:path}", sync_to_thread=True)
def switch_rule(iris: TheIris, rule_id: FromPath[str], data: JSONBody[RuleSwitch]) -> SwitchedRule:
    """Turn a deployed rule on or off."""
    return SwitchedRule(rule=rules.set_rule_enabled(iris, rule_id, data.enabled))


@delete("/rules/custom/{rule_id:path}", sync_to_thread=True)
def delete_rule(iris: TheIris, rule_id: FromPath[str]) -> None:
    """Delete a deployed rule."""
    if not rules.delete_rule(iris, rule_id):
        raise NotFoundError("no deployed rule has this id")


@post("/judge", status_code=200, opt={"refusals": _JUDGE_REFUSALS})
async def judge_output(iris: TheIris, data: JSONBody[judging.JudgeRequest]) -> judging.Judgment:
    """Have a language model grade an answer."""
    return await judging.judge_output(iris, data)


@post("/citations/verify", status_code=200, opt={"refusals": _JUDGE_REFUSALS})
async def verify_citations(iris: TheIris, data: JSONBody[citing.CitationRequest]) -> CitationReport:
    """Check an answer's citations against their sources."""
    return await citing.verify_citations(iris, data)


def api_router() -> Router:
    """Return the routes."""
    handlers = [
        *(post_traces, get_traces, get_trace, get_evaluations, get_summary),
        *(get_health, get_capabilities, get_runs, get_run, get_case, compare_runs),
        *(
            get_built_in_rules,
            get_custom_rules,
            deploy_rule,
            preview_rule,
            switch_rule,
            delete_rule,
        ),
        *triage.HANDLERS,
        *(judge_output, verify_citations),
    ]
    return Router("/api/v1", route_handlers=handlers)
