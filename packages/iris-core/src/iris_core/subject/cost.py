"""What a run spent that its cost leaves out."""

from ..model.trace import Trace


def unpriced(trace: Trace) -> str | None:
    """Name the recorded model use that has no price, if there is any."""
    models = (trace.cost_estimate or {}).get("models")
    is_unknown = trace.cost_usd is None and bool(models or trace.token_usage or trace.model_calls)
    if not is_unknown and trace.cost_source != "incomplete":
        return None
    return ", ".join(map(str, models)) if models and isinstance(models, list) else "a model call"
