"""Pass lines of JSON-RPC both ways as they are, except for the calls that the guard stops."""

import json
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from iris_core.guard.decision import Decision
from iris_core.readers.loose import Object, dig, obj, objects, string

from . import asking
from .watch import Watch

Send = Callable[[bytes], None]

_PARSE_ERROR, _INTERNAL_ERROR = -32700, -32603
_MOST_KEPT = 1000
_LONG_BYTES = 20_000


class _Request(NamedTuple):
    """A request of the client's that has no reply yet."""

    message: Object
    line: bytes
    since: float

    @property
    def key(self) -> str:
        return _key(self.message.get("id"))

    @property
    def params(self) -> Object:
        return obj(self.message.get("params"))

    @property
    def call(self) -> tuple[str, Any]:
        return string(self.params.get("name")), self.params.get("arguments")

    @property
    def signature(self) -> str:
        return json.dumps(self.call, sort_keys=True)


class Relay:
    """One thread gives it the client's lines, and another the server's."""

    def __init__(self, watch: Watch, to_client: Send, to_server: Send) -> None:
        self._watch, self._to_client, self._to_server = watch, to_client, to_server
        # Judging that may be slow has a thread, so that pings and cancellations pass meanwhile.
        self._judge = ThreadPoolExecutor(1)
        self._lock = threading.RLock()
        self._held: dict[str, _Request] = {}
        self._sent: dict[str, _Request] = {}
        self._questions: dict[str, tuple[_Request, Decision]] = {}
        self._unfinished: dict[str, bool] = {}
        self._tasks: dict[str, _Request] = {}
        self._capabilities: Any = None
        self._latest = self._judge.submit(watch.warm_up)

    def from_client(self, line: bytes) -> None:
        """Take a line from the client."""
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            # The server might read a call in what Iris cannot.
            fault = {"code": _PARSE_ERROR, "message": "Iris could not read this message as JSON."}
            self._to_client(_line({"id": None, "error": fault}) if line.strip() else b"")
            return
        if not isinstance(value, list):
            self._take(obj(value), line)
        elif any(message.get("method") == "tools/call" for message in objects(value)):
            for message in objects(value):
                self._take(message, _line(message))
        else:
            self._to_server(line)

    def from_server(self, line: bytes) -> None:
        """Take a line from the server."""
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        for message in objects(value) or [obj(value)]:
            key = None if "method" in message else _key(message.get("id"))
            if key and (request := self._sent.pop(key, None)):
                self._note(request, message)
        if len(line) > _LONG_BYTES:
            self._latest = self._judge.submit(self._watch.read_ahead)
        self._to_client(line)

    def finish_judging(self) -> None:
        """Wait until each call that has arrived is sent on or answered."""
        self._judge.submit(int).result()

    def fail_all(self, why: str) -> None:
        """Answer whatever waits for a server that has gone."""
        with self._lock:
            waiting = [*self._held.values(), *self._sent.values()]
            self._held, self._sent = {}, {}
        for request in waiting:
            reply = {
                "id": request.message["id"],
                "error": {"code": _INTERNAL_ERROR, "message": why},
            }
            self._note(request, reply)
            self._to_client(_line(reply))

    def _take(self, message: Object, line: bytes) -> None:
        method, request = message.get("method"), _Request(message, line, time.monotonic())
        if method == "tools/call":
            if "id" in message:  # Without one it could not be refused, and is no valid call.
                self._held[request.key] = request
                if self._latest.done() and len(line) < _LONG_BYTES:
                    self._decide(request)
                else:
                    self._latest = self._judge.submit(self._decide, request)
            return
        if method is None and string(message.get("id")).startswith(asking.OWN_PREFIX):
            if asked := self._questions.pop(message["id"], None):
                self._latest = self._judge.submit(self._settle, *asked, message.get("result"))
            return
        if method == "initialize":
            self._capabilities = request.params.get("capabilities")
        if method is not None and "id" in message:
            self._sent[request.key] = request
        if method != "notifications/cancelled" or not self._withdraw(request.params):
            self._to_server(line)

    def _withdraw(self, params: Object) -> bool:
        """Drop a cancelled call that the server has not been sent. Returns whether it was one."""
        with self._lock:
            request = self._held.pop(_key(params.get("requestId")), None)
        for own_id, (asked, _) in list(self._questions.items()):
            if asked is request:
                del self._questions[own_id]
                cancelled = {"method": "notifications/cancelled", "params": {"requestId": own_id}}
                self._to_client(_line(cancelled))
        return request is not None

    def _decide(self, request: _Request) -> None:
        params = request.params
        if string(params.get("requestState")).startswith(asking.OWN_PREFIX):
            asked = self._questions.pop(params["requestState"], None)
            answer = asking.answer_in(params)
            own = ("requestState", "inputResponses")
            plain = request.message | {"params": {k: v for k, v in params.items() if k not in own}}
            request = request._replace(message=plain, line=_line(plain))
            if asked and asked[0].signature == request.signature:
                self._settle(request, asked[1], answer)
                return
        elif self._continues(request):
            self._release(request)
            return
        decision = self._watch.check(*request.call)
        if decision.action != "ask":
            self._release(request, decision.reason)
        elif not self._put_to_the_user(request, decision):
            if not (refusal := self._watch.refusal_unless_permitted(*request.call, decision)):
                self._watch.approved(decision)
                self._release(request)
                return
            self._release(request, refusal)
        if decision.would != "allow":
            self._watch.report(decision)

    def _continues(self, request: _Request) -> bool:
        """Whether it is a call that was let through, again, with what the server asked for."""
        has_answers = not request.params.keys().isdisjoint(("requestState", "inputResponses"))
        return has_answers and self._unfinished.pop(request.signature, False)

    def _put_to_the_user(self, request: _Request, decision: Decision) -> bool:
        own_capabilities = dig(request.params, "_meta", asking.CAPABILITIES)
        is_modern = own_capabilities is not None
        if not asking.can_ask(own_capabilities if is_modern else self._capabilities):
            return False
        own_id = asking.OWN_PREFIX + secrets.token_hex(16)
        _keep(self._questions, own_id, (request, decision))
        if is_modern:
            self._reply(request, asking.input_required(decision, own_id))
        elif request.key in self._held:
            self._to_client(_line({"id": own_id, **asking.question(decision)}))
        return True

    def _settle(self, request: _Request, decision: Decision, answer: Any) -> None:
        if is_approved := asking.is_yes(answer):
            self._watch.approved(decision)
        self._release(request, None if is_approved else decision.refusal("declined"))

    def _release(self, request: _Request, refusal: str | None = None) -> None:
        """Send a call on, or refuse it, unless it was cancelled meanwhile."""
        if refusal:
            self._reply(request, asking.tool_error(refusal))
            return
        with self._lock:  # A cancellation must not overtake its call.
            if self._held.pop(request.key, None):
                self._sent[request.key] = request._replace(since=time.monotonic())
                self._to_server(request.line)

    def _reply(self, request: _Request, result: Object) -> None:
        if self._held.pop(request.key, None):
            self._to_client(_line({"id": request.message["id"], "result": result}))

    def _note(self, request: _Request, reply: Object) -> None:
        method, result = request.message["method"], obj(reply.get("result"))
        seconds = time.monotonic() - request.since
        if method == "tools/list" and "tools" in result:
            is_first_page = not request.params.get("cursor")
            self._watch.listed(objects(result["tools"]), is_first_page=is_first_page)
            self._judge.submit(self._watch.inspect_tools)
        elif result.get("resultType") == "input_required":
            _keep(self._unfinished, request.signature, method == "tools/call")
        elif method == "tools/call" and (task := dig(result, "task", "taskId")):
            _keep(self._tasks, _key(task), request)
        elif method == "tools/call":
            self._watch.ended(*request.call, reply, seconds)
        elif method == "resources/read":
            self._watch.ended("read_resource", {"uri": request.params.get("uri")}, reply, seconds)
        elif (
            method == "tasks/result" and (task := _key(request.params.get("taskId"))) in self._tasks
        ):
            begun = self._tasks.pop(task)
            self._watch.ended(*begun.call, reply, time.monotonic() - begun.since)


def _key(request_id: Any) -> str:
    # Clients take a reply to "7" as one to 7.
    return str(request_id)


def _line(message: Object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


def _keep(kept: dict[str, Any], key: str, value: Any) -> None:
    """Remember something for a client that may never come back to it."""
    kept[key] = value
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
