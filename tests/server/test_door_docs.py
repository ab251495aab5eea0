"""The reference tables of the MCP, HTTP and team pages say what the code does."""

import ast
import inspect
import json
from itertools import pairwise

from iris_core.model.base import Options
from iris_server.http.openapi import openapi_document
from iris_server.mcp.catalog import RESOURCES, TOOLS
from iris_server.mcp.errors import RECOVERY
from iris_server.settings.settings import VARIABLES, ServerSettings
from support.generated import assert_current, table


def names(keys, required=()):
    return ", ".join(f"**`{key}`**" if key in required else f"`{key}`" for key in keys)


def arguments(schema):
    return names(schema["properties"], schema.get("required", ()))


def test_mcp_page():
    tools = [(f"`{t.name}`", t.description, arguments(t.input_schema)) for t in TOOLS.values()]
    assert_current("mcp.md", "tools", table(["Tool", "Does", "Arguments"], tools))
    errors = [(f"`IRIS_{code}`", recovery) for code, recovery in RECOVERY.items()]
    assert_current("mcp.md", "errors", table(["Code", "Recovery"], errors))
    resources = [(f"`{resource.uri}`", resource.description) for resource in RESOURCES]
    assert_current("mcp.md", "resources", table(["Resource", "Holds"], resources))


def takes(operation):
    body = operation.get("requestBody", {}).get("content", {}).get("application/json")
    if body is None:
        return names(p["name"] for p in operation["parameters"] if p["in"] == "query")
    model = body["schema"].get("allOf", [{"$ref": ""}])[0]["$ref"].rpartition("/")[2]
    return arguments(openapi_document()["components"]["schemas"][model]) if model else "see below"


def test_http_page():
    routes = [
        (f"`{method.upper()} {path}`", operation["summary"], takes(operation))
        for path, operations in openapi_document()["paths"].items()
        for method, operation in operations.items()
    ]
    assert_current("http.md", "routes", table(["Route", "Does", "Query or body"], routes))


def setting_rows(section, written="", place=""):
    statements = ast.parse(inspect.getsource(type(section))).body[0].body
    described = {
        field.target.id: follower.value.value
        for field, follower in pairwise(statements)
        if isinstance(field, ast.AnnAssign) and isinstance(follower, ast.Expr)
    }
    variables = {setting: variable for variable, setting in VARIABLES.items()}
    for name, value in section:
        key = written + type(section).model_fields[name].alias
        if isinstance(value, Options):
            yield from setting_rows(value, f"{key}.", f"{place}{name}.")
        else:
            default = "" if value in (None, (), {}) else f"`{json.dumps(value)}`"
            variable = names(filter(None, [variables.get(place + name)]))
            yield f"`{key}`", variable, default, described[name]


def test_team_page():
    rows = setting_rows(ServerSettings())
    assert_current(
        "team.md", "settings", table(["Setting", "Variable", "Default", "Meaning"], rows)
    )
