"""Put a price on a trace's tokens, offline, when it reports no cost."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ..model.fields import LARGEST
from ..model.trace import ModelCall, Trace
from ..readers.usage import total_usage
from ..settings.settings import Pricing

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

_MILLION = 1_000_000
_DECIMALS = 10
_SNAPSHOT = re.compile(r"[-@]\d{4}-?\d\d-?\d\d$")
_LOCAL_PROVIDERS = ("ollama", "vllm", "lmstudio", "llama.cpp")
_WHY_UNPRICED = {
    "unknown_model": "No price is known for {models}. Add one under pricing.models.",
    "no_model": "Tokens were used by a model that is not named. Send metadata.model.",
    "no_tokens": "Prompt and completion tokens were not recorded.",
    "disabled": "Estimates are turned off (setting pricing.estimate).",
}


class _Tokens(NamedTuple):
    """`prompt` includes `cached` and `cache_write`."""

    prompt: int
    completion: int
    cached: int
    cache_write: int
    cache_write_1h: int


class _Quote(NamedTuple):
    priced_as: str
    input_usd: float
    output_usd: float
    source: str
    as_of: str | None


def priced(trace: Trace, pricing: Pricing) -> Trace:
    """Return the trace with `cost_usd`, `cost_source` and `cost_estimate` worked out.

    A cost that is already there stays. If only some model calls have a price, their sum is
    marked incomplete; if none has, the cost stays unknown.
    """
    if trace.cost_usd is not None:
        return trace if trace.cost_source else trace.model_copy(update={"cost_source": "reported"})
    basis, calls = _calls(trace)
    lines = [_line(call, pricing, trace.timestamp) for call in calls]
    known = [line for line in lines if isinstance(line, dict)]
    gaps = [(call, line) for call, line in zip(calls, lines, strict=True) if isinstance(line, str)]
    estimate: dict[str, Any] | None
    if not known:
        source, estimate = None, {"status": "unpriced", **_explained(gaps)}
    elif gaps:
        source = "incomplete"
        estimate = {"status": source, "basis": basis, "calls": known, **_explained(gaps)}
    elif all(call.cost_usd is not None for call in calls):
        source, estimate = "reported", None
    else:
        source, estimate = "estimated", {"status": "estimated", "basis": basis, "calls": known}
    total = min(sum(line["cost_usd"] for line in known), float(LARGEST))
    cost = round(total, _DECIMALS) if known else None
    update = {"cost_usd": cost, "cost_source": source, "cost_estimate": estimate}
    return trace.model_copy(
        update=update | {"token_usage": trace.token_usage or total_usage(calls)}
    )


def _calls(trace: Trace) -> tuple[str, list[ModelCall]]:
    """Return the finest record of the trace's model calls, and the field that it comes from."""
    basis, calls = "model_calls", trace.model_calls or []
    if not calls and trace.spans:
        from ..readers.spans.tree import Tree

        basis, calls = "spans", Tree(trace.spans).model_calls()
    if trace.token_usage and not any(
        call.token_usage or call.cost_usd is not None for call in calls
    ):
        models = {call.model for call in calls}
        only_model = models.pop() if len(models) == 1 else None
        basis, calls = "token_usage", [ModelCall(model=only_model, token_usage=trace.token_usage)]
    if isinstance(model := (trace.metadata or {}).get("model"), str):
        calls = [call if call.model else call.model_copy(update={"model": model}) for call in calls]
    return basis, calls


def _line(call: ModelCall, pricing: Pricing, when: datetime | None) -> dict[str, Any] | str:
    """Return a call's line of the estimate, or the reason why it has none."""
    usage = call.token_usage
    if call.cost_usd is not None:
        return {"model": call.model, "cost_usd": call.cost_usd, "price_source": "reported"}
    if not pricing.estimate:
        return "disabled"
    if usage is None or (usage.prompt_tokens is None and usage.completion_tokens is None):
        return "no_tokens"
    if not call.model:
        return "no_model"
    cached, written = usage.cached_tokens or 0, usage.cache_write_tokens or 0
    prompt = usage.prompt_tokens or 0
    # More cached tokens than prompt tokens: the sender counts them apart, as Anthropic does.
    prompt += cached + written if cached + written > prompt else 0
    for_an_hour = min(usage.cache_write_1h_tokens or 0, written)
    tokens = _Tokens(prompt, usage.completion_tokens or 0, cached, written, for_an_hour)
    quote = _own_quote(call.model, tokens, pricing) or _bundled_quote(
        call.model, call.provider, tokens, when
    )
    if quote is None:
        return "unknown_model"
    return {
        "model": call.model,
        "priced_as": quote.priced_as,
        "prompt_tokens": tokens.prompt,
        "completion_tokens": tokens.completion,
        "input_usd_per_1m": _rate(quote.input_usd, tokens.prompt),
        "output_usd_per_1m": _rate(quote.output_usd, tokens.completion),
        "cost_usd": round(quote.input_usd + quote.output_usd, _DECIMALS),
        "price_source": quote.source,
        "price_as_of": quote.as_of,
    }


def _rate(dollars: float, tokens: int) -> float | None:
    return round(dollars * _MILLION / tokens, 6) if tokens else None


def _explained(gaps: list[tuple[ModelCall, str]]) -> dict[str, Any]:
    reasons = {reason for _, reason in gaps} or {"no_tokens"}
    reason = next(reason for reason in _WHY_UNPRICED if reason in reasons)
    models = sorted({call.model for call, why in gaps if call.model and why == reason})
    message = _WHY_UNPRICED[reason].format(models=", ".join(models))
    return {"reason": reason, **({"models": models} if models else {}), "message": message}


def _own_quote(model: str, tokens: _Tokens, pricing: Pricing) -> _Quote | None:
    name = model.strip().lower()
    bare = name.rpartition("/")[2]
    matches = (
        p
        for n in (name, bare, _SNAPSHOT.sub("", bare))
        for p in pricing.models
        if p.model.lower() == n
    )
    if (price := next(matches, None)) is None:
        return None
    fresh = tokens.prompt - tokens.cached - tokens.cache_write
    buckets = (
        (fresh, price.input_usd_per_1m),
        (tokens.cached, price.cached_input_usd_per_1m),
        (tokens.cache_write, price.cache_write_usd_per_1m),
    )
    sent = sum(n * (price.input_usd_per_1m if rate is None else rate) for n, rate in buckets)
    received = tokens.completion * price.output_usd_per_1m
    return _Quote(price.model, sent / _MILLION, received / _MILLION, "config", pricing.as_of)


def _bundled_quote(
    model: str, provider: str | None, tokens: _Tokens, when: datetime | None
) -> _Quote | None:
    if (listed := _listed_model(model.strip().lower(), provider)) is None:
        return None
    from genai_prices import Usage, __version__

    usage = Usage(
        input_tokens=tokens.prompt,
        output_tokens=tokens.completion,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.cache_write,
        cache_write_1h_tokens=tokens.cache_write_1h,
    )
    price = listed[1].calc_price(usage, listed[0], genai_request_timestamp=when)
    # A model that is listed without a price for tokens is not thereby free.
    if not price.total_price and (tokens.prompt or tokens.completion):
        return None
    sent, received = float(price.input_price), float(price.output_price)
    return _Quote(price.model.id, sent, received, f"genai-prices {__version__}", None)


@lru_cache(maxsize=1024)
def _listed_model(model: str, provider: str | None) -> tuple[Provider, ModelInfo] | None:
    prefix, _, bare = model.rpartition("/")
    if (provider or prefix).lower().startswith(_LOCAL_PROVIDERS):
        return None
    from genai_prices.data_snapshot import get_snapshot

    # Tracers often name their own framework as the provider, so the model's name is tried alone.
    # Bedrock's ids and OpenAI's embedding models do not say whose they are.
    guesses = [
        (provider, model),
        (prefix or None, bare),
        (None, bare),
        ("aws", bare),
        ("openai", bare),
    ]
    for provider_id, name in guesses:
        with suppress(LookupError):
            return get_snapshot().find_provider_model(name, None, provider_id, None)
    return None
