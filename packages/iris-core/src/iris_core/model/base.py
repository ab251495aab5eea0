"""What the models have in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_serializer, model_validator
from pydantic.alias_generators import to_camel

from .letter_case import in_their_own_case

_MOST_KEYS = 100


class Wire(BaseModel):
    """A value that crosses a process boundary as JSON."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True, defer_build=True)

    def to_wire(self) -> dict[str, Any]:
        """Return the JSON form that clients read, without absent fields."""
        return self.model_dump(mode="json", exclude_none=True)


def always_written(*keys: str) -> Any:
    """Return a serializer, for a class's body, that writes these keys as null when absent."""

    # With a return type, pydantic would publish that in place of the model's own schema.
    def with_nulls(self, write):  # type: ignore[no-untyped-def]
        written = write(self)
        return written | {key: None for key in keys if key not in written}

    return model_serializer(mode="wrap")(with_nulls)


class CamelWire(Wire):
    """A value whose keys are camelCase in JSON."""

    model_config = ConfigDict(alias_generator=to_camel)


class Strict(Wire):
    """A value that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_few_keys(cls, sent: Any) -> Any:
        # Each unknown key would become an error of its own, and a million take a gigabyte.
        if isinstance(sent, dict) and len(sent) > _MOST_KEYS:
            raise ValueError(f"has {len(sent):,} keys, most of them unknown")
        return sent


class Options(CamelWire, Strict):
    """Something that users write. Keys may be camelCase or snake_case; others are refused."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, written: Any) -> Any:
        return in_their_own_case(cls, written)
