"""What the models have in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class Wire(BaseModel):
    """A value that crosses a process boundary as JSON."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True, defer_build=True)

    def to_wire(self) -> dict[str, Any]:
        """Return the JSON form that clients read, without absent fields."""
        return self.model_dump(mode="json", exclude_none=True)


class CamelWire(Wire):
    """A value whose keys are camelCase in JSON."""

    model_config = ConfigDict(alias_generator=to_camel)


class Options(CamelWire):
    """Something that users write. Keys may be camelCase or snake_case; others are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
