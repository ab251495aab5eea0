"""Listen to the OpenTelemetry SDK in this process, whichever providers and exporters it has."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

_listeners: list[list[Any]] = []


@contextmanager
def recording() -> Iterator[list[Any]]:
    """Yield a list that gets each span and log record that ends within the block, as JSON."""
    _tap()
    records: list[Any] = []
    _listeners.append(records)
    try:
        yield records
    finally:
        _listeners.pop()


@cache
def _tap() -> None:
    try:
        api, sdk = (import_module(f"opentelemetry.{name}") for name in ("trace", "sdk.trace"))
    except ImportError:
        return
    for processor in (sdk.SynchronousMultiSpanProcessor, sdk.ConcurrentMultiSpanProcessor):
        processor.on_end = _heard(processor.on_end)
    if isinstance(api.get_tracer_provider(), api.ProxyTracerProvider):  # It would drop the spans.
        api.set_tracer_provider(sdk.TracerProvider())
    with suppress(ImportError, AttributeError):  # The logs' modules still move between releases.
        _tap_logs()


def _tap_logs() -> None:
    logs = "logs" if find_spec("opentelemetry.sdk.logs") else "_logs"
    api, sdk = (import_module(f"opentelemetry.{name}") for name in (logs, f"sdk.{logs}"))
    logger = import_module(sdk.LoggerProvider.__module__).Logger
    emit = logger.emit

    def listening(self: Any, record: Any = None, *more: Any, **named: Any) -> Any:
        if record is not None and _listeners:
            dumped = json.loads(json.dumps(_log_fields(record), default=str))
            for records in _listeners:
                records.append(dumped)
        return emit(self, record, *more, **named)

    logger.emit = listening
    if "Proxy" in type(api.get_logger_provider()).__name__:
        api.set_logger_provider(sdk.LoggerProvider())


def _log_fields(record: Any) -> dict[str, Any]:
    log = getattr(record, "log_record", record)
    return {
        "trace_id": f"{log.trace_id or 0:032x}",
        "span_id": f"{log.span_id or 0:016x}",
        "timestamp": log.timestamp or log.observed_timestamp,
        "event_name": getattr(log, "event_name", None),
        "attributes": dict(log.attributes or {}),
        "body": log.body,
    }


def _heard(method: Callable[..., Any]) -> Callable[..., Any]:
    def listening(processor: Any, record: Any) -> Any:
        dumped = json.loads(record.to_json(indent=None)) if _listeners else None
        for records in _listeners:
            records.append(dumped)
        return method(processor, record)

    return listening
