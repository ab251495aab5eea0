"""Tool definitions in any dialect, as a trace's `tools`."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from ..model.trace import MAX_CATALOGUE_BYTES, MAX_TOOLS
from .loose import Object, decoded, first, items, obj, objects, string

_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters_json_schema", "parameters")
_NAME_LENGTH = 128


def tools_in(definitions: Any) -> list[Object]:
    """Return the tools in a list of definitions. The list or its items may be JSON text."""
    tools = []
    for entry in objects([decoded(item) for item in items(decoded(definitions))]):
        group = first(entry, "function_declarations", "functionDeclarations", "tools")
        for tool in objects(group) or [obj(first(entry, "function", "custom")) or entry]:
            if name := string(tool.get("name"))[:_NAME_LENGTH]:
                schema = obj(decoded(first(tool, *_SCHEMA_KEYS)))
                tools.append(
                    {
                        "name": name,
                        "description": string(tool.get("description")) or None,
                        # Gemini's own dialect, with types in capitals, is not JSON Schema.
                        "inputSchema": None if schema.get("type") == "OBJECT" else schema or None,
                        "annotations": obj(tool.get("annotations")) or None,
                    }
                )
    return tools


def catalogue(
    tools: Iterable[Object], called: Collection[str], proven: Iterable[str]
) -> list[Object] | None:
    """Return one entry a name. `proven` names tools that exist though no definition lists them.

    A catalogue past a trace's limits is cut to the tools that were called.
    """
    by_name: dict[str, Object] = {}
    for tool in tools:
        if not by_name.get(tool["name"], {}).get("inputSchema"):
            by_name[tool["name"]] = tool
    for name in proven if by_name else ():
        by_name.setdefault(name[:_NAME_LENGTH], {"name": name[:_NAME_LENGTH]})
    listed = list(by_name.values())
    if not _fits(listed):
        listed = [{**tool, "description": None} for tool in listed if tool["name"] in called]
    return listed if listed and _fits(listed) else None


def _fits(tools: list[Object]) -> bool:
    return len(tools) <= MAX_TOOLS and len(json.dumps(tools)) <= MAX_CATALOGUE_BYTES
