"""Find a trace's question and answer among its spans."""

from typing import Any

from ..loose import as_text, first, items, obj
from ..messages import Event, Role, Said, is_message
from .conventions import Operation
from .steps import current_turn
from .tree import Test, Tree

_QUESTION_KEYS = """input question query prompt message text user_input user_message user_query
    user_prompt request task content inputs args kwargs""".split()
_ANSWER_KEYS = "output answer final_output outputs final_answer response reply".split()
_WRAPPING_LEVELS = 3


def said(events: list[Event], role: Role) -> list[str]:
    """Return the texts of one speaker."""
    return [event.text for event in events if isinstance(event, Said) and event.role == role]


def question(tree: Tree) -> str | None:
    """Return what the user asked: the input of the first outermost span that has one."""
    for op in _outermost(
        tree, lambda op: said(op.prompt, "user") or _is_plain(op.input, op.prompt)
    ):
        prompts = said(op.prompt, "user")
        return prompts[-1] if prompts else _unwrapped(op.input, _QUESTION_KEYS, ())
    return None


def answer(tree: Tree, replies: list[str]) -> str | None:
    """Return the output of the outermost span that ended last. `replies` is all the models said."""
    candidates = _outermost(tree, lambda op: op.reply or _is_plain(op.output, op.reply))
    if not candidates:
        return None
    op = max(reversed(candidates), key=lambda op: op.end)
    if not op.reply:
        is_verbatim = op.span.kind == "LLM" or op.get("ai.operationId", "final_result")
        return (
            as_text(op.raw_output)
            if is_verbatim
            else _unwrapped(op.output, _ANSWER_KEYS, replies[-1:])
        )
    closing: list[str] = []
    for event in current_turn(op.reply):
        closing = [*closing, *said([event], "assistant")] if isinstance(event, Said) else []
    if closing and (closing[-1] or op.span.status_code != "ERROR"):
        return closing[-1]
    # An agent's span may list its calls as messages, and give its answer as plain output.
    return op.output if op.is_agent and isinstance(op.output, str) else None


def _is_plain(payload: Any, events: list[Event]) -> bool:
    """Whether a span holds content other than messages."""
    # A stream that fails at once leaves a message with nothing in it.
    are_messages = "messages" in obj(payload) or any(map(is_message, items(payload)))
    return payload is not None and not events and not are_messages


def _outermost(tree: Tree, has_content: Test) -> list[Operation]:
    """Prefer spans that are, or lead to, a model call. Nothing inside a tool speaks to the user."""
    in_tool = tree.below(lambda op: op.span.kind == "TOOL")
    found = tree.outermost(
        lambda op: (
            op.span.kind != "TOOL" and op not in in_tool and not op.is_lookup and has_content(op)
        )
    )
    leads_to_model = tree.above(lambda op: op.span.kind == "LLM")
    return [op for op in found if op.span.kind == "LLM" or op in leads_to_model] or found


def _unwrapped(payload: Any, keys: list[str], replies: Any) -> str:
    """Return the one text in a function's arguments or result, or else all of it as JSON."""
    value = payload
    for _ in range(_WRAPPING_LEVELS):
        if isinstance(value, dict):
            values = [item for item in value.values() if item]
            echoed = next((item for item in values if item in replies), None)
            value = (
                echoed
                or first({k: v for k, v in value.items() if v}, *keys)
                or (values if len(values) == 1 else None)
            )
        if isinstance(value, list):
            texts = [item for item in value if isinstance(item, str)]
            is_call = len(texts) == 1 and keys is _QUESTION_KEYS  # f(client, question, 5)
            value = texts[0] if is_call else value[0] if len(value) == 1 else value
    return value if isinstance(value, str) else as_text(payload)
