"""What a case should do. Each key that is set becomes a rule that gates."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from .base import Strict
from .calls import Call, GlobCall, is_masked
from .fields import Count, Json, Quantity, String

MAX_CALLS = 500
_MOST_TEXTS = 100


def _listed(written: Any) -> Any:
    return written if isinstance(written, list | tuple) else [written]


def _spelled(written: Any) -> Any:
    return str(written) if type(written) in (int, float) else written


_Phrase = Annotated[str, Field(min_length=1, max_length=10_000), BeforeValidator(_spelled)]
_Phrases = Annotated[
    list[_Phrase],
    Field(max_length=_MOST_TEXTS),
    BeforeValidator(_listed, json_schema_input_type=list[str | float] | str | float),
]
_Calls = Annotated[
    list[Call],
    Field(max_length=MAX_CALLS),
    BeforeValidator(_listed, json_schema_input_type=list[Call] | Call),
]
_GlobCalls = Annotated[
    list[GlobCall],
    Field(max_length=MAX_CALLS),
    BeforeValidator(_listed, json_schema_input_type=list[Call] | Call),
]


class Expect(Strict):
    """What the answer, the calls and the spending of one turn should be."""

    equals: Json = Field(None, description="The whole answer: this text, or JSON with this value.")
    contains: _Phrases | None = Field(
        None, description="Texts that the answer holds, in any case. $26 is not in $260."
    )
    not_contains: _Phrases | None = Field(None, description="Texts that the answer must not hold.")
    matches: _Phrases | None = Field(
        None, description="Regular expressions, in JavaScript's syntax, found in the answer."
    )
    json_schema: Json = Field(None, description="A JSON Schema that the answer fits.")
    rubric: String | None = Field(
        None, min_length=1, description="Criteria in your own words, for the LLM judge."
    )
    calls: _Calls | None = Field(None, description="Calls that must be made. [] means none at all.")
    order: Literal["in_order", "any", "exact", "unordered"] | None = Field(
        None,
        description="in_order, the default, and any allow other calls. exact and unordered do not.",
    )
    never: _GlobCalls | None = Field(None, description="Calls that must not be made.")
    only: _Calls | None = Field(None, description="Every call must be one of these.")
    max_steps: Count | None = Field(None, description="The most tool calls.")
    max_latency_ms: Quantity | None = Field(None, description="The longest that the turn may take.")
    max_cost_usd: Quantity | None = Field(None, description="The most that the turn may cost.")
    max_tokens: Count | None = Field(None, description="The most tokens, in and out.")

    @field_validator("order", mode="before")
    @classmethod
    def _in_any_case(cls, order: Any) -> Any:
        return order.lower() if isinstance(order, str) else order

    @field_validator("matches")
    @classmethod
    def _compile(cls, patterns: list[str] | None) -> list[str] | None:
        from ..rules.custom.patterns import compile_pattern

        for pattern in patterns or ():
            if not is_masked(pattern):
                compile_pattern(pattern)
        return patterns

    @field_validator("json_schema")
    @classmethod
    def _is_a_schema(cls, schema: Any) -> Any:
        from ..rules.json_schemas import check_written_schema

        if schema is not None and not is_masked(schema):
            check_written_schema(schema)
        return schema
