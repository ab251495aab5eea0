"""What one span says, whichever convention its attributes follow."""

from typing import Any, Literal

from ...model.lazy import cached_property
from ...model.trace import TokenUsage, TraceSpan
from ..catalogue import tools_in
from ..exchanges import messages_in, request_events, request_tools, response_events
from ..loose import Object, amount, decoded, dig, first, items, label, obj, objects, string
from ..messages import REDACTED, Event, Role, Said, events_in, events_of, text_of
from ..usage import token_usage
from .cuts import is_cut, mended
from .dialects import MUTE, standard_attributes

RESOURCE = "otel.resource"
"""The attribute under which a span keeps its resource's attributes."""
DROPPED = "otel.dropped_attributes_count"
RESOURCE_KEYS = (
    *("service.name", "service.version", "session.id", "gen_ai.conversation.id"),
    *("gen_ai.agent.name", "iris.agent_name", "iris.framework", "iris.run", "iris.case_key"),
    *("iris.evaluate", "iris.eval_type"),
    *("iris.capture.name", "iris.capture.version", "iris.capture.complete"),
)

_KINDS = ("openinference.span.kind", "traceloop.span.kind", "langsmith.span.kind")
_MODEL_KINDS = (
    *("llm", "embedding", "embeddings", "chat", "completion"),
    *("generate_content", "text_completion"),
)
_OTHER_KINDS = """unknown tool execute_tool agent invoke_agent create_agent workflow invoke_workflow
    chain task prompt parser guardrail evaluator retriever retrieval reranker
    rerank handoff""".split()
_VERCEL_MODEL_CALLS = (".doGenerate", ".doStream", ".doEmbed")
_RESPONSE_MODELS = ("gen_ai.response.model", "ai.response.model")
_REQUEST_MODELS = ("gen_ai.request.model", "llm.model_name", "ai.model.id", "embedding.model_name")
_PROVIDERS = (
    "gen_ai.provider.name",
    "llm.provider",
    "gen_ai.system",
    "llm.system",
    "ai.model.provider",
)
_COSTS = ("iris.cost_usd", "gen_ai.usage.cost", "llm.usage.total_cost", "llm.cost.total")
_INPUTS = (
    *("gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages", "input.value"),
    *("traceloop.entity.input", "ai.prompt", "gcp.vertex.agent.llm_request"),
)
_OUTPUTS = (
    *("gen_ai.output.messages", "gen_ai.completion", "output.value", "traceloop.entity.output"),
    *("ai.response.text", "ai.response.object", "final_result", "gcp.vertex.agent.llm_response"),
)
_MESSAGE_EVENTS = (
    "gen_ai.system.message",
    "gen_ai.developer.message",
    "gen_ai.user.message",
    "gen_ai.assistant.message",
    "gen_ai.tool.message",
)
_DEEPEST_KEY = 12


def _usage_keys(gen_ai: str, open_inference: str, vercel: str) -> tuple[str, ...]:
    return (
        *(f"gen_ai.usage.{name}" for name in gen_ai.split()),
        f"llm.token_count.{open_inference}",
        *(f"ai.usage.{name}" for name in vercel.split()),
    )


_PROMPT = _usage_keys("input_tokens prompt_tokens", "prompt", "inputTokens promptTokens tokens")
_COMPLETION = _usage_keys(
    "output_tokens completion_tokens", "completion", "outputTokens completionTokens"
)
_TOTAL = _usage_keys("total_tokens", "total", "totalTokens")
_CACHED = _usage_keys(
    "cache_read.input_tokens cache_read_input_tokens cache_read_tokens details.cache_read_tokens",
    "prompt_details.cache_read",
    "cachedInputTokens inputTokenDetails.cacheReadTokens",
)
_CACHE_WRITE = _usage_keys(
    "cache_creation.input_tokens cache_creation_input_tokens cache_write_tokens "
    "cache_write_input_tokens details.cache_write_tokens",
    "prompt_details.cache_write",
    "inputTokenDetails.cacheWriteTokens",
)
_REASONING = _usage_keys(
    "reasoning.output_tokens reasoning_tokens details.reasoning_tokens",
    "completion_details.reasoning",
    "reasoningTokens outputTokenDetails.reasoningTokens",
)


def agent_kind(attributes: Object) -> Literal["LLM", "TOOL"] | None:
    """Return whether attributes describe a call of a model or of a tool."""
    vercel = string(attributes.get("ai.operationId"))
    named = (attributes.get(key) for key in (*_KINDS, "gen_ai.operation.name", "llm.request.type"))
    kinds = {string(kind).lower() for kind in named} - {"", "unknown"}
    if vercel == "ai.toolCall" or kinds & {"tool", "execute_tool"}:
        return "TOOL"
    if vercel.endswith(_VERCEL_MODEL_CALLS) or kinds.intersection(_MODEL_KINDS):
        return "LLM"
    if kinds or vercel:
        return None
    if first(
        attributes, "gen_ai.tool.name", "gen_ai.tool.call.id", "tool.name", "ai.toolCall.name"
    ):
        return "TOOL"
    return "LLM" if first(attributes, *_REQUEST_MODELS, *_RESPONSE_MODELS) else None


class Operation:
    """A span, read. `parent` and `depth` are set once its trace's tree is known."""

    def __init__(self, span: TraceSpan) -> None:
        self.span = span
        self.parent: Operation | None = None
        self.depth = 0
        self.end = span.end_time or span.start_time
        self.attributes = standard_attributes(span.name, span.attributes)
        for event in span.events:
            if event.name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
                self.attributes = {**(event.attributes or {}), **self.attributes}

    def get(self, *keys: str) -> Any:
        """Return the first of these attributes that was captured."""
        value = first(self.attributes, *keys)
        return None if value == REDACTED else value

    @property
    def requested_model(self) -> str | None:
        """The model as the caller named it."""
        return label(self.get(*_REQUEST_MODELS, *_RESPONSE_MODELS))

    @property
    def model(self) -> str | None:
        """The model that answered."""
        return label(self.get(*_RESPONSE_MODELS, *_REQUEST_MODELS))

    @property
    def provider(self) -> str | None:
        """Who served the model."""
        return label(self.get(*_PROVIDERS))

    @property
    def cost(self) -> float | None:
        """The cost that the span reports."""
        return amount(self.get(*_COSTS))

    @cached_property
    def usage(self) -> TokenUsage | None:
        """The tokens that the span reports, which may repeat those of its descendants."""
        return token_usage(
            self.get(*_PROMPT),
            self.get(*_COMPLETION),
            cached=self.get(*_CACHED),
            cache_write=self.get(*_CACHE_WRITE),
            cache_write_1h=self.get("gen_ai.usage.cache_creation.ephemeral_1h_input_tokens"),
            reasoning=self.get(*_REASONING),
            total=self.get(*_TOTAL),
        )

    @cached_property
    def input(self) -> Any:
        """What went in, decoded if it is JSON."""
        return self._payload(_INPUTS, "input.mime_type")

    @cached_property
    def output(self) -> Any:
        """What came out, decoded if it is JSON."""
        return self._payload(_OUTPUTS, "output.mime_type")

    @property
    def raw_output(self) -> Any:
        """What came out, as it was recorded."""
        return self.get(*_OUTPUTS)

    @property
    def unknown_kind(self) -> str | None:
        """What the span calls itself, if it holds content and that names nothing known."""
        kind = string(self.get(*_KINDS, "gen_ai.operation.name"))
        is_known = not kind or kind.lower() in (*_MODEL_KINDS, *_OTHER_KINDS)
        is_placed = is_known or self.span.kind in ("LLM", "TOOL")
        return None if is_placed or self.get(*_INPUTS, *_OUTPUTS) is None else kind

    @property
    def cut_sides(self) -> list[Literal["input", "output"]]:
        """Which of what went in and what came out was recorded only in part."""
        sides: dict[Literal["input", "output"], tuple[str, ...]] = {
            "input": (*_INPUTS, "llm.input_messages", "gen_ai.system_instructions"),
            "output": (*_OUTPUTS, "llm.output_messages"),
        }
        cut = [key for key, value in self.attributes.items() if is_cut(value)]
        # Past the limit on their number, the oldest attributes go: the start of the prompt.
        cut += ["input.value"] if self.get(DROPPED) else []
        return [side for side, keys in sides.items() if any(key.startswith(keys) for key in cut)]

    @property
    def is_lookup(self) -> bool:
        """Whether it fetched or ranked documents, whose text is no answer."""
        kind = string(self.get(*_KINDS, "gen_ai.operation.name")).lower()
        return bool(self.get(MUTE)) or kind in (
            "retriever",
            "retrieval",
            "reranker",
            "embedding",
            "embeddings",
        )

    @property
    def is_agent(self) -> bool:
        """Whether it covers an agent's whole run."""
        kinds = {string(self.get(key)).lower() for key in (*_KINDS, "gen_ai.operation.name")}
        return not kinds.isdisjoint(("agent", "invoke_agent", "workflow", "invoke_workflow"))

    @cached_property
    def prompt(self) -> list[Event]:
        """The conversation that went in, if it was one."""
        system = text_of(mended(self.get("gen_ai.system_instructions")))
        events = self._messages("llm.input_messages", "gen_ai.prompt", "user")
        for event in self.span.events if not events else ():
            if event.name in _MESSAGE_EVENTS:
                fields = event.attributes or {}
                message = {
                    "tool_call_id": fields.get("id"),
                    **fields,
                    "role": event.name.split(".")[1],
                }
                events += events_of({**message, "content": _parts(fields.get("content"))})
        if (
            not events
            and not self.get(MUTE)
            and (self.span.kind == "LLM" or self.get("ai.prompt") or messages_in(self.input))
        ):
            events = request_events(self.input)
        return [Said("system", system), *events] if system else events

    @cached_property
    def reply(self) -> list[Event]:
        """The messages that came out, if any did."""
        events = self._messages("llm.output_messages", "gen_ai.completion", "assistant", limit=1)
        for event in self.span.events if not events else ():
            if event.name == "gen_ai.choice" and not events:
                message = _parts(dig(event.attributes, "message"))
                events = events_of(obj(decoded(message)) or {"content": message}, "assistant")
        if calls := self.get("ai.response.toolCalls"):
            reply = {"content": self.get("ai.response.text"), "tool_calls": calls}
            events = events or events_of(reply, "assistant")
        if events or self.get(MUTE):
            return events
        # A tool's own result may look like a call, and is none.
        return [] if self.span.kind == "TOOL" else response_events(self.output)

    @property
    def tools(self) -> list[Object]:
        """The tools that were on offer."""
        listed = [entry.get("json_schema") for entry in self._indexed("llm.tools", "tool")]
        return [
            *tools_in(self.get("gen_ai.tool.definitions", "ai.prompt.tools")),
            *tools_in(listed + self._indexed("llm.request.functions")),
            *(request_tools(self.input) if self.span.kind == "LLM" else ()),
        ]

    def _payload(self, keys: tuple[str, ...], mime_key: str) -> Any:
        value = self.get(*keys)
        value = value if self.get(mime_key) == "text/plain" else mended(value)
        return None if value in ({}, []) else value

    def _messages(
        self, open_inference: str, indexed: str, role: Role, limit: int | None = None
    ) -> list[Event]:
        messages = self._indexed(open_inference, "message") or self._indexed(indexed)[:limit]
        for message in messages:
            for key, wrapper in (("tool_calls", "tool_call"), ("contents", "message_content")):
                if isinstance(message.get(key), dict):
                    message[key] = _listed(message[key], wrapper)
            if "tool_calls" in message:  # The parts may only mark where each call stood.
                message["contents"] = [
                    p for p in objects(message.get("contents")) if p.get("type") != "tool_use"
                ] or None
            if "function_call_name" in message:
                arguments = message.get("function_call_arguments_json")
                message["function_call"] = {
                    "name": message["function_call_name"],
                    "arguments": arguments,
                }
        return events_in(messages, role)

    def _indexed(self, prefix: str, wrapper: str = "") -> list[Object]:
        """Rebuild the list that was flattened into keys such as `prefix.0.wrapper.role`."""
        if isinstance(whole := self.attributes.get(prefix), list) and wrapper:
            return [obj(_nested(item).get(wrapper)) for item in objects(whole)]
        start = f"{prefix}."
        flat = {k[len(start) :]: v for k, v in self.attributes.items() if k.startswith(start)}
        return _listed(_nested(flat), wrapper)


def _nested(flat: Object) -> Object:
    tree: Object = {}
    for key, value in sorted(flat.items(), key=lambda item: -item[0].count(".")):
        *path, leaf = key.split(".", _DEEPEST_KEY)
        node = tree
        for part in path:
            node = node.setdefault(part, {})
        # Longer keys went in first, so no attribute's own value is ever written into.
        node.setdefault(leaf, value)
    return tree


def _listed(by_index: Object, wrapper: str) -> list[Object]:
    indices = sorted(filter(str.isdecimal, by_index), key=lambda index: (len(index), index))
    return [dict(obj(obj(by_index[i]).get(wrapper, by_index[i]))) for i in indices]


def _parts(content: Any) -> Any:
    return items(decoded(content)) or content
