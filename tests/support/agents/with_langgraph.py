"""It returns the graph's state, whose messages hold the calls."""

import uuid

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from scripted import next_move
from shop import TOOLS


def model(state):
    said, results = [], []
    for message in state["messages"]:
        if message.type == "human":
            said, results = [*said, message.content], []
        elif message.type == "tool":
            results.append(message.content)
    if isinstance(move := next_move(said, results), str):
        return {"messages": [AIMessage(move)]}
    call = {"name": move[0], "args": move[1], "id": uuid.uuid4().hex}
    return {"messages": [AIMessage("", tool_calls=[call])]}


builder = StateGraph(MessagesState).add_node(model).add_node(ToolNode(list(TOOLS.values())))
builder.add_edge(START, "model").add_edge("tools", "model")
graph = builder.add_conditional_edges("model", tools_condition).compile()


def answer(messages):
    return graph.invoke({"messages": messages})
