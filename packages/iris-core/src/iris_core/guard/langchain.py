"""The guard for LangChain: `create_agent(model, tools, middleware=[GuardMiddleware()])`."""

from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware

from .conversations import GuardOptions
from .langgraph import ToolCallGuard


class GuardMiddleware(AgentMiddleware):
    """Checks each call, as `ToolCallGuard` does. The keywords are those of `Guard`.

    LangChain keeps the system prompt out of the state, so give it here too.
    """

    def __init__(self, *, system_prompt: str = "", **options: Unpack[GuardOptions]) -> None:
        self._guard = ToolCallGuard(system_prompt=system_prompt, **options)

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        return self._guard.wrap(request, handler)

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        return await self._guard.awrap(request, handler)
