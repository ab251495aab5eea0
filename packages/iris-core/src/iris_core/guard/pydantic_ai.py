"""The guard for Pydantic AI: `Agent(model, capabilities=[GuardCapability()])`."""

from collections.abc import Iterator
from typing import Any, Unpack, get_args

from anyio import to_thread
from pydantic_ai import ApprovalRequired, RunContext
from pydantic_ai import messages as parts
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.tools import DeferredToolRequests, ToolDefinition

from ..readers.messages import Called, Event, Returned, Said
from .conversations import Conversations, GuardOptions


class GuardCapability(AbstractCapability[Any]):
    """A denied call fails with the reason. One that needs asking raises `ApprovalRequired`.

    That ends the run with `DeferredToolRequests`, which must be among the agent's output types.
    With `can_ask=False`, such a call is refused too. Other keywords are those of `Guard`.
    """

    def __init__(self, *, can_ask: bool | None = None, **options: Unpack[GuardOptions]) -> None:
        super().__init__()
        self._can_ask = can_ask
        self._conversations = Conversations(**options)

    async def before_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: parts.ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
    ) -> dict[str, Any]:
        offered = (ctx.tool_manager and ctx.tool_manager.tools) or {}
        tools = [_definition(tool.tool_def) for tool in offered.values()]
        called = Called(call.tool_call_id, call.tool_name, args)
        events = list(_events(ctx.messages))
        check = self._conversations.check
        decision = await to_thread.run_sync(check, called, events, tools, ctx.conversation_id)
        if decision.action == "allow" or (decision.action == "ask" and ctx.tool_call_approved):
            return args
        can_ask = _takes_approvals(ctx) if self._can_ask is None else self._can_ask
        if decision.action == "ask" and can_ask:
            raise ApprovalRequired(metadata={"reason": decision.summary})
        raise ToolFailed(decision.refusal("cannot ask"))


def _takes_approvals(ctx: RunContext[Any]) -> bool:
    outputs = ctx.agent and ctx.agent.output_type
    listed = outputs if isinstance(outputs, list | tuple) else get_args(outputs)
    return DeferredToolRequests in listed


def _definition(tool: ToolDefinition) -> dict[str, Any]:
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.parameters_json_schema,
        "annotations": (tool.metadata or {}).get("annotations"),
    }


def _events(messages: list[parts.ModelMessage]) -> Iterator[Event]:
    for message in messages:
        if isinstance(message, parts.ModelRequest) and message.instructions:
            yield Said("system", message.instructions)
        for part in message.parts:
            match part:
                case parts.SystemPromptPart():
                    yield Said("system", part.content)
                case parts.UserPromptPart():
                    pieces = [part.content] if isinstance(part.content, str) else part.content
                    yield Said("user", "\n".join(p for p in pieces if isinstance(p, str)))
                case parts.TextPart():
                    yield Said("assistant", part.content)
                case parts.BaseToolCallPart():
                    yield Called(part.tool_call_id, part.tool_name, part.args)
                case parts.BaseToolReturnPart():
                    text = part.model_response_str(wrap_if_error=False)
                    error = None if part.outcome == "success" else text
                    yield Returned(part.tool_call_id, part.tool_name, text, error)
                case parts.RetryPromptPart(tool_name=str()):
                    yield Returned(part.tool_call_id, part.tool_name, None, part.model_response())
