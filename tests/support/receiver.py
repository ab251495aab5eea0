"""A webhook's receiver on loopback."""

import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook

SECRET = "whsec_" + "c2lnbmluZy1rZXktb2YtdGhlLXRlc3Rz"


class Receiver(ThreadingHTTPServer):
    """Answers with each of `answers`, a status and headers, and then with 204."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook/hush-hush"
        self.posts, self.answers = queue.Queue(), []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def next(self):
        """Wait for a message, check its signature, and return it with its id."""
        headers, body = self.posts.get(timeout=120)
        Webhook(SECRET).verify(body, headers)
        return json.loads(body) | {"id": headers["webhook-id"]}

    def handle_error(self, request, client_address):
        """A sender may have been killed."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.posts.put((dict(self.headers), body))
        self.server.may_answer.wait()
        status, headers = self.server.answers.pop(0) if self.server.answers else (204, {})
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(monkeypatch):
    """List it before any fixture that reads the settings."""
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("IRIS_WEBHOOK_URL", server.url)
        monkeypatch.setenv("IRIS_WEBHOOK_SECRET", SECRET)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.may_answer.set()
        server.shutdown()
