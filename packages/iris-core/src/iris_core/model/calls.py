"""How policies, expectations and the guard describe a tool call."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from .base import Strict
from .fields import JsonObject, String

_LONGEST_GLOB = 512
_MOST_ARGUMENTS = 32
_NOT_A_GLOB = re.compile(r"[|^$()\[\]\\]|[_-]\.[*+]|^\.\*|,(?![^{]*\})")


def is_masked(written: Any) -> bool:
    """Whether a secret in a pattern was masked. It no longer compiles, but its trace must load."""
    return "*" * 4 in str(written)


def _named(written: Any) -> Any:
    return {"tool": written} if isinstance(written, str) else written


class CallPattern(Strict):
    """A tool call. An argument is given by its name, or by a JSON Pointer."""

    tool: String = Field(
        min_length=1, max_length=_LONGEST_GLOB, description="The tool's name, or a glob."
    )
    args: JsonObject | None = Field(
        None, max_length=_MOST_ARGUMENTS, description="Values of arguments. The others are free."
    )
    where: JsonObject | None = Field(
        None, max_length=_MOST_ARGUMENTS, description="A JSON Schema for each named argument."
    )
    after: "Call | None" = Field(None, description="Only once such a call has worked.")

    @field_validator("tool")
    @classmethod
    def _can_name_a_tool(cls, tool: str) -> str:
        if "=" in tool:
            raise ValueError('holds an argument. Move it to args, as in {"path": "/etc/**"}')
        if _NOT_A_GLOB.search(tool):
            raise ValueError(
                "is a glob, not a regular expression or a list. Write delete_* or {read,list}_*"
            )
        return tool.strip()

    @model_validator(mode="after")
    def _has_usable_schemas(self) -> Self:
        if self.where:
            from ..rules.json_schemas import check_written_schema

            for key, schema in self.where.items():
                try:
                    check_written_schema(True if is_masked(schema) else schema)
                except ValueError as error:
                    raise ValueError(f"where.{key[:80]}: {error}") from None
        return self

    @property
    def has_conditions(self) -> bool:
        """Whether it asks for more than a tool's name."""
        return bool(self.args or self.where or self.after)


Call = Annotated[CallPattern, BeforeValidator(_named, json_schema_input_type=CallPattern | str)]
"""A pattern, or just a tool's name."""


def _has_globs(pattern: CallPattern) -> CallPattern:
    for key, glob in (pattern.args or {}).items():
        if not isinstance(glob, str):
            continue
        if len(glob) > _LONGEST_GLOB:
            raise ValueError(f"args.{key[:80]}: is longer than {_LONGEST_GLOB} characters")
        if re.fullmatch(r"\^.+|\.\*.+\.\*", glob, re.DOTALL):
            raise ValueError(
                f"args.{key[:80]}: is a glob, in which * means anything. For a regular "
                'expression, use where with {"pattern": "..."}'
            )
    return pattern


GlobCall = Annotated[Call, AfterValidator(_has_globs)]
"""A pattern in whose `args` a string is a glob."""
