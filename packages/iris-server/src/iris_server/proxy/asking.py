"""How a question is put to the user, and a refusal to the model, in both generations of MCP."""

from typing import Any

from iris_core.cli.terminal import printable
from iris_core.guard.decision import Decision
from iris_core.readers.loose import Object, dig, obj

CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
OWN_PREFIX = "iris-guard-"
"""Opens the ids and states that are the proxy's own, and that the server never sees."""

_KEY = "iris"


def can_ask(capabilities: Any) -> bool:
    """Whether a client shows forms. An empty capability means that it does."""
    offered = obj(capabilities).get("elicitation")
    return isinstance(offered, dict) and (not offered or "form" in offered)


def question(decision: Decision) -> Object:
    """Return the method and parameters of the elicitation."""
    call, why = printable(f"{decision.tool} {decision.arguments}"), printable(decision.summary)
    # With a field to fill in, a client that accepts empty forms by itself does not approve.
    field = {"approve": {"type": "boolean", "title": "Let this call run"}}
    return {
        "method": "elicitation/create",
        "params": {
            "message": f"Iris asks whether this call may run: {call}\n\n{why}",
            "requestedSchema": {"type": "object", "properties": field, "required": ["approve"]},
        },
    }


def input_required(decision: Decision, state: str) -> Object:
    """Return the result that has a client of 2026-07-28 ask, and then send the call again."""
    asked = {_KEY: question(decision)}
    return {"resultType": "input_required", "inputRequests": asked, "requestState": state}


def answer_in(params: Object) -> Any:
    """Return the user's answer in a call that was sent again."""
    return dig(params, "inputResponses", _KEY)


def is_yes(answer: Any) -> bool:
    """Whether an elicitation's result approves."""
    return obj(answer).get("action") == "accept" and dig(answer, "content", "approve") is True


def tool_error(text: str) -> Object:
    """Return a result that the model reads. Older clients ignore `resultType`."""
    return {"content": [{"type": "text", "text": text}], "isError": True, "resultType": "complete"}
