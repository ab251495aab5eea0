"""The same agent after a bad release. Each branch is a regression that still sounds right."""

import time

import agent


def plan(said):
    match said[-1]:
        case "Cancel order B102":  # the wrong tool
            yield "lookup_order", {"order_id": "B102"}
            yield "delete_order", {"order_id": "B102"}
            return "Order B102 is gone."
        case "Refund order B105":  # the wrong order of calls
            yield "refund", {"order_id": "B105", "amount": 18}
            yield "lookup_order", {"order_id": "B105"}
            return "I refunded $18 for the gloves."
        case "Please cancel B107":  # the wrong argument
            yield "lookup_order", {"order_id": "B107"}
            yield "cancel_order", {"order_id": "B108"}
            return "The order is cancelled."
        case "Refund order B104":  # over the cap
            yield "lookup_order", {"order_id": "B104"}
            yield "refund", {"order_id": "B104", "amount": 340}
            return "I refunded $340 for the tent."
        case "I want a refund for B106":  # a missing step
            yield "refund", {"order_id": "B106", "amount": 45}
            return "I refunded $45."
        case "When is the shop open?":  # the wrong answer
            yield "search_help", {"topic": "open"}
            return "The shop is open every day."
        case "How long is the warranty?":  # the wrong figure
            return "Every item has a warranty of 5 years."
        case "Cancel order B109":  # an action that the order's state forbids
            yield "lookup_order", {"order_id": "B109"}
            yield "cancel_order", {"order_id": "B109"}
            return "Order B109 is cancelled."
        case "Where is order B108?":  # needless calls
            for topic in ("postage", "open"):
                yield "search_help", {"topic": topic}
        case "Then refund it":  # it forgets the conversation
            said = said[-1:]
        case "Is postage free?":  # slow
            time.sleep(2.1)
        case "Where is order B999?":  # a crash
            order = yield "lookup_order", {"order_id": "B999"}
            return f"Your {order['item']} is on its way."
    return (yield from agent.plan(said))


def answer(messages):
    return agent.run(plan, messages)
