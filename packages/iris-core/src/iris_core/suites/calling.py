"""Call an agent that is a Python function. Each worker imports this, so it imports little."""

import dataclasses
import inspect
import json
import sysconfig
import time
import traceback
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from .telemetry import recording

if TYPE_CHECKING:
    from asyncio import Runner


class Caller:
    """Calls one function, case after case. An async one keeps its event loop between them."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._runner: Runner | None = None
        try:
            self._parameters = list(inspect.signature(function).parameters.values())
        except ValueError:  # a built-in
            self._parameters = []

    def call(self, case: dict[str, Any]) -> dict[str, Any]:
        """Return the fields of a `Reply`. What the function raises is raised."""
        with recording() as telemetry:
            started = time.perf_counter()
            value = self._finished(self._function(*self._first(case), **self._named(case)))
            latency_ms = (time.perf_counter() - started) * 1000
        return {"value": _reply_in(value), "latency_ms": latency_ms, "telemetry": telemetry}

    def attempt(self, case: dict[str, Any]) -> dict[str, Any]:
        """As `call`, but what the function raises is the reply's `error`."""
        with recording() as telemetry:
            try:
                return self.call(case)
            except BaseException as error:
                return {"error": described(error), "telemetry": telemetry}

    def close(self) -> None:
        """End the event loop."""
        if self._runner:
            self._runner.close()

    def _first(self, case: dict[str, Any]) -> list[Any]:
        if not self._parameters:
            return [case["input"]]
        first = self._parameters[0]
        if first.kind is first.KEYWORD_ONLY:
            return []
        if first.name == "case" or str(first.annotation).startswith(("dict", "<class 'dict")):
            return [case]
        return [case.get(first.name, case["input"])]

    def _named(self, case: dict[str, Any]) -> dict[str, Any]:
        offered = {**case, "case": case}
        return {
            parameter.name: offered[parameter.name]
            for n, parameter in enumerate(self._parameters)
            if parameter.name in offered and (n or parameter.kind is parameter.KEYWORD_ONLY)
        }

    def _finished(self, value: Any) -> Any:
        if inspect.isawaitable(value) or inspect.isasyncgen(value):
            import asyncio

            self._runner = self._runner or asyncio.Runner()
            value = self._runner.run(_awaited(value))
        if not isinstance(value, Iterator):
            return value
        parts = list(value)
        return "".join(parts) if all(isinstance(part, str) for part in parts) else parts


def described(error: BaseException) -> str:
    """Return an exception in one line, with the last place in the user's own code."""
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame
        for frame in frames
        if not frame.filename.startswith((*installed, "<")) and "iris_core" not in frame.filename
    ]
    place = f" ({own[-1].filename}:{own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


async def _awaited(value: Any) -> Any:
    return iter([part async for part in value]) if inspect.isasyncgen(value) else await value


def _reply_in(value: Any) -> Any:
    """Return JSON values, out of the frameworks' own results."""
    if hasattr(value, "to_input_list"):  # OpenAI Agents
        value = value.to_input_list()
    elif hasattr(value, "new_messages") and hasattr(value, "output"):  # Pydantic AI
        value = _pydantic_ai_trace(value)
    return value if isinstance(value, str) else json.loads(json.dumps(value, default=_plain))


def _pydantic_ai_trace(result: Any) -> dict[str, Any]:
    calls: dict[str, dict[str, Any]] = {}
    for part in (part for message in result.new_messages() for part in message.parts):
        if part.part_kind.endswith("tool-call") and not part.tool_name.startswith("final_result"):
            calls[part.tool_call_id] = {"tool_name": part.tool_name, "input": part.args or {}}
        elif (call := calls.get(getattr(part, "tool_call_id", ""))) is not None:
            failed = part.part_kind == "retry-prompt"
            call |= {"error": str(part.content)} if failed else {"output": part.content}
    output = result.output
    answer = output if isinstance(output, str) else json.dumps(output, default=_plain)
    return {"output": answer, "tool_calls": list(calls.values())}


def _plain(value: Any) -> Any:
    if hasattr(value, "to_wire"):
        return value.to_wire()
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    return str(value)
