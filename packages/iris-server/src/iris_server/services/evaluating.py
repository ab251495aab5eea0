"""Judge an output that was sent, or a trace that is stored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from iris_core.errors import IrisError
from iris_core.judging.evaluator import InlineRules
from iris_core.judging.fingerprints import add_fingerprints
from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import StoredTrace, Trace
from iris_core.model.vocabulary import ALL_CATEGORIES
from iris_core.subject.subject import Subject

from ..store.packing import pack_trace
from ..store.records import Judged, StoredEvaluation
from .errors import UnknownTraceError
from .evaluations import store_beside
from .history import Histories
from .iris import Iris
from .redaction import REDACTED, masked_evidence, was_redacted

if TYPE_CHECKING:
    from ..store.transaction import Transaction

_NOT_JUDGED = ("agent_name", "evaluate", "eval_type")
_CONTEXT = {"input", "messages", "tool_calls"}
_STORED_VERDICT = f"{REDACTED} This is the verdict that it got before."


def evaluate_output(
    iris: Iris,
    trace: Trace,
    *,
    trace_id: str | None = None,
    eval_type: str | None = None,
    custom_rules: InlineRules = (),
) -> Evaluation:
    """Judge what was sent, and store the evaluation.

    With `trace_id`, the stored trace supplies the rest. If all the usual rules then judged exactly
    that trace, the result becomes its verdict; otherwise it is stored beside it. A trace whose
    secrets are masked keeps the verdict that it has.
    """
    eval_type = eval_type or trace.eval_type or ALL_CATEGORIES
    history: Sequence[Trace] = ()
    if trace_id is not None:
        with iris.store.reading() as db:
            if (known := db.traces.get(trace_id)) is None:
                raise UnknownTraceError
        history = Histories(iris.store.reading).before(known.trace)
        sent = {name: v for name, v in trace if v is not None and name not in _NOT_JUDGED}
        is_same = all(getattr(known.trace, name) == value for name, value in sent.items())
        is_usual = is_same and eval_type == ALL_CATEGORIES and not custom_rules
        if is_usual and not was_redacted(known):
            return _judge_again(iris, known, history)
        if is_usual and known.evaluation and known.evaluation.eval_type == ALL_CATEGORIES:
            return known.evaluation.model_copy(update={"note": _STORED_VERDICT})
        trace = known.trace.model_copy(update=sent)
        replaced = {name for name, value in sent.items() if getattr(known.trace, name) != value}
        if trace.hides_own_words or masked_evidence(known) - replaced:
            raise IrisError(f"trace_id: {REDACTED} Send the original text in place of trace_id.")
    elif trace.output is None:
        raise IrisError("output: is required, unless trace_id names a stored trace.")
    evaluation = iris.evaluator.evaluate(
        trace, history=history, eval_type=eval_type, custom_rules=custom_rules
    )
    evaluation.reference_trace_id, evaluation.run_id = trace_id, None
    context = trace.model_dump(mode="json", include=_CONTEXT, exclude_none=True) or None
    store_beside(
        iris,
        StoredEvaluation(
            evaluation=evaluation,
            context=context,
            output_text=trace.output,
            expected_text=trace.expected,
        ),
    )
    return evaluation


def verdict_on(
    iris: Iris,
    trace: StoredTrace,
    history: Sequence[Trace],
    eval_type: str = ALL_CATEGORIES,
    *,
    ask_judge: bool = True,
) -> Evaluation:
    """Judge a stored trace, or one about to be stored. Nothing is written."""
    evaluation = iris.evaluator.evaluate(
        trace, history=history, eval_type=eval_type, ask_judge=ask_judge
    )
    evaluation.trace_id, evaluation.trace_revision = trace.trace_id, trace.revision
    if evaluation.verdict.state == "fail":
        add_fingerprints(evaluation.rule_results, Subject(trace, history), iris.evaluator.maskers)
    return evaluation


def is_up_to_date(
    iris: Iris, evaluation: Evaluation | None, eval_type: str = ALL_CATEGORIES
) -> bool:
    """Whether judging the same trace now could only give the same evaluation."""
    if evaluation is None or evaluation.eval_type != eval_type:
        return False
    ruleset, made_by = iris.evaluator.ruleset, evaluation.provenance
    # A broken pack or rules file is in no hash, and neither is its repair.
    if ruleset.problems or "critical_unknown" in _bases(evaluation):
        return False
    hashes = (made_by.ruleset_hash, made_by.config_hash, made_by.packs_hash)
    return hashes == (ruleset.ruleset_hash, ruleset.config_hash, ruleset.packs_hash)


def _bases(evaluation: Evaluation) -> list[str]:
    return [layer.basis for layer in (evaluation.verdict, *(evaluation.verdict.also or ()))]


def _judge_again(iris: Iris, known: Judged, history: Sequence[Trace]) -> Evaluation:
    evaluation = verdict_on(iris, known.trace, history)
    evaluation.provenance.supersedes = known.evaluation.id if known.evaluation else None
    packed = pack_trace(known.trace, known.digest, evaluation)

    def replace(db: Transaction) -> bool:
        if is_current := db.traces.is_current(packed):
            db.traces.put([packed])
        return is_current

    if iris.store.write(replace):
        if iris.exporter:
            iris.exporter.send(known.trace, evaluation, is_new=False)
        return evaluation
    unchanged = Trace(agent_name=known.trace.agent_name)
    return evaluate_output(iris, unchanged, trace_id=known.trace.trace_id)
