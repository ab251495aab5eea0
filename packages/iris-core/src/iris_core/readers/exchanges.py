"""The bodies of requests to a model and of its responses."""

from typing import Any

from .catalogue import tools_in
from .loose import Object, dig, first, items, obj, objects
from .messages import Event, Said, events_in, events_of, is_message, is_tool_schema, text_of


def messages_in(body: Any) -> list[Any]:
    """Return the messages that a request, or a framework's state, holds."""
    listed = body
    if isinstance(body, dict):
        listed = first(body, "messages", "contents", "input", "prompt")
    # LangChain batches its prompts: a list of one list of messages.
    if len(items(listed)) == 1 and any(map(is_message, items(listed[0]))):
        listed = listed[0]
    return listed if any(map(is_message, items(listed))) else []


def request_events(body: Any) -> list[Event]:
    """Return what a request shows the model."""
    request = obj(body)
    system = first(request, "system", "instructions") or dig(body, "config", "system_instruction")
    events: list[Event] = [Said("system", text)] if (text := text_of(system)) else []
    if messages := messages_in(body):
        return events + events_in(messages)
    prompt = first(request, "input", "prompt")
    return [*events, Said("user", prompt)] if isinstance(prompt, str) else events


def request_tools(body: Any) -> list[Object]:
    """Return the tools that a request offers."""
    offered = first(obj(body), "tools", "functions") or dig(body, "config", "tools")
    posing = [m.get("content") for m in objects(messages_in(body)) if m.get("role") == "tool"]
    return tools_in(offered) + tools_in(list(filter(is_tool_schema, posing)))


def is_response(body: Object) -> bool:
    """Whether an object is a response of the Chat, Responses or Messages API."""
    return (
        any("message" in choice for choice in objects(body.get("choices")))
        or body.get("object") == "response"
        or (body.get("type") == "message" and "stop_reason" in body)
    )


def response_events(body: Any) -> list[Event]:
    """Return what the model said and called. Of several choices, the first is read."""
    response = obj(body)
    choices = items(first(response, "choices", "generations", "candidates"))
    if choices:
        choice = obj(choices[0][0] if items(choices[0]) else choices[0])
        message = first(choice, "message", "content") or {"content": choice.get("text")}
        return events_of(message, "assistant")
    if calls := _bare_calls(body):
        return events_of({"content": response.get("content"), "tool_calls": calls}, "assistant")
    for reply in (body, response.get("output"), response.get("content"), response.get("message")):
        if is_message(reply):
            return events_of(reply, "assistant")
    return events_in(messages_in(response.get("output")) or messages_in(body), "assistant")


def _bare_calls(body: Any) -> list[Object]:
    """Some tracers record a reply's calls with no message around them."""
    if is_message(body) and "role" in obj(body):
        return []
    listed = objects(obj(body).get("tool_calls")) or objects(body) or [obj(body)]
    functions = [obj(call.get("function")) or call for call in listed]
    is_call = (
        "name" in function
        and ("arguments" in function or "args" in function or call.get("type") == "tool_use")
        for call, function in zip(listed, functions, strict=True)
    )
    return listed if all(is_call) else []
