"""The catalog as a server of the MCP SDK, for either transport."""

from collections.abc import Callable
from inspect import isawaitable
from typing import Any

from mcp import MCPError, types
from mcp.server import Server

from iris_core.errors import IrisError, suggestion
from iris_core.version import VERSION

from ..services.caller import current_caller
from ..services.errors import ForbiddenError, NotFoundError
from ..services.runtime import Runtime
from . import catalog
from .errors import error_reply
from .fitting import as_text
from .resources import read_resource
from .tool import Reply, Tool

_JSON = "application/json"
_RESOURCE_NOT_FOUND = -32002


def create_server(runtime: Runtime, on_listed: Callable[[], None] = lambda: None) -> Server[Any]:
    """Return the server. `on_listed` is called whenever a client has been given the tools."""

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        allowed = (tool for tool in catalog.TOOLS.values() if current_caller().may(tool.roles))
        listed = types.ListToolsResult(tools=list(map(_listed, allowed)))
        on_listed()
        return listed

    async def call_tool(_: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        return await _call(runtime, asked.name, asked.arguments or {})

    async def read(_: object, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        return await _read(runtime, asked.uri)

    return Server(
        runtime.iris.server.server.name,
        version=VERSION,
        instructions=catalog.INSTRUCTIONS,
        get_tool_input_schema=_input_schema,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_templates,
        on_read_resource=read,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
    )


def _input_schema(name: str) -> dict[str, Any] | None:
    return catalog.TOOLS[name].input_schema if name in catalog.TOOLS else None


def _listed(tool: Tool[Any]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        output_schema=tool.output_schema,
        annotations=types.ToolAnnotations(
            read_only_hint="read_only" in tool.hints,
            destructive_hint="destructive" in tool.hints,
            idempotent_hint="idempotent" in tool.hints,
            open_world_hint="open_world" in tool.hints,
        ),
    )


async def _call(runtime: Runtime, name: str, sent: dict[str, Any]) -> types.CallToolResult:
    if (tool := catalog.TOOLS.get(name)) is None:
        message = f"There is no such tool. {suggestion(name[:80], catalog.TOOLS)}"
        raise MCPError(types.INVALID_PARAMS, message)
    iris = runtime.iris
    try:
        if not current_caller().may(tool.roles):
            raise ForbiddenError(current_caller().refusal())
        outcome = await runtime.work(lambda: tool.run(iris, tool.parse(sent, iris.settings.limits)))
        reply: Reply = await outcome if isawaitable(outcome) else outcome
    except Exception as error:
        # No structured content: clients would hold it against the output schema.
        text = types.TextContent(text=as_text(error_reply(error, iris.evaluator.maskers)))
        return types.CallToolResult(content=[text], is_error=True)
    links = [
        types.ResourceLink(uri=uri, name=uri.removeprefix("iris://"), mime_type=_JSON)
        for uri in tool.links(reply)
    ]
    text = types.TextContent(text=as_text(reply))
    return types.CallToolResult(content=[text, *links], structured_content=reply)


async def _read(runtime: Runtime, uri: str) -> types.ReadResourceResult:
    if not current_caller().may(["read"]):
        raise MCPError(types.INVALID_REQUEST, current_caller().refusal())
    try:
        document = await runtime.work(read_resource, runtime, uri)
    except NotFoundError as error:
        raise MCPError(_RESOURCE_NOT_FOUND, str(error), {"uri": uri}) from None
    except IrisError as error:
        raise MCPError(types.INTERNAL_ERROR, str(error)) from None
    content = types.TextResourceContents(uri=uri, mime_type=_JSON, text=as_text(document))
    return types.ReadResourceResult(contents=[content])


async def _list_resources(_: object, __: object) -> types.ListResourcesResult:
    resources = [
        types.Resource(uri=uri, name=name, description=description, mime_type=_JSON)
        for uri, name, description in catalog.RESOURCES
        if "{" not in uri
    ]
    return types.ListResourcesResult(resources=resources)


async def _list_templates(_: object, __: object) -> types.ListResourceTemplatesResult:
    templates = [
        types.ResourceTemplate(uri_template=uri, name=name, description=about, mime_type=_JSON)
        for uri, name, about in catalog.RESOURCES
        if "{" in uri
    ]
    return types.ListResourceTemplatesResult(resource_templates=templates)


async def _list_prompts(_: object, __: object) -> types.ListPromptsResult:
    choices = " or ".join(catalog.PROMPT_TEXTS)
    what = types.PromptArgument(name="what", description=choices, required=False)
    prompt = types.Prompt(
        name=catalog.PROMPT, description=catalog.PROMPT_DESCRIPTION, arguments=[what]
    )
    return types.ListPromptsResult(prompts=[prompt])


async def _get_prompt(_: object, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
    what = (asked.arguments or {}).get("what") or "output"
    if asked.name != catalog.PROMPT:
        raise MCPError(types.INVALID_PARAMS, f"The only prompt is {catalog.PROMPT}.")
    if what not in catalog.PROMPT_TEXTS:
        raise MCPError(types.INVALID_PARAMS, f"what: {suggestion(what[:80], catalog.PROMPT_TEXTS)}")
    message = types.PromptMessage(
        role="user", content=types.TextContent(text=catalog.PROMPT_TEXTS[what])
    )
    return types.GetPromptResult(description=catalog.PROMPT_DESCRIPTION, messages=[message])
