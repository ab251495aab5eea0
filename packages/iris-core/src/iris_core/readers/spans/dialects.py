"""Spans of coding agents and platforms, put into the attributes that the conventions use."""

from typing import Any

from ...model.trace import TraceSpan
from ..loose import Object, as_text, count, decoded, dig, first, obj, objects, string

MUTE = "iris.mute"
"""Marks a span whose input and output only repeat those of others."""
FAILURE = "iris.failure"
"""The error of a span that does not say so in its status."""

_CLAUDE_CODE = {
    "claude_code.interaction": "invoke_agent",
    "claude_code.llm_request": "chat",
    "claude_code.tool": "execute_tool",
}
_GEMINI_CLI = {
    "tool_call": "execute_tool",
    "llm_call": "chat",
    "agent_call": "invoke_agent",
    "user_prompt": "invoke_agent",
    "schedule_tool_calls": "task",
    "system_prompt": "task",
}
_LANGFUSE = {"generation": "chat", "tool": "execute_tool", "agent": "invoke_agent"}
_OPERATION = "gen_ai.operation.name"
_PROMPT_HEADING = "[USER PROMPT]\n"


def standard_attributes(name: str, attributes: Object) -> Object:
    """Return a span's attributes, with those of a dialect also under their usual names."""
    if name.startswith("claude_code."):
        added = _claude_code(name, attributes)
    elif string(attributes.get(_OPERATION)) in _GEMINI_CLI:
        added = _gemini_cli(attributes)
    elif "langfuse.observation.type" in attributes:
        added = _langfuse(attributes)
    else:
        return attributes
    return attributes | {key: value for key, value in added.items() if value is not None}


def result_event(span: TraceSpan) -> Any:
    """Return the result that Claude Code records as an event of a tool's span."""
    found = (event.attributes or {} for event in span.events if event.name == "tool.output")
    return next((first(fields, "output", "content", "diff") for fields in found), None)


def _claude_code(name: str, attributes: Object) -> Object:
    given = {key: value for key, value in attributes.items() if value != "<REDACTED>"}
    failed = str(given.get("success")).lower() == "false" or given.get("decision") == "reject"
    added: Object = {
        _OPERATION: _CLAUDE_CODE.get(name, "task"),
        FAILURE: as_text(given.get("error") or "The call failed or was refused.")
        if failed
        else None,
    }
    if name == "claude_code.interaction":
        prompt = string(first(given, "user_prompt", "new_context")).removeprefix(_PROMPT_HEADING)
        added |= {"input.value": prompt or None, "input.mime_type": "text/plain"}
    elif name == "claude_code.llm_request":
        fresh, read, written = (
            count(given.get(f"{kind}_tokens")) for kind in ("input", "cache_read", "cache_creation")
        )
        added |= {
            "gen_ai.request.model": first(given, "gen_ai.request.model", "model"),
            "gen_ai.usage.input_tokens": (fresh or 0) + (read or 0) + (written or 0) or None,
            "gen_ai.usage.output_tokens": given.get("output_tokens"),
            "gen_ai.usage.cache_read.input_tokens": read,
            "gen_ai.usage.cache_creation.input_tokens": written,
            "output.value": given.get("response.model_output"),
        }
    elif name == "claude_code.tool":
        listed = {"command": given.get("full_command"), "file_path": given.get("file_path")}
        whole = decoded(_without_heading(given.get("tool_input")))
        added |= {
            "gen_ai.tool.name": given.get("tool_name"),
            "gen_ai.tool.call.id": given.get("tool_use_id"),
            "gen_ai.tool.call.arguments": whole or {k: v for k, v in listed.items() if v} or None,
            "gen_ai.tool.call.result": _without_heading(given.get("new_context")),
        }
    return added


def _without_heading(value: Any) -> Any:
    """Such as `[TOOL RESULT: Bash]`, on a line of its own."""
    return value.partition("\n")[2] if string(value).startswith("[TOOL ") else value


def _gemini_cli(attributes: Object) -> Object:
    operation = attributes[_OPERATION]
    added: Object = {_OPERATION: _GEMINI_CLI[operation]}
    asked, outcome = (decoded(attributes.get(f"gen_ai.{s}.messages")) for s in ("input", "output"))
    if operation == "tool_call":
        response = obj(dig(outcome, "response"))
        parts = [
            dig(p, "functionResponse", "response") for p in objects(response.get("responseParts"))
        ]
        sent = obj(next(filter(None, parts), None))
        error = dig(response, "error", "message") or response.get("error") or sent.get("error")
        failed = dig(outcome, "status") in ("error", "cancelled")
        added |= {
            "gen_ai.tool.name": dig(asked, "name"),
            "gen_ai.tool.call.id": attributes.get("gen_ai.tool.call_id") or dig(asked, "callId"),
            "gen_ai.tool.call.arguments": dig(asked, "args"),
            "gen_ai.tool.call.result": sent.get("output") or response.get("resultDisplay"),
            FAILURE: as_text(error or f"Status: {outcome['status']}") if failed else None,
        }
    elif operation == "llm_call" and any(
        "content" in c and "role" not in c for c in objects(outcome)
    ):
        added["gen_ai.output.messages"] = {"candidates": outcome}
    elif operation == "user_prompt" and any("text" in part for part in objects(asked)):
        added["gen_ai.input.messages"] = [{"role": "user", "parts": asked}]
    elif _GEMINI_CLI[operation] == "task":
        added[MUTE] = True
    return added


def _langfuse(attributes: Object) -> Object:
    own = {key.removeprefix("langfuse.observation."): value for key, value in attributes.items()}
    usage = obj(decoded(own.get("usage_details")))
    added = {
        _OPERATION: _LANGFUSE.get(string(own["type"])),
        "input.value": own.get("input"),
        "output.value": own.get("output"),
        "gen_ai.request.model": own.get("model.name"),
        "gen_ai.usage.input_tokens": first(usage, "input", "input_tokens", "prompt_tokens"),
        "gen_ai.usage.output_tokens": first(usage, "output", "output_tokens", "completion_tokens"),
    }
    return {key: value for key, value in added.items() if key not in attributes}
