"""Log records that carry a model call's messages. Each is kept as a tiny span under its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...model.trace import SpanEvent, TraceSpan
from ..loose import count

LOG_RECORD = "otel.log_record"
"""The attribute that marks such a span. It holds the record's time in nanoseconds."""


def is_log(span: TraceSpan) -> bool:
    """Whether a span stands for a log record."""
    return LOG_RECORD in span.attributes


def with_their_logs(spans: Iterable[TraceSpan]) -> Iterator[TraceSpan]:
    """Yield the real spans, each with its log records as events.

    Records whose span has not arrived get a stand-in, so that they are read in the meantime.
    """
    logs: dict[str | None, list[TraceSpan]] = defaultdict(list)
    real: list[TraceSpan] = []
    for span in spans:
        (logs[span.parent_span_id] if is_log(span) else real).append(span)
    for span in real:
        own = logs.pop(span.span_id, None)
        yield span.model_copy(update={"events": [*span.events, *_events(own)]}) if own else span
    for span_id, own in logs.items():
        times = [log.start_time for log in own]
        yield TraceSpan.model_construct(
            name="chat",
            span_id=span_id or own[0].span_id,
            kind="LLM",
            start_time=min(times),
            end_time=max(times),
            attributes={k: v for k, v in own[0].attributes.items() if k != LOG_RECORD},
            events=_events(own),
        )


def _events(logs: list[TraceSpan]) -> list[SpanEvent]:
    def place(log: TraceSpan) -> tuple[int, int, str]:
        nanoseconds, position = (log.attributes.get(k) for k in (LOG_RECORD, "otel.log_position"))
        return nanoseconds if type(nanoseconds) is int else 0, count(position) or 0, log.span_id

    return [event for log in sorted(logs, key=place) for event in log.events]
