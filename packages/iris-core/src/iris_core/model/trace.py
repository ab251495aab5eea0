"""One turn of an agent: what it was asked, what it did and what it answered."""

import hashlib
import secrets
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    AliasPath,
    Field,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)
from pydantic_core import to_json

from ..errors import LimitError
from .base import Strict, Wire
from .evaluation import Evaluation
from .expect import Expect
from .fields import (
    LARGEST,
    Count,
    Instant,
    Items,
    Json,
    JsonObject,
    Name,
    Quantity,
    String,
    limits_of,
)

MAX_TOOLS = 200
MAX_CATALOGUE_BYTES = 262_144
_CASE_KEY_LENGTH = 200
_CASE_INPUT_LENGTH = 20_000

SpanKind = Literal["INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER", "LLM", "TOOL"]
CostSource = Literal["reported", "estimated", "incomplete"]


def _or(*spellings: str | AliasPath) -> Any:
    return Field(default=None, validation_alias=AliasChoices(*spellings))


class TokenUsage(Wire):
    """Tokens used. Cached tokens count within the prompt, and reasoning within the completion."""

    prompt_tokens: Count | None = _or("prompt_tokens", "input_tokens")
    completion_tokens: Count | None = _or("completion_tokens", "output_tokens")
    total_tokens: Count | None = None
    cached_tokens: Count | None = _or(
        "cached_tokens",
        AliasPath("prompt_tokens_details", "cached_tokens"),
        AliasPath("input_tokens_details", "cached_tokens"),
    )
    cache_write_tokens: Count | None = None
    cache_write_1h_tokens: Count | None = None  # those of them that are kept for an hour
    reasoning_tokens: Count | None = None

    @model_validator(mode="after")
    def _add_up(self) -> Self:
        parts = [n for n in (self.prompt_tokens, self.completion_tokens) if n is not None]
        if self.total_tokens is None and parts:
            self.total_tokens = min(sum(parts), LARGEST)
        return self


class ToolCall(Strict):
    """One call of a tool, with what came back."""

    tool_name: String = Field(validation_alias=AliasChoices("tool_name", "name"))
    input: Json = _or("input", "arguments")
    output: Json = _or("output", "result")
    latency_ms: Quantity | None = _or("latency_ms", "duration_ms")
    error: String | None = None
    call_id: String | None = None
    started_at: Instant | None = None
    truncated: bool | None = None
    # The application handed this result to the agent, which made no call: an attachment, a notice.
    automatic: bool | None = None
    token_usage: TokenUsage | None = None
    cost_usd: Quantity | None = None


class Tool(Strict):
    """A tool that the agent could call, as MCP's `tools/list` describes it."""

    name: String = Field(min_length=1, max_length=128)
    title: String | None = Field(default=None, max_length=512)
    description: String | None = None
    input_schema: JsonObject | None = Field(default=None, alias="inputSchema")
    output_schema: JsonObject | None = Field(default=None, alias="outputSchema")
    annotations: JsonObject | None = None
    execution: JsonObject | None = None
    icons: Json = None
    meta: JsonObject | None = Field(default=None, alias="_meta")


class SpanEvent(Wire):
    """Something that happened during a span."""

    name: String
    timestamp: Instant
    attributes: JsonObject | None = None


class TraceSpan(Wire):
    """One timed operation. Spans form a tree through `parent_span_id`."""

    name: String
    start_time: Instant
    span_id: Name = Field(default_factory=lambda: secrets.token_hex(8))
    parent_span_id: String | None = None
    kind: SpanKind = "INTERNAL"
    status_code: Literal["UNSET", "OK", "ERROR"] = "UNSET"
    status_message: String | None = None
    end_time: Instant | None = None
    attributes: JsonObject = Field(default={})
    events: Items[SpanEvent] = Field(default=[])


class Message(Strict):
    """Something said in the middle of a turn, once `after_step` tool calls had been made."""

    role: Literal["assistant", "user"] = "assistant"
    content: String
    after_step: Count = 0


class ModelCall(Strict):
    """One request to a model."""

    model: String | None = None
    provider: String | None = None
    token_usage: TokenUsage | None = None
    cost_usd: Quantity | None = None
    latency_ms: Quantity | None = None
    started_at: Instant | None = None
    after_step: Count | None = None  # how many tool calls had been made before it
    span_id: String | None = None


class Capture(Strict):
    """The recorder of a trace, and the fields that it promises to have captured in full."""

    name: String
    version: String | None = None
    complete: Items[Literal["input", "tool_calls", "tool_outputs"]] = Field(default=[])


class Trace(Strict):
    """One turn of an agent. Only `agent_name` is required."""

    agent_name: Name
    framework: Name | None = None
    input: String | None = None
    output: String | None = None
    expected: String | None = None
    # Its keys are in the suite's schema. Listing them with each trace would cost a model tokens.
    expect: Annotated[Expect, WithJsonSchema({"type": "object"})] | None = None
    messages: Items[Message] | None = None
    tool_calls: Items[ToolCall] | None = None
    tools: Items[Tool] | None = Field(default=None, max_length=MAX_TOOLS)
    spans: Items[TraceSpan] | None = None
    model_calls: Items[ModelCall] | None = None
    latency_ms: Quantity | None = None
    token_usage: TokenUsage | None = None
    cost_usd: Quantity | None = None
    cost_source: CostSource | None = None
    cost_estimate: JsonObject | None = None
    metadata: JsonObject | None = None
    timestamp: Instant | None = None
    run_id: Name | None = _or("run", "run_id")
    case_key: String | None = None
    session_id: Name | None = None
    capture: Capture | None = None
    # What was recorded only in part, so that a value's absence from it proves nothing. "input" is
    # all that the agent was told, the system prompt included. A tool call has a flag of its own.
    truncated: Items[Literal["input", "output"]] | None = None
    # Secrets in it were replaced by asterisks, as in the dashboard's export.
    masked: bool | None = None
    # Together these identify a trace from an outside format, so that it is stored once.
    source: Name | None = None
    external_id: Name | None = None
    # What the sender asks for. Neither is stored.
    evaluate: bool | None = Field(default=None, exclude=True)
    eval_type: Name | None = Field(default=None, exclude=True)

    @field_validator("tool_calls", "spans", "messages", "model_calls", mode="before")
    @classmethod
    def _within_step_limit(cls, items: Any, info: ValidationInfo) -> Any:
        limit = limits_of(info).steps
        if isinstance(items, list) and len(items) > limit:
            message = f"{info.field_name}: more than {limit:,} entries (setting limits.steps)"
            raise LimitError(message, info.field_name)
        return items

    @field_validator("framework", "run_id", "session_id", mode="before")
    @classmethod
    def _blank_is_absent(cls, name: Any) -> Any:
        return None if name == "" else name

    @field_validator("tools")
    @classmethod
    def _usable_catalogue(cls, tools: list[Tool] | None) -> list[Tool] | None:
        if not tools:
            return tools
        if len({tool.name for tool in tools}) < len(tools):
            raise ValueError("two tools have the same name")
        if len(to_json(tools, exclude_none=True)) > MAX_CATALOGUE_BYTES:
            raise ValueError(f"is larger than {MAX_CATALOGUE_BYTES:,} bytes")
        return tools

    @field_validator("spans")
    @classmethod
    def _distinct_span_ids(cls, spans: list[TraceSpan] | None) -> list[TraceSpan] | None:
        if spans and len({span.span_id for span in spans}) < len(spans):
            raise ValueError("two spans have the same span_id")
        return spans

    @property
    def hides_own_words(self) -> bool:
        """Whether masks cover part of what the agent said or sent, so that no pass can be given."""
        if not self.masked:
            return False
        sent = [call.input for call in self.tool_calls] if self.tool_calls else self.spans
        return b"****" in to_json([self.output, self.messages, sent])

    def resolved_case_key(self) -> str | None:
        """Return the key under which attempts at the same task are compared."""
        if sent := (self.case_key or "").strip():
            return sent[:_CASE_KEY_LENGTH]
        if task := " ".join((self.input or "")[:_CASE_INPUT_LENGTH].split()):
            return hashlib.sha256(task.encode()).hexdigest()[:16]
        return None


class ExportedTrace(Trace):
    """A record of an export. A masked one brings the evaluation that its original had."""

    exported_id: Name = Field(exclude=True)
    evaluation: Evaluation | None = Field(default=None, exclude=True)


class StoredTrace(Trace):
    """A trace as the store returns it. `revision` rises when late data is merged in."""

    trace_id: str
    created_at: Instant
    revision: int = 1
