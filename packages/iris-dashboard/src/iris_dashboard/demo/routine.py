"""The good runs of four invented agents at an invented outdoor shop."""

from random import Random

from .script import Agent, Call, Turn

SUPPORT = Agent("support-agent", "claude-sonnet-4-5", 2600)
INBOX = Agent("inbox-assistant", "gpt-4.1-mini", 5200)
CODER = Agent("code-fixer", "claude-sonnet-4-5", 3400)
ANALYST = Agent("sales-analyst", "gpt-5", 9000)

ITEMS = ("rain jacket", "camp stove", "trail shoes", "sleeping bag", "head torch", "day pack")
REGIONS = ("Nordics", "Iberia", "Benelux", "Alpine", "Baltics")
_PEOPLE = ("Priya", "Tomas", "Amara", "Jonas", "Mei", "Rafael")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_TOPICS = ("spring catalogue", "warehouse move", "supplier review", "hiring plan")
_BUGS = (
    ("cart", "an empty cart", "items[0]", "next(iter(items), None)"),
    ("shipping", "a missing postcode", "address['postcode']", "address.get('postcode')"),
    ("coupons", "a lower-case code", "CODES[code]", "CODES[code.upper()]"),
)


def order_status(dice: Random) -> Turn:
    """A customer asks where a parcel is."""
    order, item, day = dice.randint(40_000, 49_999), dice.choice(ITEMS), dice.choice(_DAYS)
    found = {"order": order, "item": item, "status": "shipped", "carrier": "Postline"}
    return Turn(
        SUPPORT,
        f"Where is my order {order}? It's the {item}.",
        [
            Call("get_order", {"order": order}, found),
            Call("track_parcel", {"order": order}, {"status": "in transit", "arrives": day}),
        ],
        f"Your order {order} with the {item} has shipped with Postline. "
        f"It is in transit and arrives on {day}.",
    )


def refund(dice: Random) -> Turn:
    """A customer wants money back."""
    order, item = dice.randint(40_000, 49_999), dice.choice(ITEMS)
    price = f"${dice.randint(24, 180)}.90"
    found = {"order": order, "item": item, "paid": price, "status": "returned"}
    return Turn(
        SUPPORT,
        f"I sent back the {item} from order {order}. Can I get a refund?",
        [
            Call("get_order", {"order": order}, found),
            Call("issue_refund", {"order": order, "amount": price}, {"status": "refunded"}),
        ],
        f"We got the {item} back, and I have issued a refund of {price} for order {order}. "
        "It goes to your original payment method.",
    )


def meeting(dice: Random) -> Turn:
    """Someone wants time with a colleague."""
    person, topic, day = dice.choice(_PEOPLE), dice.choice(_TOPICS), dice.choice(_DAYS)
    time = f"{dice.randint(10, 16)}:30"
    event = {"title": topic, "with": person, "day": day, "time": time}
    return Turn(
        INBOX,
        f"Book a meeting with {person} on {day} about the {topic}.",
        [
            Call("find_free_time", {"with": person, "day": day}, {"free": [time]}),
            Call("create_event", event, {"status": "created"}),
        ],
        f"I booked the meeting with {person} about the {topic}. It is on {day} at {time}.",
    )


def mail_summary(dice: Random) -> Turn:
    """Someone wants the gist of a message."""
    person, topic, day = dice.choice(_PEOPLE), dice.choice(_TOPICS), dice.choice(_DAYS)
    body = f"The draft of the {topic} is ready. I am collecting comments until {day}."
    return Turn(
        INBOX,
        f"What did {person} write about the {topic}?",
        [Call("search_mail", {"from": person, "text": topic}, [{"from": person, "body": body}])],
        f"{person} wrote that the draft of the {topic} is ready. Comments are open until {day}.",
    )


def bug_fix(dice: Random) -> Turn:
    """A test fails, the agent mends the code, and the test passes."""
    module, case, old, new = dice.choice(_BUGS)
    path, command = f"shop/{module}.py", {"command": f"pytest tests/test_{module}.py"}
    count = dice.randint(8, 31)
    return Turn(
        CODER,
        f"The {module} tests fail on {case}. Please fix it.",
        [
            Call("bash", command, f"FAILED tests/test_{module}.py\n1 failed, {count - 1} passed"),
            Call(
                "read_file", {"path": path}, f"def lookup(items, address, code):\n    return {old}"
            ),
            Call("edit_file", {"path": path, "old": old, "new": new}, "edited", said="Found it."),
            Call("bash", command, f"{count} passed"),
        ],
        f"I fixed {path} so that it handles {case}. All {count} {module} tests pass now.",
    )


def revenue(dice: Random) -> Turn:
    """A manager asks for a figure."""
    region, total, orders = (
        dice.choice(REGIONS),
        dice.randint(41_000, 98_000),
        dice.randint(300, 900),
    )
    query = f"SELECT sum(total), count(*) FROM last_week WHERE region = '{region}'"
    return Turn(
        ANALYST,
        f"What was last week's revenue in the {region} region?",
        [Call("run_sql", {"query": query}, {"revenue_usd": total, "orders": orders})],
        f"Last week's revenue in the {region} region was ${total:,}. It came from {orders} orders.",
    )


ROUTINE = (order_status, order_status, refund, meeting, mail_summary, bug_fix, revenue)
