"""What people and other tools call a trace's fields."""

import re
from collections.abc import Collection
from functools import lru_cache

from ..errors import InvalidTraceError

# Of several, the first of a group wins if it is unmistakable.
ALIASES = {
    "input": "user_input prompt question query user_message user_query user_prompt",
    "output": "actual_output answer response completion reply agent_response agent_output "
    "model_output model_response generated_answer assistant_response bot_response",
    "expected": "expected_output reference ground_truth ground_truths expected_answer "
    "reference_answer expected_response",
    "agent_name": "agent",
    "case_key": "case case_id",
    "session_id": "session conversation_id",
    "cost_usd": "cost total_cost total_cost_usd token_cost",
    "latency_ms": "duration_ms response_time_ms",
    "latency_s": "latency_sec latency_seconds duration_s duration_seconds completion_time",
    "timestamp": "date datetime date_time created time",
    "total_tokens": "tokens",
}
SOURCES = ("retrieved_contexts", "retrieval_context", "contexts", "context")
"""Columns of text that the agent was given to answer from."""

_UNMISTAKABLE = ("user_input", "actual_output", "expected_output", "date")
_FIELD_OF = {alias: field for field, aliases in ALIASES.items() for alias in aliases.split()}
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s()\[\]/$-]+")


def column_name(heading: str) -> str:
    """Return the name that a heading such as `Agent Name` or `Cost (USD)` stands for."""
    return _WORD_BREAK.sub("_", heading.strip(" *:\t\ufeff\xa0")).strip("_").lower()


def field_of(name: str) -> str | None:
    """Return the field for which a name is an alias."""
    return _FIELD_OF.get(name)


@lru_cache(maxsize=64)
def aliases_in(names: tuple[str, ...]) -> dict[str, str]:
    """Return, for each field that has no column of its own name, the column that stands for it."""
    chosen = {}
    for field in ALIASES.keys() - names:
        found = [name for name in names if _FIELD_OF.get(name) == field]
        found = [name for name in found if name in _UNMISTAKABLE] or found
        if len(found) == 1:
            chosen[field] = found[0]
        elif found and field == "output":
            raise InvalidTraceError(
                f"{' and '.join(found)} could each be the agent's answer. Rename that one to "
                "output, and a reference answer to expected."
            )
    return chosen


def is_data_set(names: Collection[str]) -> bool:
    """Whether these keys hold a question and an answer under other names than Iris's."""
    fields = {_FIELD_OF.get(name, name) for name in names}
    is_foreign = "output" not in names or any(
        _FIELD_OF.get(n) == "expected" or n in SOURCES for n in names
    )
    return {"input", "output"} <= fields and (is_foreign or "input" not in names)
