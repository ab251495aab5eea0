"""The OpenAPI document of the endpoints."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from iris_core.version import VERSION

from ..shapes import Schema, shape
from .endpoint import Endpoint

_REFERENCE = "#/components/schemas/{model}"
_REFUSALS = {
    400: "The body or query is invalid.",
    401: "A key is set, and none was sent.",
    403: "The key, Host or Origin is refused.",
    413: "The request is past a limit.",
    415: "The Content-Encoding is unknown.",
    429: "Too many requests or wrong keys. See Retry-After.",
    503: "The server is busy, or its store does not answer. See Retry-After.",
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Makes a repeated request store once, and get the same traces back.",
    "schema": {"type": "string", "maxLength": 255},
}


def openapi_document(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    """Return the document, in OpenAPI 3.1."""
    bodies = dict.fromkeys(endpoint.body for endpoint in endpoints if endpoint.body)
    _, schemas = models_json_schema([(b, "validation") for b in bodies], ref_template=_REFERENCE)
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Iris HTTP API", "version": VERSION},
        "paths": paths,
        "security": [{"apiKey": []}, {}],
        "components": {
            "schemas": {**schemas["$defs"], "Error": shape(error="string", details="array?")},
            "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint) -> dict[str, Any]:
    operation = {
        "operationId": endpoint.run.__name__,
        "summary": endpoint.summary,
        "parameters": _parameters(endpoint),
        "responses": _responses(endpoint),
    }
    if endpoint.body:
        one = _named(endpoint.body.__name__)
        content = _json(one)
        if endpoint.takes_batch:
            content = _json({"oneOf": [one, {"type": "array", "items": one, "minItems": 1}]})
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def _parameters(endpoint: Endpoint) -> list[dict[str, Any]]:
    parameters = _query_parameters(endpoint.query) if endpoint.query else []
    if endpoint.id_name:
        text = {"type": "string", "minLength": 1}
        parameters.append(
            {"name": endpoint.id_name, "in": "path", "required": True, "schema": text}
        )
    return [*parameters, _IDEMPOTENCY_KEY] if endpoint.takes_batch else parameters


def _query_parameters(model: type[BaseModel]) -> list[dict[str, Any]]:
    parameters = []
    for name, field in model.model_json_schema()["properties"].items():
        # A query has no null: an optional value is left out.
        schema = {key: value for key, value in field.items() if value is not None}
        schema |= schema.pop("anyOf", [{}])[0]
        about = schema.pop("description", "")
        parameters.append({"name": name, "in": "query", "description": about, "schema": schema})
    return parameters


def _responses(endpoint: Endpoint) -> dict[str, Any]:
    answer = {"content": _json(endpoint.answer)} if endpoint.answer else {}
    responses = {str(endpoint.status): {"description": "Success.", **answer}}
    if endpoint.is_probe:
        return responses | {"503": {"description": "The store does not answer.", **answer}}
    unknown = {404: f"The {endpoint.id_name} is unknown."} if endpoint.id_name else {}
    for status, why in sorted({**_REFUSALS, **unknown, **endpoint.refusals}.items()):
        responses[str(status)] = {"description": why, "content": _json(_named("Error"))}
    return responses


def _named(model: str) -> Schema:
    return {"$ref": _REFERENCE.format(model=model)}


def _json(schema: Schema) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
