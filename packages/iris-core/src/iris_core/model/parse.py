"""From JSON to a `Trace`, the same way at every door."""

import json
from typing import Any

from pydantic import ValidationError

from ..errors import InvalidTraceError, LimitError
from .fields import too_deep
from .limits import DEFAULT_LIMITS, Limits
from .trace import ExportedTrace, Trace
from .validation import field_errors

# What reading or exporting a stored trace adds to it.
_STORED_ONLY = frozenset("trace_id created_at revision verdict evaluation_id score match".split())


def too_large(limits: Limits) -> LimitError:
    """Return the refusal of a trace or request past the size limit."""
    return LimitError(f"larger than {limits.trace_bytes:,} bytes (setting limits.traceBytes)")


def load_json(text: str | bytes, limits: Limits = DEFAULT_LIMITS) -> Any:
    """Decode one JSON value, or raise `InvalidTraceError`."""
    if len(text) > limits.trace_bytes:
        raise too_large(limits)
    try:
        return json.loads(text)
    except RecursionError:
        raise too_deep(limits) from None
    except ValueError as error:
        raise InvalidTraceError(f"not valid JSON: {error}") from None


def parse_trace(record: Any, limits: Limits = DEFAULT_LIMITS) -> Trace:
    """Validate a decoded record, or raise `InvalidTraceError` naming the field."""
    if not isinstance(record, dict):
        raise InvalidTraceError('a trace is a JSON object, such as {"agent_name": "support"}')
    model: type[Trace] = Trace
    if "trace_id" in record and "created_at" in record:
        model, record = ExportedTrace, _as_sent(record)
    elif "trace_id" in record:
        message = "trace_id: Iris assigns it. Send your own id as external_id."
        raise InvalidTraceError(message, "trace_id")
    try:
        return model.model_validate(record, context=limits)
    except ValidationError as error:
        faults = field_errors(error, Trace)
        message = "; ".join(map(str, faults))
        if any(fault.field in record and "unknown key" in fault.message for fault in faults):
            message += " Keys of your own go under metadata."
        raise InvalidTraceError(message, faults[0].field) from None


def _as_sent(exported: dict[str, Any]) -> dict[str, Any]:
    record = {key: value for key, value in exported.items() if key not in _STORED_ONLY}
    if "****" in str(record.get("external_id")):  # Masked ids of different traces look alike.
        record |= {"external_id": None, "masked": True}
    if not record.get("masked"):
        record.pop("evaluation", None)
    # Its old id makes a second ingest of the same export store nothing twice.
    record["external_id"] = record.get("external_id") or exported["trace_id"]
    return record | {"exported_id": exported["trace_id"]}
