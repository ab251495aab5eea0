"""Schemas that every MCP client can read: no references, no unions, typed arrays."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from pydantic.alias_generators import to_snake

Schema = dict[str, Any]

_KEPT = ("type", "enum", "description", "required")
_KEPT_AT_TOP = ("default", "minimum", "maximum", "maxItems")
_KINDS = {
    BaseModel: "object",
    dict: "object",
    list: "array",
    str: "string",
    datetime: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    NoneType: "null",
}


def input_schema(model: type[BaseModel], notes: Mapping[str, str | None]) -> Schema:
    """Describe a model's fields. A note replaces a field's description, and None unlists it."""
    written = model.model_json_schema()
    definitions = written.get("$defs", {})
    properties = {}
    for alias, field in written["properties"].items():
        name = to_snake(alias)
        if notes.get(name, "") is not None:
            facts = {key: value for key, value in field.items() if key in _KEPT_AT_TOP}
            facts = {key: value for key, value in facts.items() if value is not None}
            note = {"description": notes[name]} if name in notes else {}
            properties[name] = _portable(field, definitions) | facts | note
    required = {"required": written["required"]} if "required" in written else {}
    return {"type": "object", "properties": properties, **required, "additionalProperties": False}


def output_schema(model: type[BaseModel]) -> Schema:
    """Describe a reply's own keys. What lies deeper is shortened to fit, and so is left open."""
    # Pydantic's own schema would first build every nested model, which slows the server's start.
    fields, computed = model.model_fields, model.model_computed_fields
    keys = [(f.serialization_alias or n, f.annotation, f.is_required()) for n, f in fields.items()]
    keys += [
        (f.alias or n, get_type_hints(f.wrapped_property.fget)["return"], True)
        for n, f in computed.items()
    ]
    kinds = {key: list(_kinds(annotation)) for key, annotation, _ in keys}
    return {
        "type": "object",
        "properties": {key: {"type": of if of[1:] else of[0]} for key, of in kinds.items()},
        "required": [key for key, _, is_required in keys if is_required],
    }


def _kinds(annotation: Any) -> Iterator[str]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        for choice in arguments:
            yield from _kinds(choice)
    elif origin is Annotated:
        yield from _kinds(arguments[0])
    else:
        held = type(arguments[0]) if origin is Literal else origin or annotation
        yield _KINDS[next(base for base in held.__mro__ if base in _KINDS)]


def _portable(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    own = {key: value for key, value in schema.items() if key in _KEPT}
    if reference := schema.get("$ref"):
        # A class's docstring is written for programmers, and costs the model tokens.
        target = {**definitions[reference.rpartition("/")[2]]}
        target.pop("description", None)
        return _portable(target, definitions) | own
    if choices := schema.get("anyOf"):
        first = next(choice for choice in choices if choice.get("type") != "null")
        return _portable(first, definitions) | own
    if "properties" in schema:
        fields = schema["properties"].items()
        own["properties"] = {name: _portable(field, definitions) for name, field in fields}
    if own.get("type") == "array":
        own["items"] = _portable(schema.get("items", {}), definitions)
    return own
