"""A loopback server that speaks OpenAI's and Anthropic's wire formats, and records requests."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

KEY = "-".join(["test", "judge", "7Qx2mVr9Lk4Zp8Tn"])
GPT, CLAUDE = "gpt-4o-mini", "claude-haiku-4-5"
GOOD = '{"score": 0.9, "rationale": "It is right.", "dimensions": {"factual_claims": 1}}'
SUPPORTED = '{"supported": true, "confidence": 0.9, "rationale": "It says so."}'
UNSUPPORTED = '{"supported": false, "confidence": 0.8, "rationale": "It says otherwise."}'

_ENDINGS = {
    "finished": ("stop", "end_turn"),
    "cut_off": ("length", "max_tokens"),
    "refused": ("content_filter", "refusal"),
}


@dataclass
class Says:
    """A reply of the model. `usage` is the tokens in and out."""

    text: str
    ending: str = "finished"
    usage: tuple[int, int] | None = (1000, 100)


@dataclass
class Status:
    """Any other HTTP answer."""

    code: int
    body: str = '{"error": {"message": "no"}}'
    headers: dict = field(default_factory=dict)


HANG = object()


class Sent(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return "\n".join(
            [self.body.get("system", ""), *(m["content"] for m in self.body["messages"])]
        )


class ModelServer(ThreadingHTTPServer):
    """Gives `replies` in order and repeats the last. One may be a function of the request."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests = [GOOD], []
        self.closing = threading.Event()

    def settings(self, **more):
        """Return a `judge` section that points both SDKs here."""
        urls = {"openaiBaseUrl": f"{self.url}/v1", "anthropicBaseUrl": self.url}
        return {**urls, "openaiApiKey": KEY, "anthropicApiKey": KEY, **more}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        sent = Sent(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.requests.append(sent)
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(sent) if callable(reply) else reply
        if reply is HANG:
            self.server.closing.wait()
            return
        if not isinstance(reply, Status):
            wire = _anthropic if self.path.endswith("/messages") else _openai
            reply = Status(200, json.dumps(wire(Says(reply) if isinstance(reply, str) else reply)))
        self.send_response(reply.code)
        content = reply.body.encode()
        headers = {"content-type": "application/json", "content-length": len(content)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _openai(says):
    message = {"role": "assistant", "content": says.text}
    choice = {"index": 0, "message": message, "finish_reason": _ENDINGS[says.ending][0]}
    names = ("prompt_tokens", "completion_tokens", "total_tokens")
    usage = says.usage and dict(zip(names, (*says.usage, sum(says.usage)), strict=True))
    return {"id": "c", "object": "chat.completion", "choices": [choice], "usage": usage}


def _anthropic(says):
    usage = says.usage and dict(zip(("input_tokens", "output_tokens"), says.usage, strict=True))
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": says.text}],
        "stop_reason": _ENDINGS[says.ending][1],
        "usage": usage,
    }


@pytest.fixture
def model():
    with ModelServer() as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.closing.set()
        server.shutdown()
        thread.join()
