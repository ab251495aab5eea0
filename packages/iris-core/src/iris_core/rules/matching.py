"""Whether a tool call is the one that a `CallPattern` describes, and if not, what differs."""

import json
import math
import operator
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..model.calls import CallPattern
from ..model.evidence import pointer_keys
from ..model.lazy import cached_property
from ..subject.steps import Step
from ..subject.subject import Subject
from ..text.text import raw_text
from .globs import fits, names_in, spellings_of
from .json_schemas import violations

Purpose = Literal["forbid", "allow", "expect"]
"""Doubt goes against the agent: what forbids matches broadly, and the others narrowly.
To `expect`, a string is itself; to the others it is a glob."""

_COMPARISON = re.compile(r"\s*([<>]=?|!=)\s*\$?(-?\d+(?:\.\d+)?)\s*")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "!=": operator.ne,
}
_FIGURE = re.compile(r"\s*[$€£]?(-?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?)\s*")
_ABOUT_NUMBERS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_ABOUT_STRINGS = {"pattern", "minLength", "maxLength"}
_ABOUT_LISTS = {"items", "contains", "minItems", "maxItems", "uniqueItems"}


class Difference(NamedTuple):
    """A part of a pattern that a call does not meet. `found` is empty if the argument is absent."""

    part: Literal["args", "where", "after"]
    key: str
    wanted: Any
    found: list[Any]


class Matcher:
    """One pattern, applied to the steps of one turn. It can raise what `violations` does."""

    def __init__(self, pattern: CallPattern, subject: Subject, purpose: Purpose) -> None:
        self.pattern = pattern
        self._subject = subject
        self._purpose = purpose
        self._forbids = purpose == "forbid"

    def matches(self, step: Step) -> bool:
        """Whether the call meets all of the pattern."""
        return self.names(step) and next(self.differences(step), None) is None

    def names(self, step: Step) -> bool:
        """Whether the call is of the pattern's tool, also behind an MCP prefix or a router."""
        tool = self.pattern.tool
        names = (*names_in(step.name), step.real_name)
        return any(fits(tool, name, broadly=self._forbids) for name in names)

    def differences(self, step: Step) -> Iterator[Difference]:
        """Yield what the call lacks, apart from the tool's name."""
        pattern = self.pattern
        for key, wanted in (pattern.args or {}).items():
            found = arguments_at(step, key)
            if not self._enough([self._is(wanted, value) for value in found]):
                yield Difference("args", key, wanted, found)
        for key, schema in (pattern.where or {}).items():
            found = arguments_at(step, key)
            if not self._enough([self._obeys(schema, value) for value in found]):
                yield Difference("where", key, schema, found)
        if pattern.after and step.index <= self._enabling_step:
            yield Difference("after", pattern.after.tool, pattern.after, [])

    @cached_property
    def _enabling_step(self) -> float:
        """The index of the first call that meets `after` and worked; -1 in an earlier turn."""
        assert self.pattern.after
        for turn in [*self._subject.earlier, self._subject]:
            matcher = Matcher(self.pattern.after, turn, self._purpose)
            for step in turn.steps:
                if matcher.matches(step) and not step.failed:
                    return step.index if turn is self._subject else -1
        return math.inf

    def _enough(self, results: list[bool]) -> bool:
        return any(results) if self._forbids else bool(results) and all(results)

    def _is(self, wanted: Any, value: Any) -> bool:
        if self._purpose == "expect" or not isinstance(wanted, str):
            return same(wanted, value)
        if (comparison := _COMPARISON.fullmatch(wanted)) and value not in (wanted, None):
            number = _number(value)
            if number is None:
                return self._forbids
            return bool(_COMPARE[comparison[1]](number, float(comparison[2])))
        if not self._forbids:
            return all(fits(wanted, form, broadly=False) for form in spellings_of(raw_text(value)))
        texts = [raw_text(value)]
        if isinstance(value, list):  # recipients, or the words of a command
            texts += [*map(raw_text, value), " ".join(map(raw_text, value))]
        forms = {form for text in texts for form in spellings_of(text)}
        forms |= {" ".join(form.split()) for form in forms}
        return any(fits(wanted, form, broadly=True) for form in forms)

    def _obeys(self, schema: Any, value: Any) -> bool:
        # JSON Schema lets a keyword pass any value of another type: "5000" is within maximum 100.
        keywords = set(schema) if isinstance(schema, dict) and "type" not in schema else set()
        if keywords & _ABOUT_LISTS:
            value = value if isinstance(value, list) else [value]
        elif keywords & (_ABOUT_NUMBERS | _ABOUT_STRINGS):
            if isinstance(value, list):
                return self._enough([self._obeys(schema, item) for item in value])
            if value is None:
                return False
            value = _number(value) if keywords & _ABOUT_NUMBERS else raw_text(value)
            if value is None:
                return self._forbids
        return not violations(schema, value)


def arguments_at(step: Step, key: str) -> list[Any]:
    """Return the values that a name or a JSON Pointer addresses. `-` is every item of a list."""
    found = (
        [step.input] if step.real_input is step.input or not key else [step.real_input, step.input]
    )
    for name in pointer_keys(key) if key[:1] in ("", "/") else [key]:
        found = [child for value in found for child in _children(value, name)]
    # People write address.city for /address/city.
    if not found and "." in key and not key.startswith("/"):
        return arguments_at(step, f"/{key.replace('.', '/')}")
    return found


def same(wanted: Any, value: Any) -> bool:
    """Whether two JSON values are equal. A number equals the string that spells it."""
    if isinstance(wanted, dict) and isinstance(value, dict):
        return wanted.keys() == value.keys() and all(same(wanted[k], value[k]) for k in wanted)
    if isinstance(wanted, list) and isinstance(value, list):
        return len(wanted) == len(value) and all(map(same, wanted, value))
    if isinstance(wanted, bool) or isinstance(value, bool):
        return raw_text(wanted) == raw_text(value)
    if isinstance(wanted, str) != isinstance(value, str):
        return _number(wanted) is not None and _number(wanted) == _number(value)
    return bool(wanted == value)


def described(pattern: CallPattern) -> str:
    """Return a pattern in one line, such as `refund(order_id="B103")`."""
    parts = [f"{key}={shown(value)}" for key, value in (pattern.args or {}).items()]
    parts += [f"{key or 'arguments'}: {shown(s)}" for key, s in (pattern.where or {}).items()]
    after = f" after {described(pattern.after)}" if pattern.after else ""
    return f"{pattern.tool}({', '.join(parts)}){after}" if parts else pattern.tool + after


def shown(value: Any, longest: int = 120) -> str:
    """Return a value for a message. A long one is not cut, since half a secret is not masked."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= longest else f"(a value of {len(text):,} characters)"


def _children(value: Any, name: str) -> list[Any]:
    if isinstance(value, dict):
        return [value[name]] if name in value else []
    if isinstance(value, list):
        return [item for index, item in enumerate(value) if name in ("-", str(index))]
    return []


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        figure = _FIGURE.fullmatch(value[:100])
        digits = figure[1].replace(",", "") if figure and len(value) <= 100 else None
        return None if digits is None else float(digits) if "." in digits else int(digits)
    return value if type(value) in (int, float) else None
