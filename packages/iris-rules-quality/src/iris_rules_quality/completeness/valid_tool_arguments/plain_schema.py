"""Accept the common valid call without loading a JSON Schema validator."""

from typing import Any

_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
_UNDERSTOOD = frozenset(
    "type properties required items enum additionalProperties "
    "title description default examples format $schema".split()
)


def plainly_fits(schema: Any, value: Any) -> bool:
    """Whether a value surely fits. False means only that a full validator must decide."""
    if not isinstance(schema, dict):
        return schema is True
    if not schema.keys() <= _UNDERSTOOD:
        return False
    if "type" in schema and type(value) not in _TYPES.get(str(schema["type"]), ()):
        return False
    if "enum" in schema and not _is_listed(value, schema["enum"]):
        return False
    if isinstance(value, list):
        return all(plainly_fits(schema.get("items", True), item) for item in value)
    return not isinstance(value, dict) or _members_fit(schema, value)


def _is_listed(value: Any, choices: Any) -> bool:
    return isinstance(value, str) and isinstance(choices, list) and value in choices


def _members_fit(schema: dict[str, Any], members: dict[str, Any]) -> bool:
    known, required = schema.get("properties", {}), schema.get("required", [])
    others = schema.get("additionalProperties", True)
    return (
        isinstance(known, dict)
        and isinstance(required, list)
        and all(isinstance(key, str) and key in members for key in required)
        and all(plainly_fits(known.get(key, others), item) for key, item in members.items())
    )
