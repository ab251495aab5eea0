"""Stored traces and evaluations as MCP returns them: masked, shortened and fenced."""

from dataclasses import replace
from typing import Any

from iris_core.judging.masking import mask_json, masked_evaluation

from ..services.iris import Iris
from ..services.replies import BriefEvaluation, TraceList
from ..services.showing import masked_hit, masked_record, masked_trace
from ..store.records import Particulars, StoredEvaluation, TraceDetail, TraceHit, TracePage
from .evaluations import evaluation_reply, fixes_of
from .fitting import REPLY_BYTES, first_fitting, size
from .tool import Reply
from .untrusted import WHOLE, Allowance, Fence

_ROOMY, _TIGHT, _BRIEF = Allowance(500, 20), Allowance(160, 3), Allowance(40, 3)
_REASON = Allowance(160, 6)
# All that a brief entry has, so that 15 failures fit in a reply.
_ESSENTIAL = ("trace_id", "verdict", "agent_name", "timestamp", "output")
_ONE_TRACE = (Allowance(4000, 200), Allowance(1000, 50), Allowance(300, 20))
_SHOWN_EVALUATIONS = 10
_EVALUATION_ROOM = 6_000
# The keys of an evaluation whose words may quote the trace.
_QUOTING = frozenset({"reason", "problem", "message", "label", "toolName"})


def trace_page(
    iris: Iris, page: TracePage, *, whole: bool, fit: bool, summary: Reply | None
) -> Reply:
    """Return a page of traces, without their spans. With `fit`, it ends where a reply is full."""
    fence = Fence()
    envelope = TraceList.of(replace(page, traces=[])).to_wire()
    if search := envelope.get("search"):
        search["terms"] = mask_json(search["terms"], iris.evaluator.maskers)
    if summary:
        agents = mask_json(summary["top_agents"], iris.evaluator.maskers)
        envelope["summary"] = summary | {"top_agents": fence.around("top_agents", agents)}
    envelope["untrusted"] = fence.notice
    allowances = (WHOLE,) if whole else (*_ONE_TRACE * (page.total == 1), _ROOMY, _TIGHT, _BRIEF)
    room = REPLY_BYTES - size(envelope) - size({"next_offset": page.total})
    hits: list[Reply] = []
    for hit in page.traces:
        masked = _masked_hit(iris, hit, with_fixes=page.total == 1)
        room -= size(_listed(fence, masked, allowances[-1])) + 1
        if fit and hits and room < 0:
            envelope["limit"] = len(hits)
            break
        hits.append(masked)
    if page.offset + len(hits) < page.total:
        envelope["next_offset"] = page.offset + len(hits)
    return first_fitting(
        envelope | {"traces": [_listed(fence, hit, allowance) for hit in hits]}
        for allowance in allowances
    )


def trace_detail(iris: Iris, detail: TraceDetail) -> Reply:
    """Return one trace with its spans, its newest evaluation, and the verdicts of older ones."""
    fence = Fence()
    trace = masked_trace(iris, detail.trace, detail.evaluation)
    spans = trace.pop("spans", [])
    latest = detail.evaluations[:_SHOWN_EVALUATIONS]
    shown = [masked_evaluation(stored.evaluation, iris.evaluator.maskers) for stored in latest]
    evaluations = [evaluation_reply(newest, _EVALUATION_ROOM) for newest in shown[:1]]
    evaluations += (BriefEvaluation.of(older).to_wire() for older in shown[1:])
    rest = {"evals": _fenced_quotes(fence, evaluations), "untrusted": fence.notice}
    return first_fitting(
        {
            "trace": _fenced(fence, trace, allowance),
            "spans": fence.around("spans", spans, allowance),
            **rest,
        }
        for allowance in _ONE_TRACE
    )


def stored_evaluation(iris: Iris, stored: StoredEvaluation) -> Reply:
    """Return one evaluation in full, with the text that it judged."""
    fence = Fence()
    record = masked_record(iris, stored)
    beside = {key: record.pop(key) for key in Particulars.model_fields if key in record}
    return {
        **_fenced_quotes(fence, record),
        **_fenced(fence, beside, _ONE_TRACE[1]),
        "untrusted": fence.notice,
    }


def with_fenced(iris: Iris, reply: Reply, *keys: str) -> Reply:
    """Mask and fence the parts of a reply that hold names which senders chose."""
    fence = Fence()
    parts = mask_json({key: reply[key] for key in keys if key in reply}, iris.evaluator.maskers)
    fenced = _fenced(fence, parts, WHOLE)
    return reply | fenced | ({"untrusted": fence.notice} if fenced != parts else {})


def _masked_hit(iris: Iris, hit: TraceHit, *, with_fixes: bool) -> Reply:
    wire = masked_hit(iris, hit)
    wire.pop("spans", None)  # They repeat the calls and messages many times over.
    lead: Reply = {key: wire[key] for key in ("trace_id", "verdict") if key in wire}
    if with_fixes and hit.evaluation and (fixes := fixes_of(hit.evaluation)):
        lead["fix"] = fixes
    return lead | wire


def _listed(fence: Fence, hit: Reply, allowance: Allowance) -> Reply:
    if allowance is _BRIEF:
        hit = {key: value for key, value in hit.items() if key in _ESSENTIAL}
    listed = _fenced(fence, hit, allowance)
    if verdict := hit.get("verdict"):
        listed["verdict"] = fence.around("verdict", verdict, _REASON)
    return listed


def _fenced(fence: Fence, fields: Reply, allowance: Allowance) -> Reply:
    return {name: fence.around(name, value, allowance) for name, value in fields.items()}


def _fenced_quotes(fence: Fence, value: Any) -> Any:
    if isinstance(value, list):
        return [_fenced_quotes(fence, item) for item in value]
    if not isinstance(value, dict):
        return value
    if "ruleName" in value and not value.keys() & {"findings", "warnings", "evidence"}:
        return value
    return {
        key: fence.around(key, item) if key in _QUOTING else _fenced_quotes(fence, item)
        for key, item in value.items()
    }
