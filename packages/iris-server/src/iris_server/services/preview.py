"""Try a custom rule on stored traces before it is deployed. Nothing is written."""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from pydantic import Field

from iris_core.judging.masking import mask_results, mask_text, secret_spans
from iris_core.judging.results import run_rule
from iris_core.model.base import CamelWire, Options
from iris_core.model.evaluation import RuleResult
from iris_core.model.fields import JsonObject, String
from iris_core.model.trace import Trace
from iris_core.rules.ruleset import ActiveRule, custom_rule
from iris_core.subject.subject import Subject

from ..store.queries import TraceQuery
from ..store.records import Judged
from .history import Histories
from .iris import Iris
from .rules import usable_definition

_EXAMPLES = 5
_SECONDS = 20
_TRACES_A_READ = 50
_BEFORE, _EXCERPT = 60, 200


class PreviewRequest(Options):
    """A rule, and the traces to try it on."""

    definition: JsonObject = Field(description="{type, config}")
    eval_type: String | None = Field(default=None, description="Accepted; it changes nothing")
    window_days: int = Field(default=7, ge=1, le=30)
    max_traces: int = Field(default=1000, ge=1, le=5000)
    sample_output: String | None = Field(default=None, description="An output to try it on too")


class Example(CamelWire):
    """A trace that the rule would fail, or make unknown. Its texts are masked."""

    trace_id: str
    agent_name: str
    timestamp: datetime | None
    message: str
    output_preview: str


class Preview(CamelWire):
    """What a rule would have said. If `timed_out`, it was too slow to see all the traces.

    `would_be_unknown` counts those of the skipped that it could not answer for, if it gates.
    """

    traces_evaluated: int = 0
    would_pass: int = 0
    would_fail: int = 0
    would_skip: int = 0
    would_be_unknown: int = 0
    examples: list[Example] = Field(default_factory=list)
    window_since_iso: datetime
    sample: RuleResult | None = None
    timed_out: bool | None = None


def preview_rule(iris: Iris, request: PreviewRequest) -> Preview:
    """Run a rule on the newest traces, or raise `InvalidRuleError`."""
    name = str(request.definition.get("name") or "preview")
    rule = custom_rule(usable_definition(request.definition, name))
    preview = Preview(window_since_iso=datetime.now(UTC) - timedelta(days=request.window_days))
    if request.sample_output is not None:
        preview.sample = _tried(
            iris, rule, Trace(agent_name="sample", output=request.sample_output)
        )
    histories = Histories(iris.store.reading)
    deadline = time.monotonic() + _SECONDS
    for judged in _newest(iris, preview.window_since_iso, request.max_traces):
        if time.monotonic() > deadline:
            preview.timed_out = True
            break
        result = _tried(iris, rule, judged.trace, histories.before(judged.trace))
        is_unknown = result.skipped and result.skip_class != "not_applicable"
        preview.would_be_unknown += is_unknown
        preview.traces_evaluated += 1
        preview.would_pass += result.passed
        preview.would_fail += result.fired
        preview.would_skip += result.skipped
        if (result.fired or is_unknown) and len(preview.examples) < _EXAMPLES:
            preview.examples.append(_example(iris, judged, result))
    return preview


def result_on(iris: Iris, definition: JsonObject, trace: Trace) -> RuleResult:
    """Run a rule on one trace, or raise `InvalidRuleError`."""
    return _tried(iris, custom_rule(usable_definition(definition, "preview")), trace)


def _newest(iris: Iris, since: datetime, limit: int) -> Iterator[Judged]:
    with iris.store.reading() as db:
        trace_ids, _ = db.find_traces(TraceQuery.model_construct(since=since, limit=limit))
    for start in range(0, len(trace_ids), _TRACES_A_READ):
        with iris.store.reading() as db:
            page = db.traces.get_all(trace_ids[start : start + _TRACES_A_READ])
        yield from page


def _tried(iris: Iris, rule: ActiveRule, trace: Trace, history: Sequence[Trace] = ()) -> RuleResult:
    subject = Subject(trace, history)
    result = run_rule(rule, subject)
    mask_results([result], subject, iris.evaluator.maskers)
    return result


def _example(iris: Iris, judged: Judged, result: RuleResult) -> Example:
    trace, maskers = judged.trace, iris.evaluator.maskers
    secrets = [*secret_spans(judged.evaluation), *(span for span in result.spans if span.secret)]
    output = mask_text(trace.output or "", maskers, [s for s in secrets if s.pointer == "/output"])
    start = next((span.start for span in result.spans if span.pointer == "/output"), 0)
    return Example(
        trace_id=trace.trace_id,
        agent_name=mask_text(trace.agent_name, maskers),
        timestamp=trace.timestamp,
        message=result.message,
        output_preview=output[max(0, start - _BEFORE) :][:_EXCERPT],
    )
