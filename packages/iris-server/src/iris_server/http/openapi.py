"""The OpenAPI document: Litestar's, with pydantic's own schemas of our models."""

from functools import cache
from typing import Any

from litestar import Litestar
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, Reference, Schema, SecurityScheme
from litestar.plugins import OpenAPISchemaPlugin
from litestar.typing import FieldDefinition
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from iris_core.model.base import Wire
from iris_core.version import VERSION

from ..services.replies import Refusal
from .api import api_router
from .binding import is_model, providing
from .otlp import export_logs, export_spans

_REFERENCE = "#/components/schemas/{model}"
_REFUSALS = {
    400: "The body or query is invalid.",
    401: "A key is set, and none was sent.",
    403: "The key, its role, the Host or the Origin is refused.",
    413: "The request is past a limit.",
    415: "The Content-Type or Content-Encoding is unknown.",
    429: "Too many requests or wrong keys. See Retry-After.",
    503: "The server is busy, or its store does not answer. See Retry-After.",
}


class _Models(OpenAPISchemaPlugin):
    """Litestar's own reading of a model misses computed fields, aliases and closed objects."""

    def __init__(self) -> None:
        self.used: dict[type[Wire], JsonSchemaMode] = {}

    @staticmethod
    def is_plugin_supported_type(value: Any) -> bool:
        return is_model(value)

    def to_openapi_schema(self, field_definition: FieldDefinition, schema_creator: Any) -> Schema:
        mode: JsonSchemaMode = "validation" if field_definition.name == "data" else "serialization"
        return Schema(all_of=[Reference(self.named(field_definition.annotation, mode)["$ref"])])

    def named(self, model: type[Wire], mode: JsonSchemaMode) -> dict[str, str]:
        self.used[model] = mode
        return {"$ref": _REFERENCE.format(model=model.__name__)}


@cache
def openapi_document() -> dict[str, Any]:
    """Return the document of Iris's own routes, in OpenAPI 3.1."""
    models = _Models()
    config = OpenAPIConfig(
        title="Iris HTTP API",
        version=VERSION,
        use_handler_docstrings=True,
        security=[{"apiKey": []}, {}],
        components=Components(security_schemes={"apiKey": SecurityScheme("http", scheme="bearer")}),
    )
    app = Litestar(
        [api_router(), export_spans, export_logs],
        openapi_config=config,
        plugins=[models],
        dependencies=providing(iris=None, runtime=None),
        logging_config=None,
    )
    document = app.openapi_schema.to_schema()
    for route in app.routes:
        for method, operation in document["paths"].get(route.path_format, {}).items():
            _complete(operation, route.route_handler_map[method.upper()][0], models)  # type: ignore[union-attr]
    _, schemas = models_json_schema(list(models.used.items()), ref_template=_REFERENCE)
    document["components"]["schemas"] = schemas["$defs"]
    return document


def _complete(operation: dict[str, Any], handler: HTTPRouteHandler, models: _Models) -> None:
    """Add what Litestar cannot know: the query's model, a batch, and the guards' refusals."""
    operation |= {"operationId": handler.handler_name, "summary": operation.pop("description")}
    parameters, responses = operation.setdefault("parameters", []), operation["responses"]
    unknown = {404: "Nothing has this id."} if any(p["in"] == "path" for p in parameters) else {}
    if query := handler.parsed_fn_signature.parameters.get("asked"):
        parameters += _query_parameters(query.annotation)
    if model := handler.opt.get("batch_of"):
        one = models.named(model, "validation")
        either = {"oneOf": [one, {"type": "array", "items": one, "minItems": 1}]}
        operation["requestBody"] = {"required": True, "content": _json(either)}
    if handler.opt.get("probe"):
        responses["503"] = responses["200"] | {"description": "The store does not answer."}
        return
    refusal = _json(models.named(Refusal, "serialization"))
    for status, why in sorted((_REFUSALS | unknown | handler.opt.get("refusals", {})).items()):
        responses[str(status)] = {"description": why, "content": refusal}


def _query_parameters(model: type[Wire]) -> list[dict[str, Any]]:
    parameters, written = [], model.model_json_schema()
    for name, field in written["properties"].items():
        # A query has no null: an optional value is left out.
        schema = {key: value for key, value in field.items() if value is not None}
        schema |= schema.pop("anyOf", [{}])[0]
        schema |= written.get("$defs", {}).get(schema.pop("$ref", "").rpartition("/")[2], {})
        about = schema.pop("description", "")
        parameters.append({"name": name, "in": "query", "description": about, "schema": schema})
    return parameters


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
