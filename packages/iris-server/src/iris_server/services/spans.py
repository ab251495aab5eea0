"""Store the spans of an OTLP request, each in its trace."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial

from iris_core.errors import InvalidTraceError, IrisError, LimitError
from iris_core.judging.masking import mask_text
from iris_core.model.limits import Limits
from iris_core.model.parse import too_large
from iris_core.model.trace import StoredTrace, Trace, TraceSpan
from iris_core.readers.notices import notice, noticing
from iris_core.readers.spans.assemble import SOURCE, assemble
from iris_core.readers.spans.decode import Located

from .iris import Iris
from .lone_calls import Regrouping
from .pieces import Held, Pieces, is_whole
from .recording import Logged, log_traces
from .revisions import combined

_log = logging.getLogger(__name__)
_regrouping = threading.Lock()
_SETTLED_AT_ONCE = 20

IsDue = Callable[[Trace], bool]


@dataclass
class Received:
    """What became of a request. `unjudged` says, by OTLP trace id, why a verdict is absent."""

    logged: list[Logged] = field(default_factory=list)
    unjudged: dict[str | None, str] = field(default_factory=dict)
    by_sent_id: dict[str, Logged] = field(default_factory=dict)
    held: dict[str, Held] = field(default_factory=dict)
    sent: dict[str, int] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    rejected_spans: int = 0
    first_fault: str = ""

    def reject(self, spans: int, fault: str) -> None:
        """Count spans that were not stored."""
        self.rejected_spans += spans
        self.first_fault = self.first_fault or fault


def receive_spans(iris: Iris, found: Iterable[Located | InvalidTraceError]) -> Received:
    """Store all that can be stored, in one commit unless late spans take a trace past a limit.

    Raises `LimitError`, and stores nothing, if the spans belong to too many traces.
    """
    received = Received()
    with noticing(received.notices.append):
        spans = _by_trace(found, received, iris.server.security.batch_traces)
        received.sent = {trace_id: len(own) for trace_id, own in spans.items()}
        pieces = Pieces(iris)
        if spans:
            with iris.store.reading() as db:
                pieces.plan(db, spans)
        regrouping = Regrouping(spans)
        # A call's span and its log records come in requests of their own, often at one moment.
        with _regrouping if regrouping.lone else nullcontext():
            if regrouping.lone:
                with iris.store.reading() as db:
                    regrouping.plan(db)
            # Only a verdict says all that must be masked, so none is put off.
            is_due = is_whole if iris.server.storage.redact == "none" else _always
            _assemble_and_store(iris, spans, received, is_due)
            pieces.commit(received.logged)
            received.held = pieces.held
            stored = {logged.trace.external_id: logged for logged in received.logged}
            if regrouping.has_changes:
                iris.store.write(lambda db: regrouping.commit(db, set(stored)))
    turns = {trace_id: stored.get(regrouping.turn_of(trace_id)) for trace_id in received.sent}
    received.by_sent_id = {trace_id: logged for trace_id, logged in turns.items() if logged}
    for text in received.notices:
        notice(text)
    if warning := received.first_fault or " ".join(received.notices):
        received.first_fault = mask_text(warning, iris.evaluator.maskers)
    return received


def settle_quiet(iris: Iris) -> bool:
    """Merge and judge traces that have been silent for `otel.quietSeconds`, if there are any."""
    since = datetime.now(UTC) - timedelta(seconds=iris.server.otel.quiet_seconds)
    with iris.store.reading() as db:
        quiet = db.arriving.arrivals(db.arriving.quiet(since, _SETTLED_AT_ONCE))
    for external_id, arrival in quiet.items():
        pieces, received = Pieces(iris), Received()
        with iris.store.reading() as db:
            known, waiting = db.traces.get(arrival.trace_id), pieces.take(db, external_id)
        if known and (waiting or known.evaluation is None):
            spans = {external_id: [*(known.trace.spans or ()), *waiting]}
            _assemble_and_store(iris, spans, received, _always)
        if received.first_fault:
            _log.warning(
                "Spans were dropped: %s", mask_text(received.first_fault, iris.evaluator.maskers)
            )
        pieces.drop_taken()
    return bool(quiet)


def _always(_: Trace) -> bool:
    return True


def _assemble_and_store(
    iris: Iris, by_trace: dict[str, list[TraceSpan]], received: Received, is_due: IsDue
) -> None:
    traces = []
    for trace_id, spans in by_trace.items():
        try:
            traces.append(assemble(trace_id, spans, iris.settings.limits))
        except InvalidTraceError as error:
            received.reject(received.sent.get(trace_id, len(spans)), f"trace {trace_id}: {error}")
    for trace in traces:
        _check_eval_type(iris, trace, received)
    if traces:
        _store(iris, traces, received, is_due)


def _by_trace(
    found: Iterable[Located | InvalidTraceError], received: Received, most_traces: int
) -> dict[str, list[TraceSpan]]:
    spans = defaultdict(list)
    for located in found:
        if isinstance(located, InvalidTraceError):
            received.reject(1, str(located))
            continue
        spans[located.trace_id].append(located.span)
        if len(spans) > most_traces:
            raise LimitError(
                f"more than {most_traces:,} traces in one request (setting security.batchTraces)"
            )
    return spans


def _check_eval_type(iris: Iris, trace: Trace, received: Received) -> None:
    """A mistyped `iris.eval_type` costs the verdict, not the trace."""
    try:
        if trace.eval_type:
            iris.evaluator.ruleset.selected(trace.eval_type)
    except IrisError as error:
        trace.evaluate = False
        received.unjudged[trace.external_id] = str(error)


def _store(iris: Iris, traces: Sequence[Trace], received: Received, is_due: IsDue) -> None:
    merge = partial(_joined, limits=iris.settings.limits)
    evaluate = iris.server.otel.evaluate_on_ingest
    try:
        received.logged += log_traces(
            iris,
            traces,
            source=SOURCE,
            evaluate=evaluate,
            merge=merge,
            alerts="all",
            is_whole=is_due,
        )
    except InvalidTraceError as error:
        if len(traces) == 1:
            trace_id, spans = traces[0].external_id or "", len(traces[0].spans or ())
            received.reject(received.sent.get(trace_id, spans), f"trace {trace_id}: {error}")
        else:  # find the one at fault, and store the rest
            _store(iris, traces[: len(traces) // 2], received, is_due)
            _store(iris, traces[len(traces) // 2 :], received, is_due)


def _joined(stored: StoredTrace, arriving: Trace, limits: Limits) -> Trace:
    """Each request is bounded, but their sum would not be."""
    trace = combined(stored, arriving, limits)
    if len(trace.model_dump_json(include={"spans"}, exclude_none=True)) > limits.trace_bytes:
        raise too_large(limits)
    return trace
