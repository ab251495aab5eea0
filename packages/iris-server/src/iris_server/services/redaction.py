"""Keep text out of the store: secrets under `storage.redact`, and all of a deleted trace."""

import re
from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

from iris_core.errors import InvalidTraceError
from iris_core.judging.masking import MASK, Masker, mask_json, secret_spans
from iris_core.model.evaluation import Evaluation, Finding, Notice, RuleResult
from iris_core.model.evidence import CountEvidence, Span, value_at
from iris_core.model.trace import StoredTrace, TraceSpan
from iris_core.model.vocabulary import ALL_CATEGORIES
from iris_core.readers.notices import noticing
from iris_core.readers.spans.assemble import assemble
from iris_core.text.text import raw_text

from ..store.records import ANY_SIZE, Judged, StoredEvaluation
from .iris import Iris

ERASED = "Erased with its trace."
REDACTED = "Its secrets were masked before it was stored, so it cannot be judged again."

# Times, ids and measurements stay: masked, they would no longer be valid.
_TEXTS = ("input", "output", "expected", "expect", "metadata")
_TEXTS_OF_ITEMS = {
    "messages": ("content",),
    "tool_calls": ("input", "output", "error"),
    "tools": ("description", "inputSchema", "outputSchema", "_meta"),
    "spans": ("name", "status_message", "attributes"),
    "events": ("name", "attributes"),
}
# Past this much, a pointer spells out the trace's own keys.
_OWN_STRUCTURE = re.compile(r"/(?:tool_calls|messages|spans|tools)/\d+/\w+|/\w+|")


def redacted_trace(iris: Iris, trace: StoredTrace, evaluation: Evaluation | None) -> StoredTrace:
    """Return a trace as it may be stored. Masking keeps lengths, so evidence offsets hold."""
    if iris.server.storage.redact == "none":
        return trace
    wire = trace.to_wire()
    masked = _masked(wire, iris.evaluator.maskers, evaluation)
    if masked == wire:
        return trace
    _copy_texts(masked, wire, _TEXTS)
    return StoredTrace.model_validate(wire | {"masked": True}, context=ANY_SIZE)


def redacted_evaluation(iris: Iris, stored: StoredEvaluation) -> StoredEvaluation:
    """Return an evaluation with its own texts as it may be stored."""
    if iris.server.storage.redact == "none":
        return stored
    context = deepcopy(stored.context) or {}
    texts = {"output": stored.output_text, "expected": stored.expected_text, "why": stored.detail}
    masked = _masked(context | texts, iris.evaluator.maskers, stored.evaluation)
    _copy_texts(masked, context, _TEXTS)
    changes = {
        "output_text": masked["output"],
        "expected_text": masked["expected"],
        "detail": masked["why"],
        "context": context or None,
    }
    return stored.model_copy(update=changes)


def may_need_masks(iris: Iris, external_id: str, spans: list[TraceSpan]) -> bool:
    """Whether some spans of a trace must not be stored as they came, even for a while.

    What our rules call secret only beside other spans is a copy of something stored in the clear.
    An outside pack's rule promises no such thing.
    """
    if iris.server.storage.redact == "none":
        return False
    if any(active.origin == "plugin" for active in iris.evaluator.ruleset.rules):
        return True
    try:
        with noticing(lambda _: None):
            alone = assemble(external_id, spans, iris.settings.limits)
    except InvalidTraceError:
        return True
    wire = alone.to_wire() | {"spans": [span.to_wire() for span in spans]}
    if mask_json(wire, iris.evaluator.maskers) != wire:
        return True
    evaluation = iris.evaluator.evaluate(alone, eval_type=ALL_CATEGORIES, ask_judge=False)
    return bool(secret_spans(evaluation))


def was_redacted(judged: Judged) -> bool:
    """Whether masks cover what a verdict would rest on, so that judging again would miss it."""
    return judged.trace.hides_own_words or bool(masked_evidence(judged))


def masked_evidence(judged: Judged) -> set[str]:
    """Return the fields of a trace in which a secret that a rule found is now masked."""
    spans = secret_spans(judged.evaluation)
    wire = judged.trace.to_wire() if spans else {}
    return {
        span.pointer.split("/")[1]
        for span in spans
        if set(raw_text(value_at(wire, span.pointer))[span.start : span.end]) == {MASK}
    }


def erased(stored: StoredEvaluation) -> StoredEvaluation:
    """Return an evaluation with its verdict and offsets, and no word that came from its trace."""
    evaluation = stored.evaluation
    evaluation.erased_at = datetime.now(UTC)
    evaluation.verdict.reason = ERASED
    evaluation.trace_id = evaluation.reference_trace_id = evaluation.run_id = None
    evaluation.interpretations = evaluation.note = None
    for question in evaluation.coverage.questions:
        question.why = None
    for result in evaluation.rule_results:
        _erase(result)
    return StoredEvaluation(evaluation=evaluation, kind=stored.kind, cost_usd=stored.cost_usd)


def _erase(result: RuleResult) -> None:
    result.message = ERASED
    result.skip_reason = result.skip_reason and ERASED
    result.facts = [fact for fact in result.facts or () if isinstance(fact, CountEvidence)] or None
    spans: list[Span] = []
    remarks: list[Finding | Notice] = [*(result.findings or ()), *(result.warnings or ())]
    for remark in remarks:
        remark.message = ERASED
        spans += [*remark.evidence, *([remark.link.origin, remark.link.use] if remark.link else [])]
    for span in spans:
        span.label, span.pointer = "", _OWN_STRUCTURE.findall(span.pointer)[0]


def _masked(value: Any, maskers: Sequence[Masker], evaluation: Evaluation | None) -> Any:
    return mask_json(value, maskers, secret_spans(evaluation))


def _copy_texts(masked: dict[str, Any], wire: dict[str, Any], keys: Sequence[str]) -> None:
    wire.update({key: masked[key] for key in keys if key in wire})
    for name, item_keys in _TEXTS_OF_ITEMS.items():
        for masked_item, item in zip(masked.get(name, ()), wire.get(name, ()), strict=True):
            _copy_texts(masked_item, item, item_keys)
