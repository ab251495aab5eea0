"""Turn a stored trace into a case for the next release."""

from typing import Any

from iris_core.judging.masking import MASK, mask_json, secret_texts
from iris_core.subject.subject import Subject
from iris_core.suites.saving import case_from

from .history import Histories
from .iris import Iris
from .traces import get_trace


def case_of(iris: Iris, trace_id: str, key: str | None = None) -> dict[str, Any]:
    """Return a suite's entry, without what the maskers or any rule found secret."""
    trace = get_trace(iris, trace_id).trace
    history = Histories(iris.store.reading).before(trace)
    results = iris.evaluator.evaluate(trace, history=history, ask_judge=False).rule_results
    secrets = secret_texts(results, Subject(trace, history))

    def without_secrets(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: without_secrets(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(without_secrets, value))
        for secret in (secret for secret in secrets if secret in str(value)):
            value = str(value).replace(secret, MASK * len(secret))
        return value

    def masked(case: Any) -> Any:
        # The trace goes along, so that a secret that is known there is masked here too.
        both = mask_json({**trace.to_wire(), "case": case}, iris.evaluator.maskers)
        return without_secrets(both["case"])

    is_named = trace.case_key != trace.model_copy(update={"case_key": None}).resolved_case_key()
    own = trace.case_key[:180] if is_named and trace.case_key else f"trace-{trace_id[:8]}"
    return case_from(trace, history, key or own, masked)
