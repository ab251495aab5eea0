"""A loopback OTLP endpoint that lasts for one run, and gives each turn its own spans."""

import json
import secrets
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from ..errors import IrisError
from ..model.limits import Limits
from ..readers.spans.decode import Located, spans_in


class Inbox:
    """What one turn sent: to an address of its own, or under the trace id that it was given."""

    def __init__(self, port: int) -> None:
        self.trace_id, self.parent_id = secrets.token_hex(16), secrets.token_hex(8)
        self.traceparent = f"00-{self.trace_id}-{self.parent_id}-01"
        self.records: list[Any] = []
        self.has_root = threading.Event()
        address = f"http://127.0.0.1:{port}/{self.trace_id}"
        self.variables = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": address,
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{address}/v1/traces",
            "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": f"{address}/v1/logs",
            "OTEL_TRACES_SAMPLER": "always_on",
            **{
                f"OTEL_EXPORTER_OTLP_{s}PROTOCOL": "http/protobuf" for s in ("", "TRACES_", "LOGS_")
            },
        }


class Collector(ThreadingHTTPServer):
    """Port 0 is any that is free."""

    request_queue_size = 64

    def __init__(self, port: int, limits: Limits) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise IrisError(f"--otlp-port {port}: {error.strerror}") from None
        self.limits = limits
        self.inboxes: dict[str, Inbox] = {}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    @contextmanager
    def inbox(self) -> Iterator[Inbox]:
        """Take one turn's spans."""
        inbox = Inbox(self.server_port)
        self.inboxes[inbox.trace_id] = inbox
        try:
            yield inbox
        finally:
            del self.inboxes[inbox.trace_id]

    def close(self) -> None:
        """Stop listening."""
        self.shutdown()
        self.server_close()

    def deliver(self, path: str, record: Any) -> None:
        """Hand the spans of a request to their turns."""
        addressed, complete = self.inboxes.get(path.split("/")[1]), []
        for found in spans_in(record, self.limits):
            if not isinstance(found, Located):
                continue
            if inbox := addressed or self.inboxes.get(found.trace_id):
                inbox.records.append(found)
                complete += [inbox] if found.span.parent_span_id == inbox.parent_id else []
        for inbox in complete:
            inbox.has_root.set()


class _Handler(BaseHTTPRequestHandler):
    server: Collector

    def do_POST(self) -> None:
        is_json = "json" in self.headers.get("content-type", "")
        try:
            content = self._content()
            if self.path.endswith(("/v1/traces", "/v1/logs")):
                self.server.deliver(self.path, self._record(content, is_json=is_json))
        except (IrisError, ValueError, RecursionError, zlib.error):
            self.send_error(400)
            return
        answer = b"{}" if is_json else b""
        self.send_response(200)
        self.send_header("content-type", f"application/{'json' if is_json else 'x-protobuf'}")
        self.send_header("content-length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: Any) -> None:
        """Requests are not logged."""

    def _content(self) -> bytes:
        most = self.server.limits.trace_bytes
        content = self.rfile.read(min(int(self.headers.get("content-length", 0)), most))
        # Node's exporter sends chunks.
        while self.headers.get("transfer-encoding") == "chunked" and len(content) < most:
            size = int(self.rfile.readline(32), 16)
            content += self.rfile.read(min(size, most) + 2)[:-2]
            if not size:
                break
        if self.headers.get("content-encoding") in ("gzip", "deflate"):
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(content, most)
        return content

    def _record(self, content: bytes, *, is_json: bool) -> Any:
        if is_json:
            return json.loads(content)
        from ..readers.spans import protobuf

        return protobuf.as_record(protobuf.parse_request(content, logs=self.path.endswith("logs")))
