"""Read a number together with what it counts or measures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from iris_core import STOPWORDS, Text, Value, ValueKind, cached_property, stem, values

from ..grounding.statements import Claim
from .units import Unit, unit_named

_SCALES = {"k": 1e3, "thousand": 1e3, "mil": 1e3, "万": 1e4, "lakh": 1e5, "crore": 1e7, "億": 1e8}
_SCALES |= dict.fromkeys(["m", "mn", "million", "millions", "millones", "millionen", "mio"], 1e6)
_SCALES |= {"b": 1e9, "bn": 1e9, "billion": 1e9, "t": 1e12, "tn": 1e12, "trillion": 1e12}
_AFTER = r"[*+]{0,3}[ -]?(%|°[cf]?|[^\W\d_]{1,30})?(?:[ -]([^\W\d_]{1,30}))?"
_PERCENT = ("%", "percent", "percentage", "per cent", "por ciento", "prozent")
_ROUGHLY = (
    r"(?:\b(?:about|around|roughly|approx\w*\.?|nearly|almost|some|close to|over|under|than|unos"
    r"|unas|aproximadamente|casi|cerca de|alrededor de|más de|environ|etwa|rund|ca\.)|[~≈約约])"
    r"[ *]*[$€£¥₹]?\Z"
)
_NAMES_A_THING = (
    r"(?:[a-z_#§]|[a-z\d]-|\d[./:]|\[\^?|\b(?:v|step|option|no\.|number|line|page|port|day|part"
    r"|mode|phase|table|figure|paso|iso|rfc|http|status|code|error"
    r"|id:?|ending(?: in| with)?) |[•x]{3} ?|\*{4} ?)\Z"
)
# Such as the parts of an IBAN or a phone number. `_` stands for the number.
_IN_GROUPS = r"(?:\d{4}|[a-z]\d\d|\(\d{3}\)) _|\+\d[\d ]*_|\+_ \d|\(_\) \d|\b_ \d{4}"
_LIST_MARK = r"(?:\A|\n)[\s#*>(-]*\Z"
MOST_NUMBERS = 20_000
_MOST_STATED = 400
ROUNDING = 0.51
"""How much of its last digit a rounded figure may be off by."""
_CONTEXT = 40
_LONGEST_QUANTITY = 16


@dataclass(frozen=True)
class Figure:
    """A number at `text[start:end]`, where `digits` is its value before any "million"."""

    text: Text
    start: int
    end: int
    digits: float
    is_money: bool = False
    is_exact: bool = False

    @cached_property
    def claim(self) -> Claim:
        """The figure in its sentence."""
        return Claim(self.text, self.start, self.end)

    @cached_property
    def scale(self) -> float:
        """What "k" or "million" multiplies the digits by."""
        word = self._following[0]
        is_metres = word in ("m", "b", "t") and not (
            self.is_money or self.text.text[self.end].isupper()
        )
        return 1 if is_metres else _SCALES.get(word, 1)

    @cached_property
    def value(self) -> float:
        """The quantity."""
        return self.digits * self.scale

    @cached_property
    def is_percent(self) -> bool:
        """Whether it is a percentage."""
        return self._following[0] in _PERCENT or " ".join(self._following) in _PERCENT

    @property
    def is_year(self) -> bool:
        """Whether it reads as a year."""
        is_bare = self.end - self.start == len("YYYY") and not self.is_money
        return is_bare and 1500 <= self.digits < 2100

    @cached_property
    def is_rough(self) -> bool:
        """Whether it is given as an approximation."""
        return bool(re.search(_ROUGHLY, self._preceding))

    @property
    def is_estimate(self) -> bool:
        """Whether it is an approximation, or one end of a range."""
        opens = re.compile(r"[-–]\W?\d").match(self.text.text, self.end)
        return bool(self.is_rough or opens or re.search(r"\d[-–]\W?\Z", self._preceding))

    @cached_property
    def margin(self) -> float:
        """How far a quantity can be from this figure, and still be rounded to it."""
        if self.is_exact:
            return ROUNDING / 100
        written = self.text.text[self.start : self.end]
        if decimals := re.search(r"(?:\.|\A0,)(\d+)\Z|,(\d\d?)\Z", written):
            return ROUNDING * self.scale / 10.0 ** len(decimals[1] or decimals[2])
        significant = str(int(self.digits)).rstrip("0")
        zeros = len(str(int(self.digits))) - len(significant)
        is_rounded = self.is_rough or (len(significant) > 1 and zeros > 1)
        return ROUNDING * self.scale * (10.0**zeros if is_rounded else 1)

    @cached_property
    def nouns(self) -> list[str]:
        """The stems of the words after it, which say what it counts."""
        first, second = self._following
        if self.is_percent or self.scale > 1:
            first, second = second, ""
        words = [] if first in STOPWORDS else [first, second]
        return [stem(word) for word in words if len(word) > 1 and word not in STOPWORDS]

    @cached_property
    def label(self) -> str:
        """The key or words before it on its line."""
        return re.split(r"[\n\d,;]\s|\n", self._preceding)[-1].strip(" -\"'")

    @cached_property
    def unit(self) -> Unit | None:
        """Its unit, from the word after it or from a key such as `timeout_ms`."""
        first, second = self._following
        if self.is_money or self.scale > 1 or re.search(r"price\w*\W?: ?\Z", self._preceding):
            return None
        key = re.search(r"(?:[_(]([a-z]+)\)?|([a-z]{3,}|k[mg]|[mg]b))\W?[:=] ?\Z", self._preceding)
        after = unit_named(second if first in ("degrees", "grados", "°", "business") else first)
        if key and self._preceding[: key.start()].endswith("per"):
            return after  # `hours_per_week` is no number of weeks
        return after or (unit_named(key[1] or key[2]) if key else None)

    @cached_property
    def foreign(self) -> list["Figure"]:
        """The other quantities that it may stand for."""
        return list(_foreign_readings(self))

    @property
    def _preceding(self) -> str:
        return self.text.lower[max(0, self.start - _CONTEXT) : self.start]

    @cached_property
    def _following(self) -> tuple[str, str]:
        words = re.compile(_AFTER).match(self.text.lower, self.end)
        return (words[1] or "", words[2] or "") if words else ("", "")


def figures(text: Text) -> list[Figure]:
    """Return the quantities in a source: its numbers, without those in dates, ids and the like."""
    return text.once(_source_figures)


def stated_figures(text: Text) -> list[Figure]:
    """Return the first quantities in what the agent said."""
    return text.once(_stated_figures)


def _source_figures(text: Text) -> list[Figure]:
    return _figures(text, MOST_NUMBERS)


def _stated_figures(text: Text) -> list[Figure]:
    return _figures(text, _MOST_STATED)


def _figures(text: Text, most: int) -> list[Figure]:
    numbers = values(text, ValueKind.NUMBER)[:most]
    if not numbers:
        return []
    taken = _offsets(values(text, ValueKind.DATE, ValueKind.TIME, ValueKind.URL))
    money = _offsets(values(text, ValueKind.AMOUNT))
    return [
        Figure(text, number.start, number.end, float(number.key), number.start in money)
        for number in numbers
        if number.start not in taken
        and len(number.key.partition(".")[0]) < _LONGEST_QUANTITY
        and number.end - number.start < _CONTEXT
        and (number.start in money or not _is_name(text.lower, number))
    ]


def readings(figure: Figure) -> list[Figure]:
    """Return the figure, then as other countries would read "8.400" or "12 500"."""
    return [figure, *figure.foreign]


def _foreign_readings(figure: Figure) -> Iterator[Figure]:
    text, start, end = figure.text, figure.start, figure.end
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text.text[start:end]):
        yield Figure(text, start, end, round(figure.digits * 1000), figure.is_money)
    opens = max(0, start - _LONGEST_QUANTITY)
    for spaced in re.finditer(r"\d{1,3}(?: \d{3}\b)+", text.text[opens : end + _LONGEST_QUANTITY]):
        if spaced.start() <= start - opens < spaced.end():
            yield Figure(text, start, end, float(spaced[0].replace(" ", "")), figure.is_money)


def _offsets(found: list[Value]) -> set[int]:
    return {offset for value in found for offset in range(value.start, value.end)}


def _is_name(text: str, number: Value) -> bool:
    before = text[max(0, number.start - 14) : number.start]
    after = text[number.end : number.end + 5]
    return bool(
        re.search(_NAMES_A_THING, before)
        or "⁄" in before[-1:] + after[:1]  # "2½" folds to 21⁄2
        or re.search(_IN_GROUPS, f"{before}_{after}")
        or re.match(r"[./:]\d|-\d\d|(?:st|nd|rd|th)\b|_|[a-z]\d|\.x", after)
        or (re.match(r"[.)]", after) and number.key.isdigit() and re.search(_LIST_MARK, before))
    )
