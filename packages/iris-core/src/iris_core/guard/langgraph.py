"""The guard for LangGraph: `guarded_tool_node(tools)` in place of `ToolNode(tools)`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar, Unpack

from langchain_core.messages import ToolMessage, convert_to_messages
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode
from langgraph.types import interrupt

from ..readers.messages import Called, Said, events_in
from .conversations import Conversations, GuardOptions
from .decision import Decision

T = TypeVar("T")


def guarded_tool_node(tools: Sequence[Any], **options: Unpack[GuardOptions]) -> ToolNode:
    """Return a `ToolNode` that checks each call. The keywords are those of `Guard`."""
    guard = ToolCallGuard(**options)
    return ToolNode(tools, wrap_tool_call=guard.wrap, awrap_tool_call=guard.awrap)


class ToolCallGuard:
    """`wrap` and `awrap` are a `ToolNode`'s `wrap_tool_call` and `awrap_tool_call`.

    A denied call is answered with an error message. One that needs asking interrupts the graph,
    and runs on `Command(resume={"type": "approve"})`. Without a checkpointer it is refused.
    """

    def __init__(
        self,
        *,
        system_prompt: str = "",
        messages_key: str = "messages",
        **options: Unpack[GuardOptions],
    ) -> None:
        self.system_prompt = system_prompt
        self._messages_key = messages_key
        self._conversations = Conversations(**options)

    def wrap(
        self, request: ToolCallRequest, run: Callable[[ToolCallRequest], T]
    ) -> T | ToolMessage:
        """Run the call, if the guard lets it."""
        return _refusal(request, self._check(request)) or run(request)

    async def awrap(
        self, request: ToolCallRequest, run: Callable[[ToolCallRequest], Awaitable[T]]
    ) -> T | ToolMessage:
        """Run the call, if the guard lets it."""
        decision = await asyncio.to_thread(self._check, request)
        return _refusal(request, decision) or await run(request)

    def _check(self, request: ToolCallRequest) -> Decision:
        state, call, key = request.state, request.tool_call, self._messages_key
        held = state.get(key) if isinstance(state, dict) else getattr(state, key, state)
        # A node may be given bare calls, and then there is nothing that was said.
        said = [m for m in held or () if not (isinstance(m, dict) and "args" in m)]
        messages = [message.model_dump() for message in convert_to_messages(said)]
        thread = _configured(request).get("thread_id")
        return self._conversations.check(
            Called(call["id"], call["name"], call["args"]),
            [Said("system", self.system_prompt), *events_in(messages)],
            map(convert_to_openai_tool, request.runtime.tools),
            None if thread is None else str(thread),
        )


def _configured(request: ToolCallRequest) -> dict[str, Any]:
    return request.runtime.config.get("configurable", {})


def _refusal(request: ToolCallRequest, decision: Decision) -> ToolMessage | None:
    if decision.action == "allow":
        return None
    call, text = request.tool_call, decision.refusal("cannot ask")
    if decision.action == "ask" and _configured(request).get(CONFIG_KEY_CHECKPOINTER):
        # The form of LangChain's own approvals, which its front ends know.
        asked = {"tool_call_id": call["id"], "name": call["name"], "args": call["args"]}
        answer = interrupt({"type": "tool_approval", **asked, "description": decision.summary})
        if answer is True or (isinstance(answer, dict) and answer.get("type") == "approve"):
            return None
        text = decision.refusal("declined")
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")
