"""Claude Code's transcripts, `~/.claude/projects/<project>/<session>.jsonl`."""

import re
from collections.abc import Iterator

from ..model.limits import Limits
from ..model.trace import ModelCall
from .loose import Object, dig, label, moment, obj, string
from .messages import Said, events_of, text_of
from .reader import Document, Reader
from .turn import Turn, turn_id
from .usage import provider_usage

IRIS_FEEDBACK = "Iris checked this turn, and it failed:"
"""Opens the findings that `iris hook --block` hands to the agent."""

_HOOK_FEEDBACK = "Stop hook feedback:"
_INTERRUPTION = "[Request interrupted by user"
_CONTEXT = ("<system-reminder>", "<ide_", "<local-command-", "<bash-std", _HOOK_FEEDBACK)
_COMMAND = ("<command-", "<bash-input>")
_COMMAND_PART = re.compile(r"<command-(?:name|args)>([^<]*+)</command-")


class ClaudeCodeReader(Reader):
    """A trace for each prompt. A subagent's run is a session of its own."""

    name = "claude-code"
    still_written = True

    def recognizes(self, record: Object) -> bool:
        if "sessionId" in record:
            return "parentUuid" in record or (
                record.get("type") in ("user", "assistant") and "message" in record
            )
        return record.get("type") == "file-history-snapshot" or "leafUuid" in record

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        threads: dict[str | None, _Thread] = {}
        session = None
        for document in documents:
            line = obj(document.value)
            if line.get("type") not in ("user", "assistant", "attachment"):
                continue
            if label(line.get("sessionId")) not in (session, None):
                session = label(line["sessionId"])
                for thread in threads.values():
                    yield from thread.close()
                threads.clear()
            agent = (label(line.get("agentId")) or "subagent") if line.get("isSidechain") else None
            if agent not in threads:
                threads[agent] = _Thread(label(f"{session}/{agent}") if agent else session, limits)
            yield from threads[agent].take(document, line)
        for thread in threads.values():
            yield from thread.close()


class _Thread:
    """The main agent's lines, or one subagent's."""

    def __init__(self, session: str | None, limits: Limits) -> None:
        self._session = session
        self._limits = limits
        self._turn: Turn | None = None
        self._is_prompted = False
        self._seen: set[str] = set()
        self._context: list[Said] = []

    def take(self, document: Document, line: Object) -> Iterator[Document]:
        if uuid := label(line.get("uuid")):
            if uuid in self._seen:
                return
            self._seen.add(uuid)
        message = obj(line.get("message"))
        if line["type"] == "assistant":
            self._reply(self._turn or self._start(document, line), line, message)
        elif line["type"] == "user":
            yield from self._user(document, line, message)
        elif dig(line, "attachment", "type") == "queued_command":
            self._context.append(Said("aside", text_of(line["attachment"].get("prompt"))))

    def close(self) -> Iterator[Document]:
        # A command such as /clear, which the agent never answered, is no turn.
        if self._turn and (self._turn.has_reply or self._is_prompted):
            yield self._turn.finished()
        self._turn = None

    def _start(self, document: Document, line: Object) -> Turn:
        external_id = turn_id(self._session, label(line.get("uuid")), document.line)
        self._turn = Turn(
            document,
            self._limits,
            agent_name="claude-code",
            framework="claude-code",
            session_id=self._session,
            source="claude-code",
            external_id=external_id,
        )
        self._turn.metadata["cwd"] = string(line.get("cwd"))
        self._turn.saw_time(moment(line.get("timestamp")))
        return self._turn

    def _user(self, document: Document, line: Object, message: Object) -> Iterator[Document]:
        content = message.get("content")
        parts = content if isinstance(content, list) else [content]
        prompts = []
        results = [
            e for e in events_of({"role": "user", "content": parts}) if not isinstance(e, Said)
        ]
        is_context = results or line.get("isMeta") or line.get("isCompactSummary")
        for text in filter(None, (text_of(part, media=True) for part in parts)):
            if text.startswith(_INTERRUPTION):
                if self._turn:
                    self._turn.metadata["interrupted"] = True
            elif text.startswith(_HOOK_FEEDBACK) and IRIS_FEEDBACK in text:
                # The findings quote planted and invented values, which the user never supplied.
                self._context.append(Said("aside", IRIS_FEEDBACK))
            elif is_context or text.lstrip().startswith(_CONTEXT):
                self._context.append(Said("aside", text))
            else:
                prompts.append(text)
        if prompts:
            yield from self.close()
            prompt = "\n".join(prompts)
            self._is_prompted = not prompt.startswith(_COMMAND)
            typed = "" if self._is_prompted else " ".join(_COMMAND_PART.findall(prompt)).strip()
            self._start(document, line).add(Said("user", typed or prompt))
        for result in results:
            turn = self._turn or self._start(document, line)
            turn.add(result)
            turn.saw_time(moment(line.get("timestamp")))

    def _reply(self, turn: Turn, line: Object, message: Object) -> None:
        if line.get("isApiErrorMessage"):
            turn.metadata["error"] = text_of(message.get("content"))
        if line.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        # Context belongs to the turn in which the model next speaks.
        for event in [*self._context, *events_of({**message, "role": "assistant"})]:
            turn.add(event)
        self._context.clear()
        turn.saw_time(moment(line.get("timestamp")))
        # Each block of a reply has a line, and only the last line has the full output count.
        reply = label(message.get("id")) or label(line.get("requestId")) or object()
        usage = provider_usage(message.get("usage"))
        if usage or reply not in turn.model_calls:
            turn.model_calls[reply] = ModelCall(
                model=label(message.get("model")), token_usage=usage
            )
