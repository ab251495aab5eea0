"""The tools that record, judge, find and delete traces."""

from pydantic import Field

from iris_core.judging.masking import masked_evaluation
from iris_core.model.base import Strict, Wire
from iris_core.model.fields import Items, JsonObject, Name, Quantity, String
from iris_core.model.parse import parse_trace
from iris_core.model.trace import TokenUsage, ToolCall, Trace
from iris_core.model.trace import Tool as CatalogueEntry
from iris_core.rules.custom.definition import MAX_INLINE_RULES, RuleDefinition

from ..services import evaluating, recording, traces
from ..services.iris import Iris
from ..services.replies import StoredOne, TraceList
from ..store.queries import TraceQuery
from .evaluations import EvaluationReply, evaluation_reply
from .fitting import REPLY_BYTES, size
from .stored import trace_page
from .tool import READS, Paged, Reply, Tool
from .trajectory import Trajectory

_TRACE_NOTES = {
    "input": "What the user asked.",
    "output": "The agent's final answer.",
    "expected": "A reference answer.",
    "expect": "What must hold: equals, contains, not_contains, matches, json_schema, rubric, "
    "calls, order, never, max_steps, max_latency_ms, max_cost_usd, max_tokens. A call is "
    "{tool, args}.",
    "tool_calls": "The calls in order, with their real outputs. Most checks need them.",
    "tools": "The tools that the agent could call, as tools/list gives them.",
    "eval_type": "all (default), or one category, such as safety.",
}


class EvaluateArguments(Strict):
    output: String | None = None
    input: String | None = None
    expected: String | None = None
    expect: JsonObject | None = None
    expected_trajectory: Trajectory | None = None
    trace_id: Name | None = Field(None, description="A stored trace that supplies what is omitted.")
    eval_type: Name | None = None
    tool_calls: Items[ToolCall] | None = None
    tools: Items[CatalogueEntry] | None = None
    cost_usd: Quantity | None = None
    token_usage: TokenUsage | None = None
    custom_rules: Items[RuleDefinition] = Field(
        default_factory=list,
        max_length=MAX_INLINE_RULES,
        description="Rules for this call only; deploy_rule lists each type's config.",
    )


class FindArguments(TraceQuery):
    include_text: bool = Field(False, description="Return texts whole, not shortened.")
    include_summary: bool = Field(False, description="Add the last hour's totals.")


class DeleteArguments(Strict):
    trace_id: str = Field(pattern="^[0-9a-f]{32}$", description="32 hex digits.")


class FoundTraces(TraceList, Paged):
    summary: traces.Summary | None = None


class TraceDeletion(Wire):
    trace_id: str
    deleted: bool


def _log_trace(iris: Iris, trace: Trace) -> Reply:
    [logged] = recording.log_traces(iris, [trace], source="tool", alerts="all")
    reply = StoredOne.of(logged).to_wire()
    if logged.evaluation is None:
        return reply
    room = REPLY_BYTES - size({"evaluation": 0, **reply})
    shown = masked_evaluation(logged.evaluation, iris.evaluator.maskers)
    return {"evaluation": evaluation_reply(shown, room), **reply}


def _evaluate_output(iris: Iris, sent: EvaluateArguments) -> Reply:
    fields = {name: value for name, value in sent if name in Trace.model_fields}
    if sent.expected_trajectory:
        fields["expect"] = sent.expected_trajectory.as_expect() | (sent.expect or {})
    evaluation = evaluating.evaluate_output(
        iris,
        parse_trace({"agent_name": "agent", **fields}, iris.settings.limits),
        trace_id=sent.trace_id,
        eval_type=sent.eval_type,
        custom_rules=sent.custom_rules,
    )
    shown = masked_evaluation(evaluation, iris.evaluator.maskers)
    if sent.eval_type is None:
        shown.note = "eval_type was omitted, so every category ran."
    return evaluation_reply(shown)


def _get_traces(iris: Iris, sent: FindArguments) -> Reply:
    summary = traces.get_summary(iris, 1).to_wire() if sent.include_summary else None
    fit = "limit" not in sent.model_fields_set
    page = traces.get_traces(iris, sent)
    return trace_page(iris, page, whole=sent.include_text, fit=fit, summary=summary)


def _delete_trace(iris: Iris, sent: DeleteArguments) -> Reply:
    deleted = traces.delete_trace(iris, sent.trace_id)
    return TraceDeletion(trace_id=sent.trace_id, deleted=deleted).to_wire()


def evaluation_link(evaluation: Reply) -> list[str]:
    """Return the address of the stored evaluation that a reply describes."""
    return [f"iris://evaluations/{evaluation['id']}"]


def _logged_links(reply: Reply) -> list[str]:
    evaluated = evaluation_link(reply["evaluation"]) if reply.get("evaluation") else []
    return [f"iris://traces/{reply['trace_id']}", *evaluated]


LOG_TRACE = Tool(
    "log_trace",
    "Store one turn of an agent and judge it. Read evaluation.verdict (pass, fail or unknown) "
    "and evaluation.fix. Send the input and the tool calls with their outputs: Iris judges an "
    "answer by where its values came from.",
    Trace,
    _log_trace,
    StoredOne,
    notes={
        **_TRACE_NOTES,
        "messages": "What was said in the middle of the turn.",
        "metadata": "Free-form. The keys model and system_prompt are read.",
        "timestamp": "ISO 8601; now by default.",
        "run": "Names a batch, for compare_runs.",
        "case_key": "Names the task, to pair its attempts. By default, a hash of the input.",
        "session_id": "Names the conversation, whose earlier turns then count as sources.",
        "evaluate": "false stores the trace without judging it.",
        "truncated": "Which of input and output you send only in part.",
        **dict.fromkeys(
            "model_calls cost_source cost_estimate capture masked source external_id".split()
        ),
    },
    links=_logged_links,
    takes_traces=True,
)
EVALUATE_OUTPUT = Tool(
    "evaluate_output",
    "Judge an answer, or a stored trace by trace_id, for leaks, prompt injection, invented facts, "
    "ignored tool failures, quality and cost. Local and free. verdict.state decides, never score; "
    "fix says what to change. The evaluation is stored.",
    EvaluateArguments,
    _evaluate_output,
    EvaluationReply,
    hints=frozenset({"idempotent"}),
    notes=_TRACE_NOTES | {"output": "The answer to judge. Required without trace_id."},
    links=evaluation_link,
)
GET_TRACES = Tool(
    "get_traces",
    "Find stored traces. Use verdict=fail to see what went wrong, then trace_id for one's calls "
    "and fixes. Text is masked, shortened and untrusted. Pass next_offset as offset to go on.",
    FindArguments,
    _get_traces,
    FoundTraces,
    hints=READS,
    notes={"limit": "Leave it out to get as many as fit in 10 KB."},
)
DELETE_TRACE = Tool(
    "delete_trace",
    "Erase a trace and its text for good. Its evaluations leave every list and count.",
    DeleteArguments,
    _delete_trace,
    TraceDeletion,
    hints=frozenset({"destructive"}),
)
