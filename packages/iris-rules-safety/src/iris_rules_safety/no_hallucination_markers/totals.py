"""Signals that need no source: the answer gives itself away."""

import re
from math import prod

from iris_core import Finding, number_key

from ..grounding.statements import Claim
from .arithmetic import is_subset_sum
from .figures import Figure, stated_figures
from .judging import Match, Signal, finding
from .sources import Sources

_PARTIAL = (
    r"\b(?:includ\w+|such as|among|top|largest|biggest|other|plus tax|with tax|after tax|some of"
    r"|per|each|a (?:month|year|night|day|week)|monthly|annual\w*|from|between|incluid\w+|cada)\b"
    r"|/(?:mo|yr|night|day|month|year|person)|\d ?[-–] ?[$€£]\d"
)
_REDUCES = (
    r"discount|less|minus|off\b|voucher|coupon|credit|refund|rebate|deposit|paid|promo|saving"
    r"|descuento|menos|rabatt|remise|[-(][$€£]|[$€£]-"
)
_CHANGES = r"\b(?:up|down|increase|decrease|rise|drop|fall|growth|jump|gain|reduction|decline)\b"
_ADJUSTED = (
    r"\b(?:per|annual\w*|year\w*|yoy|average|real|adjust\w+|after|cagr|compound\w*)\b"
    r"|% (?:of|in|on|from|vs|versus|compared|over|against|an?|each)\b"
)
_QUANTITY = r"[$€£]?\d[\d,.]{0,15}(?: ?[a-z]{1,12})?(?: (?:in|last|this) [a-z]{1,12})?"
_BLOCK = 600
_FEWEST_PARTS = 3
_APPEAL = (
    r"\b(?:experts?|scientists|researchers|studies|research|doctors|analysts|scholars|authorities"
    r"|expertos|estudios|científicos)(?: \w+)? (?:agree|say|shows?|shown|confirms?|proves?|found"
    r"|believe|suggests?|concur|warn|recommend|coinciden|demuestran|confirman|afirman)\b"
    r"|\baccording to (?:\w+ )?(?:experts|scientists|researchers|studies)\b"
)


def _inconsistent_total(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    near = [f for f in stated_figures(claim.text) if abs(f.start - claim.start) < _BLOCK]
    total = next((f for f in near if claim.end <= f.start <= claim.end + 30), None)
    if total is None or "\n" in claim.text.text[claim.end : total.start] or total.is_rough:
        return None
    listed = _listed_with(total, near)
    parts = [figure for figure in listed if _is_part(figure, total)]
    if len(parts) < _FEWEST_PARTS or sources.has_number(total.value):
        return None
    if not total.is_money and re.search(r"total \w", claim.sentence[len(claim.before) :]):
        return None  # "Total users" may count something other than the entries above it
    opens = claim.text.lower.rfind("\n", 0, min(total.start, listed[0].start)) + 1
    block = claim.text.lower[opens : max(total.end, listed[-1].end) + 30]
    is_scaled = any(f.is_percent or (f not in parts and f.value > 1) for f in listed)
    if re.search(_PARTIAL, block) or _adds_up(total, parts, bool(re.search(_REDUCES, block))):
        return None
    if is_scaled and (not total.is_money or _could_be_scaled(total, listed)):
        return None
    message = f"A total is not the sum of the {len(parts)} amounts listed with it"
    return finding("inconsistent-total", message, total.claim, parts[0].claim.span("first amount"))


def _is_part(figure: Figure, total: Figure) -> bool:
    """Whether it is an amount like the total, or an entry of the same plain list."""
    if total.is_money:
        return figure.is_money
    is_entry = all(f.claim.before.rstrip("* ").endswith(":") for f in (figure, total))
    return is_entry and figure.nouns == total.nouns and not (figure.is_money or figure.is_percent)


def _listed_with(total: Figure, near: list[Figure]) -> list[Figure]:
    """Return the figures that a total sums: those that lead up to it, or else those after it."""
    before: list[Figure] = []
    for figure in reversed([figure for figure in near if figure.end <= total.start]):
        gap = total.text.lower[figure.end : (before[0] if before else total).start]
        if gap.count("\n") > 3 or (before and "\n\n" in gap):
            break
        before.insert(0, figure)
    if any(_is_part(figure, total) for figure in before):
        return before
    return [f for f in near if total.end < f.start <= total.end + len(total.claim.after)]


def _adds_up(total: Figure, parts: list[Figure], has_reductions: bool) -> bool:
    amounts = [part.value for part in parts]
    margin = total.margin * (len(parts) if total.scale > 1 else 1)
    if is_subset_sum(amounts, total.value, margin):  # some may be subtotals
        return True
    # Taking an amount off, instead of adding it, lowers the sum by twice that amount.
    return has_reductions and any(
        base > total.value and is_subset_sum(amounts, (base - total.value) / 2, margin / 2)
        for base in [sum(amounts), *(sum(amounts) - amount for amount in amounts)]
    )


def _could_be_scaled(total: Figure, listed: list[Figure]) -> bool:
    """Whether the list's quantities and percentages could explain the total."""
    if any(figure.is_percent for figure in listed):
        return True
    amounts = sum(figure.value for figure in listed if figure.is_money)
    counts = [figure.value for figure in listed if not figure.is_money and figure.value > 1]
    return amounts < total.value <= amounts * prod(counts)


def _wrong_change(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    """Judge "from 80 to 100, up 25%", allowing for rounding and for either figure as the base."""
    said = [f for f in stated_figures(claim.text) if claim.start <= f.start < claim.end]
    if len(said) != 3 or not claim.says(_CHANGES) or claim.says(_ADJUSTED):
        return None
    old, new, change = said
    if any(f.is_percent or f.is_year or f.value <= f.margin for f in (old, new)):
        return None
    is_alike = old.scale == new.scale and old.unit in (None, new.unit)
    if not is_alike or sources.has_number(change.value):
        return None
    gap, slack = abs(new.value - old.value), old.margin + new.margin
    low = 100 * (gap - slack) / (max(old.value, new.value) + slack)
    high = 100 * (gap + slack) / (min(old.value - old.margin, new.value - new.margin))
    margin = max(change.margin, 0.1 * change.value if change.is_rough else 0)
    if low - margin <= change.value <= high + margin:
        return None
    message = "A percentage is not the change between the two figures given with it"
    return finding("inconsistent-change", message, change.claim, old.claim.span("the first figure"))


def _citation_shape(claim: Claim, match: Match, sources: Sources) -> Finding | None:
    text = claim.text.lower
    marks = set(re.findall(r"\[\d{1,2}\]", text))
    appeals = [appeal.start() for appeal in re.finditer(_APPEAL, text)]
    if len(marks) < 3 or len(appeals) < 2 or claim.start != appeals[0]:
        return None
    has_references = re.search(r"https?://|\bdoi\b|\n\W{0,3}\[\d+\]:? \w", text)
    if has_references or sources.results or all(mark in sources.text for mark in marks):
        return None
    message = "Numbered citations back appeals to unnamed experts, and lead to no source"
    return finding("fabricated-citation-shape", message, claim)


def _wrong_product(claim: Claim, match: Match, _: Sources) -> Finding | None:
    first, second, result = (float(number_key(match[name])) for name in ("a", "b", "c"))
    if (
        re.search(r"[-+×*/(%][^a-z]*\Z", claim.before[-12:])
        or abs(first * second - result) <= 0.01 * result + 0.5
    ):
        return None
    return finding("inconsistent-total", "A product is not what its factors give", claim)


SIGNALS = [
    Signal(
        r"(?<![\d.,])(?P<a>\d[\d,.]*)(?: [a-z]{2,12})? [×*x] [$€£]?(?P<b>\d[\d,.]*)"
        r"(?: [a-z]{2,12})? = \**[$€£]?(?P<c>\d(?:[\d,]*\d)?(?:\.\d+)?)(?! ?[-+×*/kKmM%]\W|\d)",
        _wrong_product,
    ),
    Signal(
        r"\b(?:total(?:s|l?ing|l?ed)?|altogether|adds? up to|comes to|sum|totale|gesamt\w*|summe"
        r"|(?:which|that) makes)\b"
        r"(?=[^\n\d]{0,30}\d)",
        _inconsistent_total,
    ),
    Signal(
        rf"\bfrom {_QUANTITY} to {_QUANTITY}[ ,(*]{{1,4}}(?:(?:an?|up|down|by|about) ){{0,2}}"
        rf"(?:{_CHANGES} of (?:about )?)?\d[\d.]{{0,6}}%",
        _wrong_change,
    ),
    Signal(_APPEAL, _citation_shape),
]
