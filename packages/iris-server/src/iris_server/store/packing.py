"""Turn traces and evaluations into rows, before the write lock is taken."""

import hashlib
import json
from typing import Any, Literal, NamedTuple

from iris_core.model.evaluation import Evaluation, RuleResult
from iris_core.model.trace import StoredTrace, Trace
from iris_core.model.vocabulary import Severity
from iris_core.rules.ruleset import digest as short_hash
from iris_core.subject.steps import span_failed, steps_of

from .bodies import evaluation_body, trace_body
from .bodies import unpack_evaluation as unpack_evaluation  # Migration 0004 imports it from here.
from .records import StoredEvaluation
from .usage import usage_of
from .words import indexed_words

Row = dict[str, Any]
Standing = Literal["newest", "superseded"]

_LONGEST_MESSAGE = 500
_COPIED = (
    "trace_id revision agent_name framework run_id case_key session_id timestamp "
    "latency_ms cost_usd cost_source"
).split()


class PackedEvaluation(NamedTuple):
    """An evaluation's narrow row and its body."""

    row: Row
    body: bytes
    words: str = ""


class PackedTrace(NamedTuple):
    """Everything that is written for one trace."""

    row: Row
    body: bytes
    usage: list[Row]
    words: str
    findings: list[Row]
    evaluation: PackedEvaluation | None


def identity_of(source: str | None, external_id: str) -> str:
    """Return a key for `(source, external_id)` that is short enough for any index."""
    return hashlib.sha256(json.dumps([source, external_id]).encode()).hexdigest()[:32]


def pack_trace(trace: StoredTrace, digest: str, evaluation: Evaluation | None) -> PackedTrace:
    """Pack a trace with the evaluation that becomes its current one."""
    steps = steps_of(trace)
    row = {name: getattr(trace, name) for name in _COPIED} | {
        # With its own id in place of an outside one, an exported trace is recognised too.
        "identity": identity_of(trace.source, trace.external_id or trace.trace_id),
        "digest": digest,
        "tokens": trace.token_usage and trace.token_usage.total_tokens,
        "steps": len(steps),
        "errored": any(s.failed for s in steps) or any(map(span_failed, trace.spans or ())),
        "evaluation_id": evaluation and evaluation.id,
        "verdict": evaluation and evaluation.verdict.state,
        "score": evaluation and evaluation.score,
    }
    return PackedTrace(
        row=row,
        body=trace_body(trace),
        usage=usage_of(trace, steps),
        words=indexed_words(trace.to_wire()),
        findings=_findings(evaluation) if evaluation else [],
        evaluation=pack_evaluation(StoredEvaluation(evaluation=evaluation), trace)
        if evaluation
        else None,
    )


def pack_evaluation(
    stored: StoredEvaluation, trace: Trace | None = None, standing: Standing = "newest"
) -> PackedEvaluation:
    """Pack an evaluation. It counts in its run only if it is a verdict on the whole `trace`."""
    evaluation, provenance = stored.evaluation, stored.evaluation.provenance
    row = {
        "evaluation_id": evaluation.id,
        "trace_id": evaluation.trace_id or evaluation.reference_trace_id,
        "kind": stored.kind,
        "eval_type": evaluation.eval_type,
        "verdict": evaluation.verdict.state,
        "passed": evaluation.passed,
        "score": evaluation.score,
        "cost_usd": stored.cost_usd,
        "created_at": stored.created_at,
        "failed_rules": list(dict.fromkeys(result.rule_name for result in evaluation.failures)),
        "standing": "erased" if evaluation.erased_at else trace and standing,
        "run_id": trace and evaluation.run_id,
        "case_key": trace and trace.case_key,
        "agent_name": trace and trace.agent_name,
        "engine_version": provenance.iris_version,
        "ruleset_hash": provenance.ruleset_hash,
        "config_hash": provenance.config_hash,
    }
    is_lone = trace is None and not evaluation.erased_at
    return PackedEvaluation(row, evaluation_body(stored), words_of(stored) if is_lone else "")


def words_of(stored: StoredEvaluation) -> str:
    """Return what an evaluation that is no trace's verdict is found by."""
    why = [stored.evaluation.verdict.reason, (stored.detail or {}).get("rationale")]
    texts = {"output": stored.output_text, "expected": stored.expected_text, "metadata": why}
    return indexed_words((stored.context or {}) | texts)


def _findings(evaluation: Evaluation) -> list[Row]:
    verdict, found = evaluation.verdict, []
    for result in evaluation.failures:
        if not result.is_routine:
            decides = verdict.state == "fail" and result.role != "advisory"
            status = "open" if decides else "accepted" if result.accepted else "advisory"
            prints = _fingerprints(result) if decides else None
            found.append((result.rule_name, result.severity, result.message, status, prints))
    if not verdict.passed and not any(status == "open" for *_, status, _ in found):
        status = "no_content" if verdict.lacks_content else "open"
        prints = short_hash([verdict.basis, verdict.by])
        found.insert(0, (verdict.basis, Severity.LOW, verdict.reason, status, prints))
    return [
        {
            "position": position,
            "rule": rule,
            "severity": severity.rank,
            "status": status,
            "message": message[:_LONGEST_MESSAGE],
            "fingerprints": prints,
        }
        for position, (rule, severity, message, status, prints) in enumerate(found)
    ]


def _fingerprints(result: RuleResult) -> str:
    # An evaluation that was imported has none of its own.
    stand_in = short_hash([result.rule_name, result.message])
    return (
        " ".join(finding.fingerprint or stand_in for finding in result.findings or ()) or stand_in
    )
