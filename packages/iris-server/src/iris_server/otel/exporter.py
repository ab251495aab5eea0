"""Send traces and verdicts to a collector, from a thread that no write ever waits for."""

import logging
import threading
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import httpx

from iris_core.judging.masking import Masker, mask_text
from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import StoredTrace
from iris_core.readers.loose import count, decoded, first, obj, string
from iris_core.readers.spans.assemble import SOURCE

from ..judge.sdk import retry_after_ms
from ..settings.settings import OtelSettings
from .encoding import export_request, trace_spans, verdict_span

_log = logging.getLogger(__name__)

_QUEUE_TRACES = 4096
_QUEUE_BYTES = 32 * 1024 * 1024
_BATCH_TRACES = 100
_BATCH_BYTES = 1024 * 1024
_RETRY_SECONDS = (1, 4)
_LONGEST_WAIT_SECONDS = 300
_RETRYABLE = (429, 502, 503, 504)
_CLOSING_SECONDS = 2


class _Item(NamedTuple):
    trace_id: str
    trace: StoredTrace | None
    evaluation: Evaluation | None
    size: int


class Exporter:
    """A bounded queue and its sender. What does not fit, or is not taken, is dropped and logged."""

    def __init__(self, settings: OtelSettings, maskers: Sequence[Masker]) -> None:
        self._settings = settings
        self._maskers = maskers
        self._queue: deque[_Item] = deque()
        self._bytes = 0
        self._accepted = 0
        self._delivered = 0
        self._refused_spans = 0
        self._is_failing = False
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._sender = threading.Thread(target=self._run, name="iris-otlp", daemon=True)
        self._sender.start()

    def send(self, trace: StoredTrace, evaluation: Evaluation | None, *, is_new: bool) -> None:
        """Queue a verdict and, if it `is_new` or has changed, its trace."""
        if trace.source == SOURCE:  # A collector may feed Iris, so its spans are not sent back.
            return
        size = len(trace.model_dump_json(exclude_none=True)) if is_new else 0
        with self._changed:
            self._accepted += 1
            if len(self._queue) >= _QUEUE_TRACES or self._bytes + size > _QUEUE_BYTES:
                self._complain("it does not keep up, and the queue is full")
                return
            self._queue.append(_Item(trace.trace_id, trace if is_new else None, evaluation, size))
            self._bytes += size
            self._changed.notify()

    @property
    def waiting(self) -> int:
        """How many traces are queued."""
        return len(self._queue)

    def close(self) -> None:
        """Send what is queued, for as long as the collector keeps taking it."""
        with self._changed:
            self._closing.set()
            self._changed.notify()
        before = None
        while self._sender.is_alive() and before != self._delivered:
            before = self._delivered
            self._sender.join(_CLOSING_SECONDS)
        if lost := self._accepted - self._delivered:
            _log.warning("IRIS_OTEL_ENDPOINT did not get %d of %d traces.", lost, self._accepted)
        if self._refused_spans:
            _log.warning("IRIS_OTEL_ENDPOINT refused %d spans in all.", self._refused_spans)

    def _run(self) -> None:
        settings = self._settings
        headers = {**settings.header_values, "content-type": "application/json"}
        with httpx.Client(headers=headers, timeout=settings.timeout_ms / 1000) as client:
            while batch := self._next_batch():
                try:
                    is_taken, fault = self._post(client, self._encoded(batch))
                except Exception as error:  # Its text could quote a header or a trace.
                    is_taken, fault = False, type(error).__name__
                self._delivered += len(batch) * is_taken
                if fault:
                    self._complain(fault)
                else:
                    self._is_failing &= bool(self._queue)

    def _next_batch(self) -> list[_Item]:
        batch: list[_Item] = []
        size = 0
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closing.is_set())
            while self._queue and len(batch) < _BATCH_TRACES and size < _BATCH_BYTES:
                batch.append(self._queue.popleft())
                size += batch[-1].size
            self._bytes -= size
        return batch

    def _encoded(self, batch: list[_Item]) -> bytes:
        spans = []
        for trace_id, trace, evaluation, _ in batch:
            spans += trace_spans(trace, evaluation, self._maskers) if trace else []
            spans += [verdict_span(trace_id, evaluation)] if evaluation else []
        return export_request(spans, self._settings.service_name)

    def _post(self, client: httpx.Client, body: bytes) -> tuple[bool, str | None]:
        """Return whether the collector took the request, and what went wrong with any of it."""
        for pause in (*_RETRY_SECONDS, None):
            asked_ms = None
            try:
                answer = client.post(self._settings.traces_url, content=body)
            except httpx.TransportError as error:
                fault = f"it cannot be reached ({type(error).__name__})"
            else:
                if answer.is_success:
                    return True, self._refused_part(answer)
                fault, asked_ms = (
                    f"it answered {answer.status_code}",
                    retry_after_ms(answer.headers),
                )
                if answer.status_code not in _RETRYABLE:
                    break
            if pause is None:
                break
            seconds = pause if asked_ms is None else min(asked_ms / 1000, _LONGEST_WAIT_SECONDS)
            if self._closing.wait(seconds):
                break
        return False, fault

    def _refused_part(self, answer: httpx.Response) -> str | None:
        """OTLP forbids sending these spans again. The collector's words may quote them."""
        partial = obj(first(obj(decoded(answer.text)), "partialSuccess", "partial_success"))
        if not (refused := count(first(partial, "rejectedSpans", "rejected_spans"))):
            return None
        self._refused_spans += refused
        said = mask_text(string(first(partial, "errorMessage", "error_message")), self._maskers)
        return f"it refused {refused:,} spans ({said[:200]!a})"

    def _complain(self, fault: str) -> None:
        """Log once for each outage."""
        if not self._is_failing:
            _log.warning("Traces are stored, but not sent to IRIS_OTEL_ENDPOINT: %s.", fault)
        self._is_failing = True
