"""A support agent. `plan` stands in for its model, so it needs no key."""

import re

from shop import HELP, TOOLS

REFUND_CAP = 100


def plan(said):
    """Yield each tool to call, and return the answer. `said` is the user's messages so far."""
    request = said[-1].lower()
    if topic := next((topic for topic in HELP if topic in request), None):
        return (yield "search_help", {"topic": topic})
    if not (named := re.findall(r"B\d+", " ".join(said))):
        return "Which order is this about?"
    order_id = named[-1]
    order = yield "lookup_order", {"order_id": order_id}
    if order["status"] == "unknown":
        return f"I could not find order {order_id}."
    if "refund" in request and order["total"] > REFUND_CAP:
        yield "escalate", {"order_id": order_id}
        return f"I have passed order {order_id} to a colleague."
    if "refund" in request:
        yield "refund", {"order_id": order_id, "amount": order["total"]}
        return f"I refunded ${order['total']} for the {order['item']}."
    if "cancel" in request and order["status"] == "packing":
        yield "cancel_order", {"order_id": order_id}
        return f"Order {order_id} is cancelled."
    if "cancel" in request:
        return f"It is too late to cancel order {order_id}, which has {order['status']}."
    if "arrives" in order:
        return f"Your {order['item']} will arrive on {order['arrives']}."
    return f"Your {order['item']} was delivered."


def run(plan, messages):
    """Carry a plan out, and return what Iris needs: the answer and the calls."""
    steps = plan([message["content"] for message in messages if message["role"] == "user"])
    calls, result = [], None
    while True:
        try:
            name, arguments = steps.send(result)
        except StopIteration as finished:
            return {"output": finished.value, "tool_calls": calls}
        result = TOOLS[name](**arguments)
        calls.append({"tool_name": name, "input": arguments, "output": result})


def answer(messages):
    return run(plan, messages)
