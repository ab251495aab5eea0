"""Token counts, brought to one habit: cached tokens inside the input, reasoning in the output."""

from collections.abc import Iterable
from typing import Any

from ..model.fields import LARGEST
from ..model.trace import ModelCall, TokenUsage
from .loose import count, first, obj


def token_usage(
    prompt: Any,
    completion: Any,
    *,
    cached: Any = None,
    cache_write: Any = None,
    cache_write_1h: Any = None,
    reasoning: Any = None,
    total: Any = None,
    cache_apart: bool = False,
) -> TokenUsage | None:
    """Return the usage, or None if it is unknown. `cache_apart`: `prompt` leaves the cache out."""
    prompt, completion, cached, cache_write = map(count, (prompt, completion, cached, cache_write))
    from_cache = (cached or 0) + (cache_write or 0)
    if from_cache and (cache_apart or from_cache > (prompt or 0)):
        prompt = (prompt or 0) + from_cache
    if not prompt and not completion:
        return TokenUsage(total_tokens=count(total)) if count(total) else None
    return TokenUsage(
        prompt_tokens=prompt,
        completion_tokens=completion,
        cached_tokens=cached,
        cache_write_tokens=cache_write,
        cache_write_1h_tokens=count(cache_write_1h) or None,
        reasoning_tokens=count(reasoning),
    )


def provider_usage(value: Any) -> TokenUsage | None:
    """Read the `usage` of OpenAI or Anthropic, or LangChain's and LangSmith's copy of it."""
    usage = obj(value)
    sent = obj(first(usage, *_details("prompt"), *_details("input")))
    received = obj(first(usage, *_details("completion"), *_details("output")))
    anthropic = [usage.get("cache_read_input_tokens"), usage.get("cache_creation_input_tokens")]
    return token_usage(
        first(usage, "prompt_tokens", "input_tokens"),
        first(usage, "completion_tokens", "output_tokens"),
        cached=first(sent, "cached_tokens", "cache_read") if sent else anthropic[0],
        cache_write=first(sent, "cache_write_tokens", "cache_creation") or anthropic[1],
        cache_write_1h=(obj(usage.get("cache_creation")) or sent).get("ephemeral_1h_input_tokens"),
        reasoning=first(received, "reasoning_tokens", "reasoning"),
        total=usage.get("total_tokens"),
        cache_apart=any(anthropic) and not sent and "prompt_tokens" not in usage,
    )


def total_usage(calls: Iterable[ModelCall]) -> TokenUsage | None:
    """Add up the calls' usage. A count that no call has stays unknown."""
    sums: dict[str, int] = {}
    for call in calls:
        for name, tokens in call.token_usage or ():
            if tokens is not None:
                sums[name] = min(sums.get(name, 0) + tokens, LARGEST)
    return TokenUsage(**sums) if sums else None


def _details(side: str) -> tuple[str, str]:
    return f"{side}_tokens_details", f"{side}_token_details"
