"""What a judge's tokens cost."""

from iris_core.judging.pricing import priced
from iris_core.model.trace import ModelCall, TokenUsage, Trace
from iris_core.settings.settings import Pricing

from .errors import UnknownModelError
from .question import Usage


def price_of(model: str, usage: Usage, pricing: Pricing) -> float:
    """Return the dollars, or raise `UnknownModelError`."""
    tokens = TokenUsage(
        prompt_tokens=usage.input,
        completion_tokens=usage.output,
        cached_tokens=usage.cached,
        cache_write_tokens=usage.cache_write,
    )
    call = Trace(agent_name="judge", model_calls=[ModelCall(model=model, token_usage=tokens)])
    # Turning off estimates for traces must not leave the judge without prices.
    cost = priced(call, pricing.model_copy(update={"estimate": True})).cost_usd
    if cost is None:
        raise UnknownModelError(
            "No price is known for this model, so its cost cannot be capped. Check its name, or "
            'add {"model": "NAME", "inputUsdPer1M": 0, "outputUsdPer1M": 0} with its prices to '
            "pricing.models in config.json in the Iris home. The judge reads no price from a "
            "project file."
        )
    return cost


def highest_price_of(model: str, most: Usage, pricing: Pricing) -> float:
    """Return the most that this many tokens can cost. Writing to a cache can cost extra."""
    ways = (most, most._replace(cache_write=most.input), most._replace(cached=most.input))
    return max(price_of(model, usage, pricing) for usage in ways)
