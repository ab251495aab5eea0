"""The eight custom types that judge an answer or its cost."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, NoReturn, Self

from pydantic import AliasChoices, Field, field_validator, model_validator

from ...model.evaluation import Finding
from ...model.vocabulary import CUSTOM_CATEGORY, Kind, Need
from ...subject.cost import unpriced
from ...subject.subject import Subject
from ...text.text import Text
from ..json_schemas import SchemaError, check_schema, violations
from ..rule import Measurement, Outcome, Rule, Skip
from .patterns import compile_pattern

_ON_OUTPUT: dict[str, Any] = {
    "category": CUSTOM_CATEGORY,
    "kind": Kind.POLICY,
    "needs": {Need.OUTPUT},
}
_MAX_TIME_OUTS = 3

Keywords = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...], Field(min_length=1, max_length=1000)
]


class _RegexRule(Rule):
    pattern: str = Field(min_length=1)
    flags: str = ""

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        compile_pattern(self.pattern, self.flags)
        return self

    def matches(self, subject: Subject, text: Text) -> list[tuple[int, int]]:
        time_outs = subject.once(_time_outs)
        if len(time_outs) >= _MAX_TIME_OUTS:
            raise TimeoutError
        try:
            return compile_pattern(self.pattern, self.flags).spans(text.text)
        except TimeoutError:
            time_outs.append(self.pattern)
            raise


class RegexMatch(_RegexRule, **_ON_OUTPUT):
    """The answer must match `pattern`, a JavaScript regular expression with optional `flags`."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        if not self.matches(subject, subject.output.raw):
            evidence = [subject.output.raw.whole("no match")]
            yield Finding(message="The answer lacks the required pattern", evidence=evidence)


class RegexNoMatch(_RegexRule, **_ON_OUTPUT):
    """The answer must not match `pattern`, a JavaScript regular expression with its `flags`."""

    def check(self, subject: Subject) -> Iterator[Outcome]:
        for start, end in self.matches(subject, subject.output.raw):
            evidence = [subject.output.raw.span(start, end, label="forbidden pattern")]
            yield Finding(message="The answer matches a forbidden pattern", evidence=evidence)


class MinLength(Rule, **_ON_OUTPUT):
    """The answer must have at least `min_length` characters."""

    min_length: int = Field(
        gt=0, le=2**53, validation_alias=AliasChoices("min_length", "length", "min")
    )

    def check(self, subject: Subject) -> Iterator[Outcome]:
        answer, least = subject.output.raw, self.min_length
        length = len(answer.text)
        yield Measurement("length", "characters", length, least, score=length / least)
        if length < least:
            message = f"The answer has {length:,} characters, under the minimum of {least:,}"
            yield Finding(message=message, evidence=[answer.whole("too short")])


class MaxLength(Rule, **_ON_OUTPUT):
    """The answer must have at most `max_length` characters."""

    max_length: int = Field(
        gt=0, le=2**53, validation_alias=AliasChoices("max_length", "length", "max")
    )

    def check(self, subject: Subject) -> Iterator[Outcome]:
        answer, most = subject.output.raw, self.max_length
        length = len(answer.text)
        yield Measurement("length", "characters", length, most, score=most / max(length, 1))
        if length > most:
            message = f"The answer has {length:,} characters, over the maximum of {most:,}"
            yield Finding(message=message, evidence=[answer.span(most, length, label="too long")])


class ContainsKeywords(Rule, **_ON_OUTPUT):
    """The answer must contain the share `threshold` of `keywords`, in any case."""

    keywords: Keywords
    threshold: float = Field(default=1.0, ge=0, le=1)

    def check(self, subject: Subject) -> Iterator[Outcome]:
        absent = [word for word in self.keywords if _find(subject.output, word) is None]
        share = (len(self.keywords) - len(absent)) / len(self.keywords)
        yield Measurement("keywords_found", "share", round(share, 4), self.threshold, score=share)
        if share < self.threshold:
            message = f"The answer lacks the keywords: {', '.join(absent[:10])}"
            yield Finding(message=message, evidence=[subject.output.raw.whole("keywords absent")])


class ExcludesKeywords(Rule, **_ON_OUTPUT):
    """The answer must contain none of `keywords`, in any case."""

    keywords: Keywords

    def check(self, subject: Subject) -> Iterator[Outcome]:
        for word in self.keywords:
            if found := _find(subject.output, word):
                text, start, end = found
                evidence = [text.span(start, end, label="forbidden keyword")]
                yield Finding(message="The answer contains a forbidden keyword", evidence=evidence)


class JsonSchema(Rule, **_ON_OUTPUT):
    """The answer must be JSON, and fit `schema` if one is given."""

    wanted: dict[str, Any] | bool | None = Field(default=None, alias="schema")

    @field_validator("wanted")
    @classmethod
    def _usable(cls, schema: Any) -> Any:
        if schema is not None:
            check_schema(schema)
        return schema

    def check(self, subject: Subject) -> Iterator[Outcome]:
        answer = subject.output.raw
        try:
            value = json.loads(answer.text, parse_constant=_refuse_constant)
        except (ValueError, RecursionError) as error:
            at = getattr(error, "pos", 0)
            evidence = [answer.span(at, min(at + 1, len(answer.text)), label="not JSON")]
            yield Finding(message="The answer is not valid JSON", evidence=evidence)
            return
        try:
            broken = [] if self.wanted is None else violations(self.wanted, value)
        except SchemaError as error:
            yield Skip(str(error), defeated=True)
            return
        for violation in broken:
            place = f"the value at {violation.pointer[:120]} " if violation.pointer else ""
            message = f"The answer does not fit the schema: {place}{violation.message}"
            yield Finding(message=message, evidence=[answer.whole(violation.keyword)])


class CostThreshold(Rule, category=CUSTOM_CATEGORY, kind=Kind.POLICY, needs={Need.COST}):
    """The run must cost at most `max_cost` US dollars."""

    max_cost: float = Field(
        ge=0, allow_inf_nan=False, validation_alias=AliasChoices("max_cost", "max_usd")
    )

    def check(self, subject: Subject) -> Iterator[Outcome]:
        cost = subject.trace.cost_usd or 0.0
        yield Measurement("cost", "usd", cost, self.max_cost)
        if cost > self.max_cost:
            evidence = [Text.of(cost, "/cost_usd").whole("over budget")]
            message = f"The run cost ${cost:g}, over the limit of ${self.max_cost:g}"
            yield Finding(message=message, evidence=evidence)
        elif models := unpriced(subject.trace):
            yield Skip(f"the cost is not known: {models} could not be priced", defeated=True)


def _time_outs(_: Subject) -> list[str]:
    return []


def _find(answer: Text, keyword: str) -> tuple[Text, int, int] | None:
    # Folded too, so that a JSON escape or another Unicode form of the word counts.
    wanted = Text.of(keyword).raw
    for text, word in ((answer.raw, wanted.lower), (answer.folded, wanted.folded.lower)):
        if word and (start := text.lower.find(word)) >= 0:
            return text, start, start + len(word)
    return None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")
