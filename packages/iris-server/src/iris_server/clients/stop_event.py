"""What Claude Code tells a Stop hook, and the turn that it speaks of."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from iris_core.errors import IrisError
from iris_core.model.limits import Limits
from iris_core.model.parse import load_json, parse_trace
from iris_core.model.trace import Trace
from iris_core.readers.claude_code import ClaudeCodeReader
from iris_core.readers.loose import Object, obj
from iris_core.readers.reader import Document
from iris_core.subject.subject import HISTORY_TURNS

# Sessions grow to hundreds of megabytes, of which only the last turns are wanted.
_TAIL_BYTES = 16 * 1024 * 1024
_LAG_SECONDS = 0.2


class StopEvent(BaseModel):
    """The fields that Iris reads, of a Stop or SubagentStop event."""

    transcript_path: Path
    agent_transcript_path: Path | None = None
    stop_hook_active: bool | None = None
    last_assistant_message: str | None = None


def read_stop_event(content: bytes) -> StopEvent:
    """Parse a hook's stdin, or raise `IrisError`."""
    try:
        return StopEvent.model_validate(load_json(content))
    except (IrisError, ValidationError):
        raise IrisError("stdin should be a Stop event: JSON with a transcript_path") from None


def ended_turn(event: StopEvent, limits: Limits) -> list[Trace]:
    """Return the turn that just ended, after those before it that rules see."""
    turns, answer = _last_turns(event, limits), (event.last_assistant_message or "").strip()
    if _lacks(turns, answer):
        time.sleep(_LAG_SECONDS)
        turns = _last_turns(event, limits)
    if _lacks(turns, answer):
        line = {"type": "assistant", "message": {"content": answer}}
        turns = _last_turns(event, limits, line)
    if not turns:
        raise IrisError("its transcript holds no turn")
    *earlier, last = turns
    if isinstance(last, IrisError):
        raise last
    return [*_readable(earlier, limits), parse_trace(last, limits)]


def _lacks(turns: list[object], answer: str) -> bool:
    """Whether the transcript lags behind the event."""
    return not ((turns and obj(turns[-1]).get("output")) or "").strip().endswith(answer)


def _readable(turns: list[object], limits: Limits) -> Iterator[Trace]:
    for turn in turns:
        with suppress(IrisError):
            yield parse_trace(turn, limits)


def _last_turns(event: StopEvent, limits: Limits, *added: Object) -> list[object]:
    is_subagent = event.agent_transcript_path is not None
    path = (event.agent_transcript_path or event.transcript_path).expanduser()

    wanted = HISTORY_TURNS + 1

    def turns_from(offset: int) -> list[object]:
        own = (
            line
            for line in _lines(path, offset, limits)
            if is_subagent or not line.get("isSidechain")
        )
        documents = (Document(str(path), n, line) for n, line in enumerate(_then(own, added), 1))
        turns = (turn.value for turn in ClaudeCodeReader().read(documents, limits))
        return list(deque(turns, maxlen=wanted + 1))

    try:
        size, tail = path.stat().st_size, _TAIL_BYTES
        # The first turn of a tail may lack its start, so one more than is wanted must be found.
        while len(turns := turns_from(max(0, size - tail))) <= wanted and tail < size:
            tail *= 4
        return turns[-wanted:]
    except OSError as error:
        raise IrisError(f"{path}: {error.strerror}") from None


def _then(lines: Iterator[Object], added: tuple[Object, ...]) -> Iterator[Object]:
    """Follow the lines with more of the same agent's."""
    agent: Object = {}
    for line in lines:
        if line.get("isSidechain"):
            agent = {"isSidechain": True, "agentId": line.get("agentId")}
        yield line
    yield from (line | agent for line in added)


def _lines(path: Path, offset: int, limits: Limits) -> Iterator[Object]:
    with path.open("rb") as file:
        file.seek(offset)
        for line in file:
            with suppress(IrisError):  # The first and last lines may be cut short.
                yield obj(load_json(line, limits))
