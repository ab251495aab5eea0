"""Listen to the OpenTelemetry SDK in this process, whichever providers and exporters it has."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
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


def _heard(method: Callable[..., Any]) -> Callable[..., Any]:
    def listening(processor: Any, record: Any) -> Any:
        dumped = json.loads(record.to_json(indent=None)) if _listeners else None
        for records in _listeners:
            records.append(dumped)
        return method(processor, record)

    return listening
