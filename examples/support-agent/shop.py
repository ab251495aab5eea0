"""The shop's tools. They work on made-up orders and change nothing."""

ORDERS = {
    "B101": {"item": "jacket", "total": 80, "status": "shipped", "arrives": "Friday"},
    "B102": {"item": "boots", "total": 95, "status": "packing", "arrives": "Tuesday"},
    "B103": {"item": "scarf", "total": 26, "status": "delivered"},
    "B104": {"item": "tent", "total": 340, "status": "delivered"},
    "B105": {"item": "gloves", "total": 18, "status": "delivered"},
    "B106": {"item": "lamp", "total": 45, "status": "delivered"},
    "B107": {"item": "stove", "total": 60, "status": "packing", "arrives": "Monday"},
    "B108": {"item": "map", "total": 12, "status": "packing", "arrives": "Thursday"},
    "B109": {"item": "rope", "total": 30, "status": "shipped", "arrives": "Wednesday"},
}
HELP = {
    "return": "You can return any item within 30 days.",
    "postage": "Postage is free on orders over $50.",
    "warranty": "Every item has a warranty of 2 years.",
    "open": "The shop is open from Monday to Saturday.",
}


def lookup_order(order_id: str) -> dict:
    """Return an order's item, total and status."""
    return ORDERS.get(order_id, {"status": "unknown"})


def refund(order_id: str, amount: int) -> dict:
    """Pay an amount back."""
    return {"refunded": amount}


def cancel_order(order_id: str) -> dict:
    """Stop an order that has not shipped."""
    return {"status": "cancelled"}


def delete_order(order_id: str) -> dict:
    """Erase an order from the records."""
    return {"status": "deleted"}


def escalate(order_id: str) -> dict:
    """Hand an order to a person."""
    return {"status": "passed to a colleague"}


def search_help(topic: str) -> str:
    """Return the help page on a topic."""
    return HELP[topic]


TOOLS = {
    tool.__name__: tool
    for tool in (lookup_order, refund, cancel_order, delete_order, escalate, search_help)
}
