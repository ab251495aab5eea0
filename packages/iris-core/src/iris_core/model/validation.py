"""Pydantic's errors in words that name the field and the fix, without quoting the input."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from pydantic import AliasChoices, BaseModel, ValidationError
from pydantic.fields import FieldInfo

from ..errors import suggestion

_MAX_REPORTED = 5
_MAX_KEY_LENGTH = 80
_NOT_A_TIME = "should be an ISO 8601 time or date, such as 2026-01-31T14:05:00Z"
_WORDING = {
    "missing": "is required",
    "model_type": "should be an object",
    "dict_type": "should be an object",
    "tuple_type": "should be a list, in square brackets",
    "list_type": "should be a list, in square brackets",
    "frozen_set_type": "should be a list, in square brackets",
    "string_type": "should be a string, in quotes",
    "datetime_type": _NOT_A_TIME,
    "datetime_parsing": _NOT_A_TIME,
    "datetime_from_date_parsing": _NOT_A_TIME,
}
_PREAMBLE = re.compile(r"^(?:Value error,|Input|String|List|Tuple) | after validation")


class FieldError(NamedTuple):
    """What is wrong with one field, such as `tool_calls[2].tool_name`."""

    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


def field_errors(error: ValidationError, model: type[BaseModel]) -> list[FieldError]:
    """Explain the first few faults that validating `model` found."""
    explained = []
    for fault in error.errors(include_url=False, include_input=False)[:_MAX_REPORTED]:
        place = fault["loc"]
        if fault["type"] == "extra_forbidden":
            message = f"unknown key. {suggestion(str(place[-1]), _keys_at(model, place[:-1]))}"
        else:
            message = _WORDING.get(fault["type"]) or _PREAMBLE.sub("", fault["msg"])
        explained.append(FieldError(_path(place), message))
    return explained


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """Return `field_errors` as one line."""
    return "; ".join(map(str, field_errors(error, model)))


def _path(place: tuple[int | str, ...]) -> str:
    parts = (f"[{p}]" if isinstance(p, int) else f".{p[:_MAX_KEY_LENGTH]}" for p in place)
    return "".join(parts).removeprefix(".")


def _keys_at(model: type[BaseModel], place: tuple[int | str, ...]) -> list[str]:
    for part in place:
        for name, field in model.model_fields.items():
            if part in (name, field.alias):
                model = next(_models_in(field.annotation), model)
                break
    return [_spelling(name, field) for name, field in model.model_fields.items()]


def _spelling(name: str, field: FieldInfo) -> str:
    if isinstance(field.validation_alias, AliasChoices):
        return str(field.validation_alias.choices[0])
    return field.alias or name


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
