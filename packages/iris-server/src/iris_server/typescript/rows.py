"""Rows of the TypeScript Iris's database as traces and evaluations."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from iris_core.errors import InvalidTraceError
from iris_core.judging.masking import Masker, mask_text
from iris_core.model.evaluation import Evaluation, RuleResult
from iris_core.model.fields import Instant
from iris_core.model.parse import parse_trace
from iris_core.model.trace import StoredTrace, Trace, TraceSpan
from iris_core.model.vocabulary import Kind

from ..store.packing import Row
from ..store.records import ANY_SIZE, StoredEvaluation

_JSON_COLUMNS = frozenset(
    "tool_calls token_usage metadata tools cost_estimate capture attributes events "
    "rule_results critical_failures provenance".split()
)
_KEPT_OF_RESULTS = "score critical question classes ruleVersion category ruleId".split()
_UNKNOWN = "unknown"
_INSTANT = TypeAdapter(Instant)


def trace_from(row: Row, spans: Sequence[Row]) -> StoredTrace:
    """Convert a trace. A field that is not valid here moves to `metadata.not_imported`."""
    fields = _decoded(row, Trace)
    if spans:
        fields["spans"] = [_decoded(span, TraceSpan) for span in spans]
    trace = _salvaged(fields)
    created_at = _moment(row.get("created_at")) or trace.timestamp or datetime.now(UTC)
    own = {
        "trace_id": str(row["trace_id"]),
        "created_at": created_at,
        "timestamp": trace.timestamp or created_at,
        "source": trace.source or "import",
        "case_key": trace.resolved_case_key(),
    }
    return StoredTrace.model_construct(**{**vars(trace), **own})


def evaluation_from(
    row: Row, trace: StoredTrace | None, maskers: Sequence[Masker]
) -> StoredEvaluation:
    """Convert an evaluation, keeping its outcome. Raises `InvalidTraceError` if it is garbled."""
    old = _decoded(row)
    try:
        results = [_result(result, maskers) for result in old.get("rule_results", ())]
        evaluation = Evaluation.model_validate(_evaluation(old, results, trace))
        return StoredEvaluation(
            evaluation=evaluation,
            output_text=old.get("output_text"),
            expected_text=old.get("expected_text"),
            cost_usd=old.get("eval_cost_usd"),
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InvalidTraceError("its columns do not hold an evaluation") from None


def _decoded(row: Row, model: type[Trace | TraceSpan] | None = None) -> Row:
    fields = {}
    for column, value in row.items():
        if value is not None and (model is None or column in model.model_fields):
            try:
                fields[column] = json.loads(value) if column in _JSON_COLUMNS else value
            except (TypeError, ValueError, RecursionError):
                fields[column] = value
    return {column: value for column, value in fields.items() if value is not None}


def _salvaged(fields: Row) -> Trace:
    set_aside: Row = {}
    while True:
        try:
            return parse_trace(fields, ANY_SIZE)
        except InvalidTraceError as error:
            name = re.split(r"[.\[]", error.field or "")[0]
            if name not in fields or name in set_aside or name == "agent_name":
                raise
        set_aside[name] = fields.pop(name)
        if not isinstance(metadata := fields.get("metadata", {}), dict):
            set_aside["metadata"], metadata = metadata, {}
        fields["metadata"] = {**metadata, "not_imported": set_aside}


def _moment(written: Any) -> datetime | None:
    try:
        return _INSTANT.validate_python(written)
    except ValidationError:
        return None


def _result(old: Row, maskers: Sequence[Masker]) -> RuleResult:
    skipped, passed = bool(old.get("skipped")), bool(old["passed"])
    return RuleResult.model_validate(
        {"score": 0, **{key: old[key] for key in _KEPT_OF_RESULTS if old.get(key) is not None}}
        | {
            "ruleName": old.get("ruleName") or old["rule"],
            "passed": passed,
            "message": mask_text(old.get("message", ""), maskers),
            "kind": old["kind"] if old.get("kind") in list(Kind) else Kind.INFERENCE,
            "role": old["role"] if old.get("role") in ("gate", "veto", "advisory") else "risk",
            "severity": "critical" if old.get("critical") else "medium",
            "skipped": skipped,
            "skipReason": mask_text(old.get("skipReason") or "", maskers) or None,
        }
    )


def _evaluation(old: Row, results: list[RuleResult], trace: StoredTrace | None) -> Row:
    verdict, ran = _verdict(old, results), sum(not result.skipped for result in results)
    return {
        "id": old["id"],
        "eval_type": old["eval_type"],
        "verdict": verdict,
        "score": old.get("score", 0),
        "rule_results": results,
        "rules_evaluated": ran,
        "rules_skipped": len(results) - ran,
        "insufficient_data": not ran,
        "critical_failures": old.get("critical_failures") or None,
        "coverage": {"inputs": {}, "questions": []},
        "provenance": {
            "iris_version": old.get("engine_version", _UNKNOWN),
            "ruleset_hash": old.get("ruleset_hash", _UNKNOWN),
            "config_hash": old.get("config_hash", _UNKNOWN),
            "thresholds": {"default": old.get("threshold")},
            "judged_at": _moment(old.get("created_at")) or datetime.now(UTC),
            "composer": {},
        },
        "note": "Imported from the TypeScript Iris, whose rules made it.",
        "trace_id": trace and trace.trace_id,
        "trace_revision": trace and trace.revision,
        "reference_trace_id": old.get("reference_trace_id"),
        "run_id": old.get("run_id") or (trace and trace.run_id),
        "erased_at": _moment(old.get("erased_at")),
    }


def _verdict(old: Row, results: list[RuleResult]) -> Row:
    """That program stores whether a trace passed, but not the basis, which is inferred."""
    state = "pass" if old["passed"] else "unknown" if old.get("insufficient_data") else "fail"
    state = old.get("verdict_state", state)
    fired = [result for result in results if result.fired]
    gates = [result.rule_name for result in fired if result.role == "gate"]
    vetoes = old.get("critical_failures") or [r.rule_name for r in fired if r.role == "veto"]
    basis, by = "risk_over_loss", [result.rule_name for result in fired]
    if state == "pass":
        basis, by = "clean", []
    elif state == "unknown":
        basis, by = "no_rules" if old.get("insufficient_data") else "critical_unknown", []
    elif gates or vetoes:
        basis, by = ("policy_gate", gates) if gates else ("detector_veto", vetoes)
    reason = f"The TypeScript Iris's verdict was {state}{': ' if by else ''}{', '.join(by)}."
    return {"state": state, "basis": basis, "by": by, "reason": reason}
