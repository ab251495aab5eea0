"""An agent behind a URL."""

import json
import time
import urllib.request
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from ..errors import IrisError
from ..model.limits import Limits
from ..model.parse import too_large
from .agents import Agent
from .collector import Collector
from .replies import Reply

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SECONDS_FOR_SPANS = 10  # Exporters send every five by default.


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        """A header may hold a key, which is for the address that the user gave."""


class WebAgent(Agent):
    """Gets each turn as a POST of JSON. With a `collector`, its spans are waited for."""

    def __init__(
        self,
        url: str,
        headers: Sequence[str],
        collector: Collector | None,
        timeout: float,
        limits: Limits,
    ) -> None:
        super().__init__(timeout, limits)
        try:
            parts = urlsplit(url)
            is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_usable = False
        if not is_usable or "@" in parts.netloc:
            raise IrisError(
                "--url: should be like http://127.0.0.1:8000/chat. For a key, use --header"
            )
        if not all(
            ":" in header and header.isascii() and header.isprintable() for header in headers
        ):
            raise IrisError("--header: write it as 'Name: value'")
        self._url, self._collector = url, collector
        self._headers = {"Content-Type": "application/json"} | {
            name.strip(): value.strip() for name, _, value in (h.partition(":") for h in headers)
        }
        proxies = urllib.request.ProxyHandler({} if parts.hostname in _LOOPBACK else None)
        self._opener = urllib.request.build_opener(_NoRedirects, proxies)

    def reply(self, case: Mapping[str, Any]) -> Reply:
        with self._collector.inbox() if self._collector else nullcontext() as inbox:
            headers = self._headers | ({"traceparent": inbox.traceparent} if inbox else {})
            request = urllib.request.Request(self._url, json.dumps(case).encode(), headers)
            started = time.perf_counter()
            try:
                content = self._content(request, started + self.timeout)
            except HTTPError as error:
                error.close()
                return Reply(error=f"The agent answered with status {error.code}")
            except (OSError, HTTPException, ValueError) as error:
                cause = getattr(error, "reason", error)
                why = getattr(cause, "strerror", None) or type(cause).__name__
                is_late = isinstance(cause, TimeoutError)
                return Reply(error=self.timed_out if is_late else f"The request failed: {why}")
            if len(content) > self.limits.trace_bytes:
                return Reply(error=f"The agent's reply is {too_large(self.limits)}")
            latency_ms = (time.perf_counter() - started) * 1000
            if inbox:
                inbox.has_root.wait(_SECONDS_FOR_SPANS)
            return Reply.printed(content, latency_ms, inbox.records if inbox else [])

    def close(self, *, at_once: bool) -> None:
        """Nothing outlives a request."""

    def _content(self, request: urllib.request.Request, deadline: float) -> bytes:
        content = bytearray()
        with self._opener.open(request, timeout=self.timeout) as response:
            while len(content) <= self.limits.trace_bytes and (chunk := response.read1(1 << 16)):
                content += chunk
                if time.perf_counter() > deadline:
                    raise TimeoutError
        return bytes(content)
