"""What the exports of tracing platforms share: their runs are read as GenAI spans."""

import ast
import json
from typing import Any

from ..model.trace import TokenUsage
from .loose import Object, decoded, nests_within, string

_LONGEST_REPR = 100_000
_REPR_NESTING = 50
_USAGE_ATTRIBUTES = {
    "prompt_tokens": "input_tokens",
    "completion_tokens": "output_tokens",
    "total_tokens": "total_tokens",
    "cached_tokens": "cache_read.input_tokens",
    "cache_write_tokens": "cache_creation.input_tokens",
    "cache_write_1h_tokens": "cache_creation.ephemeral_1h_input_tokens",
    "reasoning_tokens": "reasoning.output_tokens",
}


def span_attributes(attributes: Object, usage: TokenUsage | None) -> Object:
    """Return attributes without the absent ones, and with the usage under its GenAI names."""
    counts = {f"gen_ai.usage.{_USAGE_ATTRIBUTES[name]}": tokens for name, tokens in usage or ()}
    return {key: value for key, value in (attributes | counts).items() if value is not None}


def unpacked(value: Any) -> Any:
    """Return a value that may have been encoded as JSON once or twice."""
    if string(value).startswith('"'):
        try:
            value = json.loads(value)
        except ValueError:
            return value
    return decoded(value)


def arguments_of(value: Any) -> Any:
    """Return a tool's arguments, which LangChain records as the `repr` of a Python dict."""
    if not string(value).startswith("{'") or len(value) > _LONGEST_REPR:
        return value
    try:
        parsed = json.loads(json.dumps(ast.literal_eval(value)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value
    return parsed if nests_within(parsed, _REPR_NESTING) else value
