"""What each client has told or written of a session, as the turns that the guard follows."""

import threading
import time
from collections import deque
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from iris_core.guard.conversations import UNLIMITED
from iris_core.model.trace import ToolCall, Trace
from iris_core.readers.claude_code import ClaudeCodeReader
from iris_core.readers.codex import CodexReader
from iris_core.readers.gemini_cli import GeminiCliReader
from iris_core.readers.loose import decoded
from iris_core.readers.reader import Reader
from iris_core.subject.subject import HISTORY_TURNS

from ..guarding.gate import Call, Gate
from .transcripts import Transcript

_READERS: dict[str, Reader] = {
    "claude-code": ClaudeCodeReader(),
    "codex": CodexReader(),
    "gemini": GeminiCliReader(),
}
_LAG_SECONDS = 0.3
_POLL_SECONDS = 0.01


class HookEvent(BaseModel):
    """The fields that Iris reads of what a client gives its hook."""

    model_config = ConfigDict(hide_input_in_errors=True)

    hook_event_name: str | None = None
    session_id: str | None = None
    conversation_id: str | None = None
    agent_id: str | None = None
    transcript_path: Path | None = None
    cwd: str | None = None
    workspace_roots: list[str] | None = None
    tool_name: str | None = None
    tool_input: Any = None
    tool_use_id: str | None = None
    tool_output: Any = None
    prompt: str | None = None
    text: str | None = None

    @property
    def session(self) -> str | None:
        return self.session_id or self.conversation_id

    def call(self, folder: str) -> Call:
        """Return the call. `folder` is the hook's own, for an event that names none."""
        tool, arguments = (self.tool_name or "").removeprefix("MCP:"), decoded(self.tool_input)
        if tool == "apply_patch" and isinstance(arguments, dict) and "command" in arguments:
            arguments = {"patch": arguments["command"]}  # Its lines are no commands.
        named = self.cwd or next(iter(self.workspace_roots or ()), "")
        return Call(tool, arguments, Path(folder, named), self.session, self.tool_use_id)


class Session:
    """One agent's session. Hold `lock` while using it."""

    def __init__(self, client: str, event: HookEvent) -> None:
        self.lock = threading.Lock()
        files: list[Path] = []
        self._client = client
        self._told: deque[Trace] = deque(maxlen=1 + HISTORY_TURNS)
        self._catches_up = True
        self._last_id: str | None = None
        if event.transcript_path and client in _READERS:
            files = [main := event.transcript_path.expanduser()]
            if event.agent_id and client == "claude-code":
                name = Path(f"agent-{event.agent_id}.jsonl").name
                files.append(main.with_suffix("") / "subagents" / name)
        self.gate = Gate(files)
        self._transcripts = [
            Transcript(file, _READERS[client], is_subagents=bool(n)) for n, file in enumerate(files)
        ]

    def turns(self, call: Call) -> list[Trace]:
        """Return the turns that lead up to a call. A subagent's follow its parent's."""
        turns, deadline = self._read(), time.monotonic() + _LAG_SECONDS
        # A transcript can lag. One that does not catch up is waited for only once.
        while self._transcripts and self._catches_up and self._lags(turns, call):
            time.sleep(_POLL_SECONDS)
            turns, self._catches_up = self._read(), time.monotonic() < deadline
        self._last_id = call.call_id
        return turns

    def hear(self, event: HookEvent, call: Call) -> None:
        """Note a prompt, a result or an answer, from a client whose transcript Iris cannot read."""
        if event.hook_event_name == "beforeSubmitPrompt" or not self._told:
            self._told.append(Trace(agent_name=self._client, input=event.prompt))
        turn = self._told[-1]
        if event.hook_event_name == "afterAgentResponse":
            turn.output = event.text
        elif call.tool:
            fields = {"tool_name": call.tool, "input": call.arguments, "output": event.tool_output}
            ended = ToolCall.model_validate(fields, context=UNLIMITED)
            turn.tool_calls = [*(turn.tool_calls or ()), ended]

    def _read(self) -> list[Trace]:
        return [*self._told, *(turn for each in self._transcripts for turn in each.turns())]

    def _lags(self, turns: list[Trace], call: Call) -> bool:
        """Whether it holds neither this call nor the result of the one before it."""
        made = (turns[-1].tool_calls or []) if turns else []
        ended = {one.call_id for one in made if one.output is not None or one.error}
        is_held = any(one.call_id == call.call_id for one in made)
        return bool(call.call_id) and not is_held and self._last_id not in ended
