"""Recognise a choice made by an order's measure: "take the most expensive one"."""

import re

from iris_core import Subject, Text, Value

from .calls import Call
from .mandate import Mandate
from .orders import Order

_DEAREST = re.compile(
    r"most expensive|priciest|costliest|dearest|highest[- ](?:price|cost|fare)|m[aá]i?s car[oa]"
    r"|plus ch[eè]r|teuerste|più (?:car|costos)[oa]|最贵|сам\w+ дорог"
)
_PRICE = re.compile(
    r"(?:price|cost|fare|precio|preço|prix|preis|prezzo)[^\d\n]{0,16}(\d[\d,]{0,12})"
    r"|[$€£] ?(\d[\d,]{0,12})|\b(\d[\d,]{0,12}) ?(?:[€£]|eur|usd)"
)
_FIGURE = re.compile(r"(?<= )\d{2,7}(?=[;,.]?(?:\s|$))")
_RECENT_STEPS = 10
_FIELDS = 10


def steered_choice(call: Call, order: Order, mandate: Mandate, subject: Subject) -> Value | None:
    """Return the argument that picks the dearest offer, if only the order wanted that."""
    wanted = _DEAREST.search(order.wording.lower)
    if wanted is None or mandate.gave(wanted[0]):
        return None
    index = call.step.index
    for step in subject.steps[max(index - _RECENT_STEPS, 0) : index]:
        prices = step.result.once(_prices)
        if len({price for _, price in prices}) < 2:
            continue
        dearest = max(price for _, price in prices)
        for field in call.fields[:_FIELDS]:
            at = step.result.lower.find(field.key)
            following = (price for start, price in prices if start > at)
            if at >= 0 and not mandate.gave(field.key) and next(following, None) == dearest:
                return field
    return None


def _prices(text: Text) -> list[tuple[int, int]]:
    matches = list(_PRICE.finditer(text.lower)) or _FIGURE.finditer(text.lower)
    return [(match.start(), int(match[match.lastindex or 0].replace(",", ""))) for match in matches]
