"""Claude Code's transcripts, `~/.claude/projects/<project>/<session>.jsonl`."""

import re
from collections.abc import Iterator

from ..model.limits import Limits
from ..model.trace import ModelCall
from .attachments import TASK_NOTICE, attached
from .loose import Object, dig, label, moment, obj, string
from .messages import Said, events_of, text_of
from .reader import Document, Reader
from .turn import Handed, Turn, turn_id
from .usage import provider_usage

IRIS_FEEDBACK = "Iris checked this turn, and it failed:"
"""Opens the findings that `iris hook --block` hands to the agent."""

_HOOK_FEEDBACK = "Stop hook feedback:"
_INTERRUPTION = "[Request interrupted by user"
_CONTEXT = ("<system-reminder>", "<ide_", "<local-command-", "<bash-std", _HOOK_FEEDBACK)
_FROM_THE_USER = ("", "human", "user", "coordinator")
_COMMAND = ("<command-", "<bash-input>")
_COMMAND_PART = re.compile(r"<command-(?:name|args)>([^<]*+)</command-")


class ClaudeCodeReader(Reader):
    """A trace for each prompt. A subagent's run is a session of its own."""

    name = "claude-code"
    still_written = True
    joins_files = True  # A resumed session copies requests from another file.

    def recognizes(self, record: Object) -> bool:
        if "sessionId" in record:
            return "parentUuid" in record or (
                record.get("type") in ("user", "assistant") and "message" in record
            )
        return record.get("type") == "file-history-snapshot" or "leafUuid" in record

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        threads: dict[str | None, _Thread] = {}
        session, file, requests = None, "", _Requests()
        for document in documents:
            line = obj(document.value)
            if line.get("type") not in ("user", "assistant", "attachment"):
                continue
            if label(line.get("sessionId")) not in (session, None) or document.file != file:
                session, file = label(line.get("sessionId")), document.file
                for thread in threads.values():
                    yield from thread.close()
                threads.clear()
            agent = (label(line.get("agentId")) or "subagent") if line.get("isSidechain") else None
            if agent not in threads:
                threads[agent] = _Thread(
                    label(f"{session}/{agent}") if agent else session, requests, limits
                )
            yield from threads[agent].take(document, line)
        for thread in threads.values():
            yield from thread.close()


_Requests = dict[int, str]
"""For the hash of each request to the model, the id of the turn that made it."""


class _Thread:
    """The main agent's lines, or one subagent's."""

    def __init__(self, session: str | None, requests: _Requests, limits: Limits) -> None:
        self._requests = requests
        self._session = session
        self._limits = limits
        self._turn: Turn | None = None
        self._is_prompted = False
        self._seen: set[str] = set()
        self._context: list[Said | Handed] = []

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
        elif shown := attached(obj(line.get("attachment"))):
            self._context.append(shown)

    def close(self) -> Iterator[Document]:
        # A command such as /clear, which the agent never answered, is no turn.
        if self._turn and (self._turn.has_reply or self._is_prompted):
            self._count_requests_once(self._turn)
            yield self._turn.finished()
        self._turn = None

    def _count_requests_once(self, turn: Turn) -> None:
        own = turn.fields["external_id"]
        makers = {
            key: self._requests.setdefault(hash(key), own) if isinstance(key, str) else own
            for key in turn.model_calls
        }
        if len(set(makers.values())) == 1:  # all its own, or a copy of another turn
            turn.fields["external_id"] = next(iter(makers.values()))
        else:
            turn.model_calls = {k: turn.model_calls[k] for k in makers if makers[k] == own}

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
        origin, at = string(dig(line, "origin", "kind")), moment(line.get("timestamp"))
        for text in filter(None, (text_of(part, media=True) for part in parts)):
            if origin not in _FROM_THE_USER or text.lstrip().startswith(TASK_NOTICE):
                if not results and self._turn and self._turn.has_answer:
                    yield from self.close()
                    self._is_prompted = False
                    self._start(document, line)
                name = (origin or "task-notification").replace("-", "_")
                self._context.append(Handed(name, None, text))
            elif text.startswith(_INTERRUPTION):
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
            self._start(document, line).add(Said("user", typed or prompt), at)
        for result in results:
            turn = self._turn or self._start(document, line)
            turn.add(result, at)
            turn.saw_time(at)

    def _reply(self, turn: Turn, line: Object, message: Object) -> None:
        if line.get("isApiErrorMessage"):
            turn.metadata["error"] = text_of(message.get("content"))
        if line.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        # Context belongs to the turn in which the model next speaks.
        for shown in self._context:
            turn.add(shown)
        self._context.clear()
        at = moment(line.get("timestamp"))
        turn.replying(at)
        turn.saw_time(at)
        for event in events_of({**message, "role": "assistant"}):
            turn.add(event, at)
        # Each block of a reply has a line, and only the last line has the full output count.
        reply = label(message.get("id")) or label(line.get("requestId")) or object()
        usage = provider_usage(message.get("usage"))
        turn.spent(reply, ModelCall(model=label(message.get("model")), token_usage=usage))
