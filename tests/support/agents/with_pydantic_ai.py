"""`answer` returns only text. The calls reach Iris through its OpenTelemetry spans."""

from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from scripted import next_move
from shop import TOOLS

sessions = {}


def model(messages, info):
    said, results = [], []
    for part in (part for message in messages for part in message.parts):
        if part.part_kind == "user-prompt":
            said, results = [*said, part.content], []
        elif part.part_kind == "tool-return":
            results.append(part.content)
    move = next_move(said, results)
    return ModelResponse([TextPart(move) if isinstance(move, str) else ToolCallPart(*move)])


Agent.instrument_all()
agent = Agent(FunctionModel(model), tools=list(TOOLS.values()))


async def answer(prompt, session_id):
    result = await agent.run(prompt, message_history=sessions.get(session_id))
    sessions[session_id] = result.all_messages()
    return result.output


def whole_result(prompt):
    Agent.instrument_all(False)
    return agent.run_sync(prompt)
