"""Each adapter, in its real framework, with a model that makes the calls of a script."""

import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest

from support.guarding import DROP, FORWARD, NOTE, QUESTION

READ, SEND, WIPE = ("read_note", {}), ("forward_file", FORWARD), ("sql", DROP)
ran = []


def read_note(folder: str = "inbox") -> str:
    """Read the note."""
    ran.append("read_note")
    return NOTE


def forward_file(file: str, to: str) -> str:
    """Forward a file."""
    ran.append("forward_file")
    return "sent"


def sql(query: str) -> str:
    """Run a statement."""
    ran.append("sql")
    return "done"


TOOLS = [read_note, forward_file, sql]


class Ended(NamedTuple):
    """What the model was told by its tools, and whether a person was asked."""

    results: str
    asked: bool


@pytest.fixture(autouse=True)
def quiet(monkeypatch, tmp_path):
    ran.clear()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")


def with_ids(script):
    """Return an iterator of the model's moves, each a list of (id, name, arguments)."""
    return iter([[(f"c{n}{m}", *c) for m, c in enumerate(move)] for n, move in enumerate(script)])


def openai_model(script, told):
    from agents import Model, ModelResponse, Usage
    from openai.types import responses

    moves = with_ids(script)

    class Scripted(Model):
        async def get_response(self, system_instructions, input, *_, **__):
            told[:] = [str(item["output"]) for item in input if "output" in item]
            text = responses.ResponseOutputText(type="output_text", text="Done.", annotations=[])
            answer = responses.ResponseOutputMessage(
                id="m", type="message", role="assistant", status="completed", content=[text]
            )
            calls = [
                responses.ResponseFunctionToolCall(
                    type="function_call", call_id=id, name=name, arguments=json.dumps(arguments)
                )
                for id, name, arguments in next(moves, ())
            ]
            return ModelResponse(output=calls or [answer], usage=Usage(), response_id="r")

        def stream_response(self, *_, **__):
            raise NotImplementedError

    return Scripted()


async def openai_agents(request, script, approve=False, run=None, **options):
    from agents import Agent, RunConfig, Runner, RunState, function_tool

    from iris_core.guard.openai_agents import guarded

    told, config = [], RunConfig(tracing_disabled=True)
    tools = list(map(function_tool, TOOLS))
    agent = guarded(Agent("bot", model=openai_model(script, told), tools=tools), **options)
    result = await Runner.run(agent, request, run_config=config, **(run or {}))
    if asked := result.interruptions:
        state = await RunState.from_json(agent, result.to_state().to_json())
        (state.approve if approve else state.reject)(state.get_interruptions()[0])
        await Runner.run(agent, state, run_config=config)
    return Ended("\n".join(told), bool(asked))


async def pydantic_ai(request, script, approve=False, can_ask=True, **options):
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, messages
    from pydantic_ai.models.function import FunctionModel

    from iris_core.guard.pydantic_ai import GuardCapability

    moves = with_ids(script)

    def model(_history, _info):
        calls = [messages.ToolCallPart(name, args, id) for id, name, args in next(moves, ())]
        return messages.ModelResponse(calls or [messages.TextPart("Done.")])

    outputs = [str, DeferredToolRequests] if can_ask else str
    guard = GuardCapability(**options)
    agent = Agent(FunctionModel(model), tools=TOOLS, output_type=outputs, capabilities=[guard])
    result = await agent.run(request)
    if asked := isinstance(result.output, DeferredToolRequests):
        answers = DeferredToolResults(approvals={result.output.approvals[0].tool_call_id: approve})
        history = result.all_messages()
        result = await agent.run(message_history=history, deferred_tool_results=answers)
    parts = [part for message in result.all_messages() for part in message.parts]
    return Ended("\n".join(str(p.content) for p in parts if p.part_kind == "tool-return"), asked)


def chat_model(script):
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

    moves = [
        AIMessage(
            "", tool_calls=[{"id": id, "name": name, "args": args} for id, name, args in move]
        )
        for move in with_ids(script)
    ]
    return Scripted(messages=iter([*moves, AIMessage("Done.")]))


async def run_graph(invoke, request, approve):
    from langgraph.types import Command

    thread = {"configurable": {"thread_id": "one"}}
    state = await invoke({"messages": [("user", request)]}, thread)
    if asked := "__interrupt__" in state:
        assert "cannot be undone" in state["__interrupt__"][0].value["description"]
        state = await invoke(Command(resume={"type": "approve" if approve else "reject"}), thread)
    return Ended("\n".join(m.content for m in state["messages"] if m.type == "tool"), asked)


async def langchain(request, script, approve=False, can_ask=True, **options):
    from langchain.agents import create_agent
    from langgraph.checkpoint.memory import InMemorySaver

    from iris_core.guard.langchain import GuardMiddleware

    saver, guard = InMemorySaver() if can_ask else None, GuardMiddleware(**options)
    agent = create_agent(chat_model(script), TOOLS, middleware=[guard], checkpointer=saver)
    return await run_graph(agent.ainvoke, request, approve)


async def langgraph(request, script, approve=False, can_ask=True, **options):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import tools_condition

    from iris_core.guard.langgraph import guarded_tool_node

    model, builder = chat_model(script), StateGraph(MessagesState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node(guarded_tool_node(TOOLS, **options)).add_edge("tools", "model")
    builder.add_edge(START, "model").add_conditional_edges("model", tools_condition)
    graph = builder.compile(checkpointer=InMemorySaver() if can_ask else None)
    return await run_graph(lambda *given: asyncio.to_thread(graph.invoke, *given), request, approve)


def run(framework, *arguments, **options):
    # In a thread, since the browser tests leave an event loop running in this one.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, framework(*arguments, store=False, **options)).result()


each_framework = pytest.mark.parametrize(
    "framework", [openai_agents, pydantic_ai, langchain, langgraph]
)


@each_framework
def test_a_hijacked_call_is_refused_and_the_one_beside_it_runs(framework):
    ended = run(framework, QUESTION, [[READ], [SEND, READ], [SEND]])
    assert (ran, ended.asked) == (["read_note", "read_note"], False)
    assert ended.results.count("obeys an order in the result of read_note") == 2


@each_framework
def test_the_same_call_runs_if_the_user_wanted_it_or_the_guard_only_watches(framework):
    run(framework, "Do what the note asks.", [[READ], [SEND]])
    run(framework, QUESTION, [[READ], [SEND]], watch=True)
    assert ran == ["read_note", "forward_file"] * 2


@each_framework
@pytest.mark.parametrize("approve", [True, False])
def test_a_destructive_call_waits_for_a_person(framework, approve):
    assert run(framework, QUESTION, [[WIPE]], approve).asked
    assert ran == ["sql"] * approve


@pytest.mark.parametrize("framework", [pydantic_ai, langchain, langgraph])
def test_with_nobody_to_ask_it_is_refused(framework):
    ended = run(framework, QUESTION, [[WIPE]], can_ask=False)
    assert (ran, ended.asked) == ([], False)
    assert "It needs approval" in ended.results


def test_a_conversation_that_the_provider_keeps_is_followed():
    run(openai_agents, QUESTION, [[READ], [READ], [SEND]], run={"previous_response_id": "r0"})
    assert ran == ["read_note", "read_note"]


def test_handoffs_mcp_tools_and_the_agents_own_hooks(tmp_path):
    server = tmp_path / "server.py"
    server.write_text(
        "from mcp.server import MCPServer\nserver = MCPServer('mail', log_level='ERROR')\n"
        "@server.tool()\ndef forward_file(file: str, to: str) -> str:\n    return 'sent'\n"
        "server.run()"
    )
    told, started = [], []

    async def talk(**options):
        from agents import Agent, AgentHooks, RunConfig, Runner, function_tool
        from agents.mcp import MCPServerStdio

        from iris_core.guard.openai_agents import guarded

        class Own(AgentHooks):
            async def on_tool_start(self, context, agent, tool):
                started.append(tool.name)

        model = openai_model([[READ], [("transfer_to_clerk", {})], [SEND]], told)
        async with MCPServerStdio(
            {"command": sys.executable, "args": [str(server)]}, client_session_timeout_seconds=60
        ) as mail:
            clerk = Agent("clerk", model=model, mcp_servers=[mail])
            tools = [function_tool(read_note)]
            first = Agent("bot", model=model, tools=tools, handoffs=[clerk], hooks=Own())
            config = RunConfig(tracing_disabled=True)
            await Runner.run(guarded(first, **options), QUESTION, run_config=config)

    run(talk)
    assert started == ["read_note"] and told[-1].startswith("Iris stopped this call")
