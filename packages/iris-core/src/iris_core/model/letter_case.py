"""Let a choice be written in any letter case."""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel


def in_their_own_case(model: type[BaseModel], written: Any) -> Any:
    """Return what was written for a model, with each choice spelled as the model spells it."""
    choices = _choices_by_key(model)
    if not choices or not isinstance(written, dict):
        return written
    return {
        k: _spelled(value, choices[k]) if k in choices else value for k, value in written.items()
    }


def _spelled(value: Any, choices: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_spelled(item, choices) for item in value]
    return choices.get(value.strip().lower(), value) if isinstance(value, str) else value


@cache
def _choices_by_key(model: type[BaseModel]) -> dict[str, dict[str, str]]:
    return {
        key: choices
        for name, field in model.model_fields.items()
        if (choices := {word.lower(): word for word in _words(field.annotation)})
        for key in (name, field.alias or name)
    }


def _words(annotation: Any) -> Iterator[str]:
    if get_origin(annotation) is Literal:
        yield from (word for word in get_args(annotation) if isinstance(word, str))
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield from (member.value for member in annotation if isinstance(member.value, str))
    else:
        for argument in get_args(annotation):
            yield from _words(argument)
