"""Codex CLI's rollouts, `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`."""

import re
from collections.abc import Iterator
from typing import Any

from ..model.limits import Limits
from ..model.trace import ModelCall
from .loose import Object, count, decoded, dig, first, label, moment, obj, string
from .messages import Called, Event, Returned, Said, error_text, events_of, text_of
from .reader import Document, Reader
from .shell import exit_error
from .turn import Turn, turn_id
from .usage import token_usage

_RECORD_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "reasoning_output_tokens")
_INJECTED = re.compile(r"\s*+(?:<[a-z]++[_ ][a-z_ ]++>|<skill>|# AGENTS\.md instructions)")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d{1,20})$", re.MULTILINE)
_REFUSAL = re.compile(
    r"failed to parse|unsupported (?:custom tool )?call|aborted|execution error|patch rejected"
    r"|apply_patch verification failed|exec command rejected|[a-z_]{1,40} failed\b"
)
# These answer in JSON when they work, and in unmarked plain text when they refuse.
_JSON_TOOLS = ("spawn_agent", "wait_agent", "close_agent", "resume_agent", "send_input")


class CodexReader(Reader):
    """A trace for each prompt."""

    name = "codex"
    aliases = ("codex-cli",)
    still_written = True

    def recognizes(self, record: Object) -> bool:
        return record.get("type") in _RECORD_TYPES and "payload" in record

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        session = _Session({}, limits)
        for document in documents:
            line = obj(document.value)
            kind, payload = line.get("type"), obj(line.get("payload"))
            if kind != "session_meta":
                yield from session.take(document, kind, payload)
            elif not session.continues(payload):
                yield from session.close()
                session = _Session(payload, limits)
        yield from session.close()


class _Session:
    def __init__(self, meta: Object, limits: Limits) -> None:
        self._limits = limits
        self._id = label(meta.get("id"))
        self._forked_from = label(meta.get("forked_from_id"))
        self._provider = label(meta.get("model_provider"))
        self._cwd = string(meta.get("cwd"))
        base = first(meta, "base_instructions", "instructions")
        self._instructions = dict.fromkeys([text_of(base)])
        self._model: str | None = None
        self._totals: list[int] | None = None
        self._turn: Turn | None = None
        self._turns = 0
        self._commands: dict[str, Any] = {}
        self._task: str | None = None
        self._in_task = False
        self._last_said: Said | None = None

    def continues(self, meta: Object) -> bool:
        """Whether a header is this session's again, or that of the parent whose past it replays."""
        return (label(meta.get("id")) or "") in (self._id, self._forked_from)

    def take(self, document: Document, kind: Any, payload: Object) -> Iterator[Document]:
        events: list[Event] = []
        if kind == "turn_context":
            self._model = label(payload.get("model")) or self._model
        elif kind == "response_item":
            events = events_of(payload)
        elif kind == "event_msg":
            if payload.get("type") == "task_started":
                yield from self.close()
            events = self._notice(payload)
        for event in events:
            yield from self._add(document, event, on_screen=kind == "event_msg")
        if self._turn and events:
            self._turn.saw_time(moment(document.value.get("timestamp")))

    def close(self) -> Iterator[Document]:
        if self._turn:
            prompt = "\n\n".join(filter(None, self._instructions))
            self._turn.metadata |= {"system_prompt": prompt, "cwd": self._cwd}
            yield self._turn.finished()
        self._turn = self._last_said = None

    def _add(self, document: Document, event: Event, *, on_screen: bool) -> Iterator[Document]:
        if isinstance(event, Said):
            is_injected = event.role == "user" and not on_screen and _INJECTED.match(event.text)
            if event.role == "system" or (is_injected and not self._is_working):
                self._instructions[event.text] = None
                return
            # Text is written twice: as an item for the model, and as an event for the screen.
            if self._last_said and _same_words(self._last_said, event):
                return
            self._last_said = event
            if is_injected:
                event = Said("aside", event.text)
            elif event.role == "user" and not self._in_task and self._turn and self._turn.has_reply:
                yield from self.close()
                self._last_said = event
        elif isinstance(event, Called):
            self._last_said = None
        turn = self._turn or self._start(document, event)
        if isinstance(event, Returned):
            call = turn.calls.by_id.get(event.id, {})
            if running := _RUNNING.search(string(event.output).partition("Output:")[0]):
                self._commands.setdefault(running[1], call.get("input"))
            failure = _failure(event, call, self._command_of(call))
            event = event._replace(error=event.error or failure)
        turn.add(event, moment(document.value.get("timestamp")))

    def _command_of(self, call: Object) -> Any:
        """Return a call's arguments or, if it polls a running command, that command's."""
        polled = str(dig(call, "input", "session_id"))
        return self._commands.get(polled, call.get("input"))

    @property
    def _is_working(self) -> bool:
        return self._in_task and self._turn is not None and self._turn.has_reply

    def _start(self, document: Document, opening: Event) -> Turn:
        self._turns += 1
        self._turn = Turn(
            document,
            self._limits,
            agent_name="codex",
            framework="codex",
            session_id=self._id,
            source="codex",
            external_id=turn_id(self._forked_from or self._id, self._task, self._turns, opening),
        )
        self._task = None
        return self._turn

    def _notice(self, event: Object) -> list[Event]:
        """Apply an `event_msg`, and return what it says was said."""
        kind, turn = string(event.get("type")), self._turn
        text = string(first(event, "message", "last_agent_message"))
        if kind == "task_started":
            self._task, self._in_task = label(event.get("turn_id")), True
        elif kind in ("task_complete", "turn_aborted"):
            self._in_task = False
            if turn and kind == "turn_aborted":
                turn.metadata["interrupted"] = True
            if turn and count(event.get("duration_ms")):
                turn.fields["latency_ms"] = count(event["duration_ms"])
        elif kind == "token_count":
            self._spend(obj(event.get("info")))
        elif turn and kind == "error":
            turn.metadata["error"] = text
        elif turn and (call := turn.calls.by_id.get(label(event.get("call_id")))):
            call["error"] = _reported_error(event, self._command_of(call)) or call.get("error")
        if text and kind in ("user_message", "agent_message", "task_complete"):
            return [Said("user" if kind == "user_message" else "assistant", text)]
        return []

    def _spend(self, info: Object) -> None:
        totals, last = (
            [count(dig(info, key, name)) or 0 for name in _COUNTS]
            for key in ("total_token_usage", "last_token_usage")
        )
        if not any(totals) or totals == self._totals:
            return
        spent = [now - before for now, before in zip(totals, self._totals or totals, strict=True)]
        # A first total may include what a fork inherited, and a total may start again.
        if self._totals is None or min(spent) < 0:
            spent = last if any(last) else totals
        self._totals = totals
        usage = token_usage(spent[0], spent[1], cached=spent[2], reasoning=spent[3])
        if self._turn and usage:
            call = ModelCall(model=self._model, provider=self._provider, token_usage=usage)
            self._turn.spent(object(), call)


def _same_words(earlier: Said, later: Said) -> bool:
    """The item of a prompt with images has markers around the words that its event has alone."""
    words = later.text.strip()
    has_images = "[image]" in earlier.text and words in earlier.text
    return earlier.role == later.role and (earlier.text.strip() == words or has_images)


def _reported_error(event: Object, arguments: Any) -> str | None:
    result = obj(event.get("result"))
    if event.get("success") is False:
        return error_text(event.get("stderr"))
    if "Err" in result:
        return error_text(result["Err"])
    if dig(result, "Ok", "isError") is True:
        return error_text(text_of(result["Ok"].get("content")))
    code = event.get("exit_code")
    return exit_error(code, arguments) if isinstance(code, int) else None


def _failure(result: Returned, call: Object, command: Any) -> str | None:
    output = decoded(result.output)
    if isinstance(code := dig(output, "metadata", "exit_code"), int):
        return exit_error(code, command)
    if not isinstance(output, str):
        return None
    if exited := _EXIT_CODE.search(output.partition("Output:")[0]):
        return exit_error(int(exited[1]), command)
    refused = call.get("tool_name") in _JSON_TOOLS or _REFUSAL.match(output)
    return output if refused and output.strip() else None
