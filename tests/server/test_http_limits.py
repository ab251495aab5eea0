import gzip
import json
import socket
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from iris_core import Rule, hookimpl
from iris_core.plugins.loader import Pack, Plugins

TRACES = "/api/v1/traces"
TRACE = json.dumps({"agent_name": "a", "evaluate": False}).encode()
GZIP = {"content-encoding": "gzip"}


def test_compressed_bodies(api):
    two_members = gzip.compress(TRACE[:9]) + gzip.compress(TRACE[9:])
    assert api.post(TRACES, content=two_members, headers=GZIP).status_code == 201
    deflated = api.post(
        TRACES, content=zlib.compress(TRACE), headers={"content-encoding": "deflate"}
    )
    assert deflated.status_code == 201
    for broken in [TRACE, gzip.compress(TRACE)[:-4], gzip.compress(b"") * 20_000]:
        answer = api.post(TRACES, content=broken, headers=GZIP)
        assert (answer.status_code, "Content-Encoding" in answer.text) == (400, True)
    assert api.post(TRACES, content=TRACE, headers={"content-encoding": "br"}).status_code == 415


@pytest.mark.parametrize(("mcp", "path"), [(False, TRACES), (True, "/mcp")])
def test_a_body_past_the_limit_is_refused_however_it_comes(serve, mcp, path):
    client = serve(mcp=mcp)
    bomb = gzip.compress(bytes(20 * 2**20)) * 200
    chunked = (bytes(2**20) for _ in range(17))
    for content, headers in [(bomb, GZIP), (chunked, {}), (bytes(2**24 + 1), {})]:
        answer = client.post(path, content=content, headers=headers)
        assert answer.status_code == 413
        assert "limits.traceBytes" in answer.json()["error"]


def test_a_declared_size_is_refused_before_the_body_is_sent(serve):
    url = serve(security={"requestSizeLimit": "1kb"}).base_url
    with socket.create_connection((url.host, url.port)) as connection:
        head = f"POST {TRACES} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1025\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_each_other_limit_is_named(serve):
    client = serve(security={"batchTraces": 2})
    start = b'{"agent_name": "a", '
    bodies = {
        start + b'"metadata": {"a": ' + b"[" * 150 + b"]" * 150 + b"}}": "limits.nesting",
        b"[" * 100_000: "limits.nesting",
        start + b'"spans": [' + b"{}," * 10_000 + b"{}]}": "limits.steps",
        json.dumps(dict.fromkeys(range(200_000))): "200,000 keys",
        b"\n".join([TRACE] * 3): "security.batchTraces",
    }
    for body, setting in bodies.items():
        answer = client.post(TRACES, content=body)
        assert answer.status_code in (400, 413)
        assert setting in answer.json()["error"]
    assert client.get(TRACES).json()["total"] == 0


def test_too_many_requests_a_minute(serve):
    client = serve(security={"rateLimit": {"api": 2}})
    answers = [client.get(TRACES) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert "retry-after" in answers[2].headers
    assert client.get("/api/v1/health").status_code == 200


def test_while_every_worker_is_busy_health_answers_and_overload_is_refused(serve):
    entered, release = threading.Semaphore(0), threading.Event()

    class Slow(Rule, category="slow"):
        def check(self, subject):
            entered.release()
            release.wait()
            return []

    plugins = Plugins([Pack("p", module=SimpleNamespace(register_rules=hookimpl(lambda: [Slow])))])
    client = serve(plugins=plugins, security={"requestsInFlight": 8})
    with ThreadPoolExecutor(8) as pool:
        try:
            posts = [pool.submit(client.post, TRACES, json={"agent_name": "a"}) for _ in range(8)]
            assert all(entered.acquire(timeout=60) for _ in posts)
            assert client.get("/api/v1/health").status_code == 200
            refused = client.post(TRACES, content=TRACE)
        finally:
            release.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert [post.result().status_code for post in posts] == [201] * 8
    assert client.get(TRACES).json()["total"] == 8
