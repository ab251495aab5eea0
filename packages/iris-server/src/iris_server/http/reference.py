"""Serve the OpenAPI document, and a page of it that has no script and loads nothing."""

import json
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from litestar import get

from .guard import READ
from .openapi import openapi_document

Schema = dict[str, Any]

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2, h3 { margin-top: 2.5rem } h3, td:first-child { font-family: ui-monospace, monospace }
table { border-collapse: collapse; width: 100%; margin: 1rem 0 }
caption { text-align: left; font-weight: 600 }
td { border-top: 1px solid #8884; padding: .3rem 1rem .3rem 0; vertical-align: top }
"""
_POLICY = {"content-security-policy": "default-src 'none'; style-src 'unsafe-inline'"}


@get(["/openapi.json", "/api/v1/openapi.json"], opt=READ, sync_to_thread=True)
def get_openapi() -> dict[str, Any]:
    """Answer with the document."""
    return openapi_document()


@get(
    "/api/v1/docs", media_type="text/html", response_headers=_POLICY, opt=READ, sync_to_thread=True
)
def get_reference() -> str:
    """Answer with the page."""
    return "".join(_page(openapi_document()))


def _page(document: dict[str, Any]) -> Iterator[str]:
    title = escape("{title} {version}".format(**document["info"]))
    yield f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
    yield f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>'
    yield f'<main><h1>{title}</h1><p>Also as <a href="openapi.json">OpenAPI</a>.<h2>Routes</h2>'
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield f"<h3>{method.upper()} {escape(path)}</h3><p>{escape(operation['summary'])}"
            yield from _operation(operation)
    yield "<h2>Objects</h2>"
    for name, schema in document["components"]["schemas"].items():
        yield f'<h3 id="{escape(name)}">{escape(name)}</h3>'
        yield f"<p>{escape(schema.get('description', ''))}"
        yield _table("Keys", _keys(schema)) if "properties" in schema else f"<p>{_type(schema)}"
    yield "</main></html>"


def _operation(operation: dict[str, Any]) -> Iterator[str]:
    if parameters := operation["parameters"]:
        rows = ((p["name"], _type(p["schema"]), p.get("description", "")) for p in parameters)
        yield _table("Parameters", rows)
    if body := operation.get("requestBody"):
        yield f"<p>Body: {_type(body['content']['application/json']['schema'])}"
    (status, success), *refusals = operation["responses"].items()
    schema = success.get("content", {}).get("application/json", {}).get("schema")
    yield f"<p>Answer: {status}{f', {_type(schema)}' if schema else ''}"
    rows = ((code, "", refusal["description"]) for code, refusal in refusals)
    yield f"<details><summary>Refusals</summary>{_table('', rows)}</details>"


def _keys(schema: Schema) -> Iterator[tuple[str, str, str]]:
    for name, field in schema.get("properties", {}).items():
        mark = "" if name in schema.get("required", ()) else "?"
        yield name + mark, _type(field), field.get("description", "")


def _table(caption: str, rows: Iterable[tuple[str, str, str]]) -> str:
    cells = (f"<tr><td>{escape(name)}<td>{kind}<td>{escape(about)}" for name, kind, about in rows)
    return f"<table><caption>{caption}</caption>{''.join(cells)}</table>"


def _type(schema: Schema) -> str:
    if reference := schema.get("$ref"):
        name = escape(reference.rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return " or ".join(_type(choice) for choice in choices if choice.get("type") != "null")
    if "enum" in schema:
        return escape(", ".join(map(json.dumps, schema["enum"])))
    if "items" in schema:
        return f"array of {_type(schema['items'])}"
    kind = schema.get("type", "any")
    return escape(kind if isinstance(kind, str) else kind[0])
