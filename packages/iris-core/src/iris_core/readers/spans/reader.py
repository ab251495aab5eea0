"""Files of spans: OTLP/JSON requests, Tempo's batches and the SDKs' own dumps."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from ...errors import InvalidTraceError
from ...model.limits import Limits
from ...model.trace import TraceSpan
from ..loose import Object, items, string
from ..reader import Document, Reader
from ..spool import Spool
from .assemble import assemble
from .decode import Located, holds_spans, spans_in
from .lone_calls import join, joints_of, may_be_lone

_OVERLAPPING_WRAPPERS = 50


class SpanReader(Reader):
    """A trace for each trace id, in order of starting, wherever in the files its spans are."""

    name = "otlp"
    aliases = ("otel", "openinference", "vercel-ai")
    joins_files = True

    def recognizes(self, record: Object) -> bool:
        return holds_spans(record)

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        unlinked = _UnlinkedVercelSpans()
        lone: set[str] = set()
        with Spool[TraceSpan](limits) as spool:
            for document in documents:
                for record in items(document.value) or [document.value]:
                    for found in spans_in(record, limits):
                        if isinstance(found, InvalidTraceError):
                            yield document.holding(found)
                        else:
                            spool.add(found.trace_id, found.span, document, found.span.start_time)
                            unlinked.note(found)
                            if may_be_lone(found.span):
                                lone.add(found.trace_id)
            parents = {}
            for orphan, wrapper in unlinked.matches():
                spool.move(orphan.trace_id, wrapper.trace_id)
                parents[wrapper.trace_id, orphan.span_id] = wrapper.span_id
            _join_lone_calls(spool, lone)
            yield from spool.traces(
                lambda trace_id, spans: assemble(
                    trace_id, _linked(trace_id, spans, parents), limits
                )
            )


def _join_lone_calls(spool: Spool[TraceSpan], trace_ids: set[str]) -> None:
    links: dict[str, str] = {}
    for trace_id, spans in spool.parts_of(trace_ids):
        if joints := joints_of(spans):
            first, *others = join(trace_id, joints, links)
            for other in others:
                spool.move(other, first)


def _linked(
    trace_id: str, spans: list[TraceSpan], parents: dict[tuple[str, str], str]
) -> list[TraceSpan]:
    for span in spans:
        span.parent_span_id = parents.get((trace_id, span.span_id), span.parent_span_id)
    return spans


class _Root(NamedTuple):
    start: datetime
    end: datetime
    operation: str
    trace_id: str
    span_id: str


class _UnlinkedVercelSpans:
    """Without a context manager, Vercel's SDK gives every span a trace id of its own."""

    def __init__(self) -> None:
        self._wrappers: list[_Root] = []
        self._orphans: list[_Root] = []

    def note(self, found: Located) -> None:
        span = found.span
        operation = string(span.attributes.get("ai.operationId"))
        if operation and span.parent_span_id is None:
            end = span.end_time or span.start_time
            roots = self._orphans if span.kind in ("LLM", "TOOL") else self._wrappers
            roots.append(_Root(span.start_time, end, operation, found.trace_id, span.span_id))

    def matches(self) -> Iterator[tuple[_Root, _Root]]:
        """Pair each call with the last wrapper of its kind that started before and ended after."""
        wrappers = sorted(self._wrappers)
        for orphan in self._orphans:
            after = bisect_right(wrappers, orphan.start, key=lambda wrapper: wrapper.start)
            for wrapper in reversed(wrappers[max(0, after - _OVERLAPPING_WRAPPERS) : after]):
                fits = orphan.operation.startswith((f"{wrapper.operation}.", "ai.toolCall"))
                if fits and orphan.end <= wrapper.end:
                    yield orphan, wrapper
                    break
