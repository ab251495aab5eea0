"""Validate against a JSON Schema that someone else wrote: bounded, and never fetching a `$ref`."""

import json
import time
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from ..errors import nearest
from ..model.evidence import pointer_to
from .custom.patterns import compile_pattern
from .plain_schemas import plainly_fits
from .time_limit import seconds_left

_TIME_LIMIT_SECONDS = 1.0
_MAX_VIOLATIONS = 25
_OTHER_KEYWORDS = """title description default examples definitions deprecated readOnly writeOnly
then else minContains maxContains contentEncoding contentMediaType contentSchema""".split()
_SHORT_KEYWORDS = {
    "max": "maximum",
    "min": "minimum",
    "lte": "maximum",
    "gte": "minimum",
    "lt": "exclusiveMaximum",
    "gt": "exclusiveMinimum",
    "equals": "const",
    "in": "enum",
    "regex": "pattern",
}
_deadline: ContextVar[float] = ContextVar("deadline")


class SchemaError(ValueError):
    """The schema itself cannot be used."""


class Violation(NamedTuple):
    """The value at `pointer` breaks a `keyword`. The message never quotes that value."""

    pointer: str
    keyword: str
    message: str


def check_schema(schema: Any) -> None:
    """Raise `SchemaError` if a schema is malformed, or refers to anything outside itself."""
    import jsonschema

    try:
        _dialect(schema).check_schema(schema, format_checker=None)
    except jsonschema.SchemaError as error:
        raise SchemaError(f"{error.json_path}: {error.message[:200]}") from None
    for key, value in _members(schema):
        if key == "$ref" and isinstance(value, str) and not value.startswith("#"):
            raise SchemaError("$ref must stay inside the schema: start it with #")
        if key == "pattern" and isinstance(value, str):
            _search(value, "")
        if key == "patternProperties" and isinstance(value, dict):
            for pattern in value:
                _search(pattern, "")


def check_written_schema(schema: Any) -> None:
    """As `check_schema`, and refuse a mistyped keyword, which would let any value pass."""
    if not isinstance(schema, dict | bool):
        raise SchemaError('should be a JSON Schema, such as {"maximum": 100} or {"enum": [...]}')
    check_schema(schema)
    known = {*_dialect(schema).VALIDATORS, *_OTHER_KEYWORDS}
    for keyword in _keywords(schema):
        if keyword not in known and not keyword.startswith(("$", "x-")):
            guess = _SHORT_KEYWORDS.get(keyword) or nearest(keyword, known)
            hint = f" Did you mean '{guess}'?" if guess else ""
            raise SchemaError(f"{keyword[:80]} is no JSON Schema keyword.{hint}")


def _keywords(schema: Any) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    yield from schema
    inner = [schema.get(keyword) for keyword in ("items", "contains", "not")]
    inner += [part for keyword in ("allOf", "anyOf", "oneOf") for part in schema.get(keyword, ())]
    for part in [*inner, *schema.get("properties", {}).values()]:
        yield from _keywords(part)


def violations(schema: Any, instance: Any) -> list[Violation]:
    """Return what breaks the schema. Raises `SchemaError`, or `TimeoutError` if it is too slow."""
    if plainly_fits(schema, instance, _next_deadline()):
        return []
    validator = _validator(json.dumps(schema))
    _deadline.set(_next_deadline())
    try:
        return [
            _violation(error) for error in islice(validator.iter_errors(instance), _MAX_VIOLATIONS)
        ]
    except (TimeoutError, SchemaError):
        raise
    except Exception as error:  # an unchecked schema can break the validator in any way
        raise SchemaError(f"the schema cannot be applied ({type(error).__name__})") from None


def _next_deadline() -> float:
    return time.monotonic() + min(seconds_left(), _TIME_LIMIT_SECONDS)


@lru_cache(maxsize=512)
def _validator(schema_json: str) -> Any:
    from referencing import Registry

    schema = json.loads(schema_json)
    # A nested $schema would switch to a validator class without the bounds.
    bare = json.loads(schema_json, object_hook=_without_dialect)
    return _bounded(_dialect(schema))(bare, registry=Registry())


def _without_dialect(members: dict[str, Any]) -> dict[str, Any]:
    if isinstance(members.get("$schema"), str):
        del members["$schema"]
    # It would run patternProperties itself, unbounded.
    if "patternProperties" in members and "unevaluatedProperties" in members:
        raise SchemaError("unevaluatedProperties beside patternProperties is not supported")
    return members


def _dialect(schema: Any) -> Any:
    from jsonschema import Draft202012Validator, validators

    declared = schema.get("$schema") if isinstance(schema, dict) else None
    named = {"$schema": declared} if isinstance(declared, str) else {}
    return validators.validator_for(named, default=Draft202012Validator)


@cache
def _bounded(dialect: Any) -> Any:
    from jsonschema import ValidationError, validators

    def pattern(_: Any, wanted: str, instance: Any, __: Any) -> Iterator[Any]:
        if isinstance(instance, str) and not _search(wanted, instance):
            yield ValidationError("")

    def pattern_properties(validator: Any, wanted: Any, instance: Any, _: Any) -> Iterator[Any]:
        for key in instance if isinstance(instance, dict) else ():
            for expression, schema in wanted.items():
                if _search(expression, key):
                    yield from validator.descend(instance[key], schema, path=key)

    def additional(validator: Any, wanted: Any, instance: Any, schema: Any) -> Iterator[Any]:
        known, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
        for key in instance if isinstance(instance, dict) else ():
            if key in known or any(_search(expression, key) for expression in patterns):
                continue
            if wanted is False:
                yield ValidationError("", path=[key])
            else:
                yield from validator.descend(instance[key], wanted, path=key)

    def unique_items(_: Any, wanted: Any, instance: Any, __: Any) -> Iterator[Any]:
        if wanted and isinstance(instance, list):  # noqa: SIM102
            if len({json.dumps(item, sort_keys=True) for item in instance}) < len(instance):
                yield ValidationError("")

    def timed(keyword: Any) -> Any:
        def apply(*arguments: Any) -> Any:
            if time.monotonic() > _deadline.get():
                raise TimeoutError
            return keyword(*arguments)

        return apply

    keywords = dialect.VALIDATORS | {
        "pattern": pattern,
        "patternProperties": pattern_properties,
        "additionalProperties": additional,
        "uniqueItems": unique_items,
    }
    extend: Any = validators.extend
    return extend(dialect, {name: timed(keyword) for name, keyword in keywords.items()})


def _search(pattern: str, text: str) -> bool:
    try:
        return bool(compile_pattern(pattern).spans(text, limit=1))
    except ValueError as error:
        raise SchemaError(str(error)) from None


def _violation(error: Any) -> Violation:
    pointer = ""
    for key in error.absolute_path:
        pointer = pointer_to(pointer, key)
    keyword, wanted = str(error.validator), error.validator_value
    if keyword == "required":
        message = error.message
    elif keyword == "type":
        message = f"should be of type {wanted if isinstance(wanted, str) else ' or '.join(wanted)}"
    elif keyword == "additionalProperties" or error.validator is None:
        message = "is not allowed"
    elif keyword in ("anyOf", "oneOf"):
        message = "does not fit the allowed forms"
    else:
        message = f"breaks {keyword}: {json.dumps(wanted, ensure_ascii=False)[:120]}"
    return Violation(pointer, keyword, message)


def _members(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from value.items()
        value = [item for key, item in value.items() if key not in ("const", "enum", "examples")]
    for item in value if isinstance(value, list) else ():
        yield from _members(item)
