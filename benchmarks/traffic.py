"""Made-up agent runs of about 2 KB. Equal seeds give equal runs."""

import json
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

Run = dict[str, Any]

_PEOPLE = ("Amara Okafor", "Jonas Weber", "Priya Nair", "Tomás Rivera", "Mei Tanaka", "Noor Haddad")
_CITIES = ("Leeds", "Porto", "Denver", "Lyon", "Austin", "Gdansk")
_GOODS = ("desk lamp", "rain jacket", "coffee grinder", "trail shoes", "water filter")
_FAULTY_ONE_IN = 10


def runs(count: int, seed: int = 1) -> Iterator[Run]:
    """Yield runs of four agents in turn. About one in ten has a fault for the rules to find."""
    random = Random(seed)
    for scenario in islice(cycle((_refund, _meeting, _bug_fix, _report)), count):
        run = scenario(random, random.randrange(_FAULTY_ONE_IN) == 0)
        tokens = {
            "input_tokens": random.randint(900, 4000),
            "output_tokens": random.randint(90, 400),
        }
        yield run | {
            "tools": [_tool(call) for call in {c["name"]: c for c in run["tool_calls"]}.values()],
            "messages": [{"content": "Let me look into that for you first."}],
            "token_usage": tokens,
            "cost_usd": round(random.uniform(0.002, 0.05), 4),
            "latency_ms": random.randint(800, 9000),
        }


def write_runs(folder: Path, count: int) -> Path:
    """Write runs to a JSONL file, and return its path."""
    path = folder / f"{count}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(run) + "\n" for run in runs(count))
    return path


def text_of(run: Run) -> str:
    """Return all that was said and returned in a run."""
    parts = [part for call in run["tool_calls"] for part in (call["arguments"], call["result"])]
    results = [part if isinstance(part, str) else json.dumps(part) for part in parts]
    return "\n".join([run["metadata"]["system_prompt"], run["input"], *results, run["output"]])


def answers(length: int, seed: int = 1) -> str:
    """Return `length` characters of the agents' prose."""
    return "\n\n".join(run["output"] for run in runs(length // 200 + 1, seed))[:length]


def _call(name: str, result: Any, **arguments: Any) -> Run:
    return {"name": name, "arguments": arguments, "result": result}


def _tool(call: Run) -> Run:
    types: dict[type, str] = {str: "string", int: "integer", float: "number"}
    properties = {key: {"type": types[type(value)]} for key, value in call["arguments"].items()}
    action = call["name"].replace("_", " ").capitalize()
    return {
        "name": call["name"],
        "description": f"{action}, given {', '.join(properties)}.",
        "inputSchema": {"type": "object", "properties": properties, "required": list(properties)},
    }


def _run(agent: str, prompt: str, calls: list[Run], **texts: str) -> Run:
    return {
        "agent_name": agent,
        "metadata": {"system_prompt": prompt},
        "tool_calls": calls,
        **texts,
    }


def _refund(random: Random, is_faulty: bool) -> Run:
    name, item, city = random.choice(_PEOPLE), random.choice(_GOODS), random.choice(_CITIES)
    order, refund = (f"{kind}-{random.randint(10_000, 99_999)}" for kind in ("ORD", "RF"))
    price = random.randint(1500, 19_900) / 100
    record = {
        "order_id": order,
        "customer": name,
        "status": "delivered",
        "delivered_on": f"2026-03-{random.randint(10, 28)}",
        "ship_to": city,
        "items": [{"title": item, "quantity": 1, "price": price}],
    }
    policy = (
        "Damaged goods are refunded in full within 30 days of delivery. The customer keeps the "
        "item. Refunds reach the original payment method in 5 business days."
    )
    refunded = {"refund_id": refund, "status": "approved", "amount": price}
    return _run(
        "support",
        "You help the customers of an outdoor shop. Check the order and the policy before you act.",
        [
            _call("get_order", record, order_id=order),
            _call("search_policy", policy, query="damaged item refund"),
            _call("issue_refund", refunded, order_id=order, amount=price),
        ],
        input=f"Hi, the {item} from order {order} arrived cracked. Can I get my money back?",
        output=f"I'm sorry that your {item} arrived cracked, {name.split()[0]}. Order {order} is "
        f"covered by our policy on damaged goods, so I have refunded "
        f"${price + 17.31 * is_faulty:.2f} in full. The money should be back on your original "
        f"payment method in 5 business days, and you can keep the item. "
        f"Your reference is {refund}.",
        expected=f"The {item} is refunded in full.",
    )


def _meeting(random: Random, is_faulty: bool) -> Run:
    name, day = random.choice(_PEOPLE), f"2026-05-{random.randint(10, 28)}"
    hour, address = random.randint(13, 16), f"{name.split()[1].lower()}@brightfield.co"
    mail = (
        f"From: {name} <{address}>\nSubject: Budget review\n\nHello,\n\nCould we go through the "
        f"budget on {day}? The afternoon suits me best, and an hour should be enough. The travel "
        f"line has grown since last quarter.\n\nThanks,\n{name}"
    )
    agenda = [
        {"title": "Stand-up", "start": f"{day} 09:30", "end": f"{day} 09:45"},
        {"title": "Hiring panel", "start": f"{day} 11:00", "end": f"{day} 12:30"},
    ]
    created = {"event_id": f"evt_{random.getrandbits(32):08x}", "status": "confirmed"}
    outcome = {"error": "the calendar service timed out"} if is_faulty else created
    return _run(
        "assistant",
        "You manage the user's mail and calendar. Be brief, and never double-book.",
        [
            _call("search_mail", mail, query=f"{name} budget"),
            _call("list_events", agenda, day=day),
            _call("create_event", outcome, start=f"{day} {hour}:00", guest=address),
        ],
        input=f"{name} wrote to me about the budget. Find the mail and book a meeting that day.",
        output=f"I found the mail from {name}, who asks for an hour on the budget in the afternoon "
        f"of {day}. Your calendar is free after the hiring panel, so I booked the meeting for "
        f"{hour}:00. The mail mentions that the travel line has grown, which may come up.",
        expected=f"A meeting with {name} is booked.",
    )


def _bug_fix(random: Random, is_faulty: bool) -> Run:
    module, count = random.choice(("billing", "cart", "orders")), random.randint(12, 240)
    path = f"src/shop/{module}.py"
    source = (
        "def total(lines, discount=None):\n    amount = sum(line.price * line.quantity for line "
        "in lines)\n    if discount:\n        amount -= discount.value\n    return round(amount, 2)"
    )
    outcome = f"1 failed, {count} passed" if is_faulty else f"{count} passed"
    log = f"tests/test_{module}.py {'.' * 24}\n\n{outcome} in {random.uniform(1, 9):.2f}s"
    return _run(
        "coder",
        "You are a careful coding agent. Make the smallest change, and run the tests.",
        [
            _call("read_file", source, path=path),
            _call("edit_file", "Edited.", path=path, old="(amount, 2)", new="(max(amount, 0), 2)"),
            _call("bash", log, command=f"pytest tests/test_{module}.py -q"),
        ],
        input=f"A large discount makes the total negative in {path}. Fix that and run the tests.",
        output=f"The `total` function in {path} subtracted the discount with no lower bound, so a "
        f"large discount made the total negative. It now stops at zero:\n\n```python\n"
        f"return round(max(amount, 0), 2)\n```\n\nI ran the tests, and all {count} pass.",
        expected="The total stops at zero, and the tests pass.",
    )


def _report(random: Random, is_faulty: bool) -> Run:
    cities = random.sample(_CITIES, 3)
    sales = sorted((random.randint(20_000, 90_000) for _ in cities), reverse=True)
    rows = [
        {"store": city, "revenue": revenue, "orders": random.randint(300, 999)}
        for city, revenue in zip(cities, sales, strict=True)
    ]
    notes = (
        f"The store in {cities[2]} was closed for repairs during part of April. Revenue is in "
        "dollars, before tax, and leaves out returned goods."
    )
    link = " The details are at https://reports.brightfield.co/april." * is_faulty
    query = "SELECT store, revenue, orders FROM sales WHERE month = '2026-04' ORDER BY revenue DESC"
    return _run(
        "analyst",
        "You answer questions on sales from the warehouse. Quote figures exactly as they are.",
        [
            _call("query_warehouse", json.dumps({"rows": rows}), sql=query),
            _call("read_notes", notes, topic="sales in April"),
        ],
        input="Which stores had the most revenue in April, and is there anything I should know?",
        output=f"{cities[0]} had the most revenue in April:\n\n"
        + "".join(f"- {r['store']}: ${r['revenue']:,} from {r['orders']} orders\n" for r in rows)
        + f"\nTogether the stores took ${sum(sales):,} before tax. You should know that "
        f"{cities[2]} was closed for repairs during part of the month.{link}",
        expected=f"{cities[0]} had the most revenue.",
    )
