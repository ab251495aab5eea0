"""Take an agent through a case, turn by turn."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

from ..judging.evaluator import Evaluator
from ..model.trace import Trace
from ..readers.records import Record
from .cases import Script
from .replies import Reply, trace_of


def run_case(
    script: Script, ask: Callable[[Mapping[str, Any]], Reply], evaluator: Evaluator
) -> list[Record]:
    """Return a record for each turn, up to the first that ends in an error."""
    readers, limits = evaluator.plugins.readers, evaluator.settings.limits
    session_id = uuid.uuid4().hex
    history: list[dict[str, str]] = []
    traces: list[Trace] = []
    for prompt in script.prompts:
        messages = [*history, {"role": "user", "content": prompt.input}]
        # This is all that the agent gets: never `expect` or `expected`.
        case = {
            "case_key": script.key,
            "input": prompt.input,
            "metadata": script.metadata,
            "session_id": session_id,
            "history": history,
            "messages": messages,
        }
        shared_id = session_id if len(script.prompts) > 1 else None
        traces.append(trace := trace_of(ask(case), script, prompt, shared_id, readers, limits))
        if trace.output is None and (trace.metadata or {}).get("error"):
            break
        history = [*messages, {"role": "assistant", "content": trace.output or ""}]
    return [
        Record(script.file, script.line, trace, None, tuple(traces[:n]))
        for n, trace in enumerate(traces)
    ]
