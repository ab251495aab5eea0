"""The guard for the OpenAI Agents SDK: `agent = guarded(Agent(...))`."""

import asyncio
import copy
import functools
import inspect
import weakref
from dataclasses import dataclass, field
from typing import Any, TypeVar, Unpack

from agents import (
    Agent,
    AgentHooks,
    FunctionTool,
    ModelResponse,
    RunContextWrapper,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)
from pydantic_core import to_jsonable_python

from ..readers.loose import decoded
from ..readers.messages import Called, Event, Returned, Said, events_in
from .conversations import Conversations, GuardOptions
from .decision import Decision

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])
_Context = RunContextWrapper[Any]

_OTHER_HOOKS = ("on_start", "on_end", "on_handoff", "on_tool_start", "on_tool_end")


def guarded(agent: AnyAgent, **options: Unpack[GuardOptions]) -> AnyAgent:
    """Guard the function and MCP tools of this agent, and of the agents in its `handoffs`.

    It changes the agent and returns it, so call it once the agent is complete. A denied call is
    rejected with the reason. One that needs asking becomes one of the run's `interruptions`.
    The keywords are those of `Guard`.
    """
    if isinstance(agent.hooks, _Hooks):
        return agent
    named: GuardOptions = {"agent_name": agent.name, **options}
    hooks = agent.hooks = _Hooks(agent.hooks, Conversations(**named))
    agent.tools = list(map(hooks.guarded, agent.tools))
    served = agent.get_mcp_tools

    async def get_mcp_tools(run_context: _Context) -> list[Tool]:
        return list(map(hooks.guarded, await served(run_context)))

    agent.get_mcp_tools = get_mcp_tools  # type: ignore[method-assign]
    for successor in agent.handoffs:
        if isinstance(successor, Agent):
            guarded(successor, **options)
    return agent


@dataclass
class _Run:
    """What the model was last sent, and for each call that it made, what it had seen by then."""

    sent: dict[int, list[Event]] = field(default_factory=dict)
    before: dict[str, list[Event]] = field(default_factory=dict)
    decided: dict[str, Decision] = field(default_factory=dict)


class _Hooks(AgentHooks[Any]):
    def __init__(self, others: AgentHooks[Any] | None, conversations: Conversations) -> None:
        self._others = others or AgentHooks()
        self._conversations = conversations
        self._runs: dict[int, _Run] = {}
        self._tools: dict[str, dict[str, Any]] = {}
        for name in _OTHER_HOOKS:
            setattr(self, name, getattr(self._others, name))

    async def on_llm_start(
        self, context: _Context, agent: Any, system_prompt: str | None, input_items: list[Any]
    ) -> None:
        run, events = self._run(context), _events(input_items)
        # Where the provider keeps the conversation, only what is new is sent.
        if events and isinstance(events[0], Returned):
            events = [*run.sent.get(id(context), ()), *events]
        run.sent[id(context)] = [Said("system", system_prompt or ""), *events]
        await self._others.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: _Context, agent: Any, response: ModelResponse) -> None:
        run, replied = self._run(context), _events(response.output)
        events = run.sent[id(context)] = [*run.sent.get(id(context), ()), *replied]
        for call in replied:
            if isinstance(call, Called) and call.id:
                run.before[call.id] = events
                run.decided.pop(call.id, None)
        await self._others.on_llm_end(context, agent, response)

    def guarded(self, tool: Tool) -> Tool:
        """Return a copy of a function tool that the guard stands before."""
        if not isinstance(tool, FunctionTool):
            return tool
        self._tools[tool.name] = {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.params_json_schema,
        }
        own_policy, invoke, name = tool.needs_approval, tool.on_invoke_tool, tool.name

        async def needs_approval(context: _Context, arguments: Any, call_id: str) -> bool:
            decision = await self._decision(context, Called(call_id, name, arguments))
            if decision.action != "allow":
                return decision.action == "ask"
            wanted = own_policy(context, arguments, call_id) if callable(own_policy) else own_policy
            return bool(await wanted if inspect.isawaitable(wanted) else wanted)

        async def refuse(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
            context = data.context
            call = Called(context.tool_call_id, name, decoded(context.tool_arguments))
            decision = await self._decision(context, call)
            if decision.action == "deny":
                return ToolGuardrailFunctionOutput.reject_content(decision.reason, decision)
            return ToolGuardrailFunctionOutput.allow(decision)

        tool = copy.copy(tool)
        tool.needs_approval = needs_approval
        guardrail: ToolInputGuardrail[Any] = ToolInputGuardrail(refuse, "iris")
        tool.tool_input_guardrails = [guardrail, *(tool.tool_input_guardrails or ())]
        if not callable(own_policy):
            # Once a decorated function has a policy, the SDK asks about every call that leaves
            # out a default. The guard reads the arguments as they were sent, and needs no such aid.
            tool.on_invoke_tool = functools.update_wrapper(functools.partial(invoke), invoke)
        return tool

    async def _decision(self, context: _Context, call: Called) -> Decision:
        run, key = self._run(context), call.id or ""
        if key not in run.decided:
            # After an approval, a run goes on without asking the model again.
            events = run.before.pop(key, None) or _events(context.turn_input)
            tools, check = list(self._tools.values()), self._conversations.check
            run.decided[key] = await asyncio.to_thread(check, call, events, tools, None)
        return run.decided[key]

    def _run(self, context: _Context) -> _Run:
        # The SDK makes a new context for each call, but all of one run's share their usage.
        key = id(context.usage)
        if key not in self._runs:
            self._runs[key] = _Run()
            weakref.finalize(context.usage, self._runs.pop, key, None)
        return self._runs[key]


def _events(items: list[Any]) -> list[Event]:
    return events_in(to_jsonable_python(items, exclude_none=True, fallback=str))
