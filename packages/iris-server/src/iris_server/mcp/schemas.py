"""Schemas that every MCP client can read: no references, no unions, typed arrays."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic.alias_generators import to_snake

Schema = dict[str, Any]

_KEPT = ("type", "enum", "description", "required")
_KEPT_AT_TOP = ("default", "minimum", "maximum", "maxItems")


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
    written = model.model_json_schema(mode="serialization")
    definitions, properties = written.get("$defs", {}), {}
    for name, field in written["properties"].items():
        choices = [
            definitions[choice["$ref"].rpartition("/")[2]] if "$ref" in choice else choice
            for choice in field.get("anyOf", [field])
        ]
        kinds = [choice["type"] for choice in choices]
        properties[name] = {"type": kinds if kinds[1:] else kinds[0]}
    return {"type": "object", "properties": properties, "required": written.get("required", [])}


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
