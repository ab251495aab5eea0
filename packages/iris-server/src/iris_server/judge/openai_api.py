"""OpenAI's Chat Completions, which local servers speak too."""

import re
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from .providers import Provider, family_of
from .question import Completion, Question, Sampling, Usage, thinks
from .sdk import connection_error, http_options, reported_usage, status_error

_HAS_FIXED_EFFORT = re.compile(r"o1-(?:mini|preview)|-chat|-pro", re.IGNORECASE)


def takes_temperature(model: str) -> bool:
    """Whether the model's temperature can be set. Reasoning models refuse the parameter."""
    return not thinks(model)


async def complete(
    provider: Provider, question: Question, sampling: Sampling, *, structured: bool
) -> Completion:
    """Send one request, with no retry."""
    options = _options(sampling)
    if structured:
        schema = {"name": "judgment", "strict": True, "schema": question.schema}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    try:
        async with openai.AsyncOpenAI(
            api_key=provider.key,
            base_url=provider.base_url,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(**http_options(provider)),
        ) as client:
            reply = await client.chat.completions.create(
                model=sampling.model,
                messages=[
                    {"role": "system", "content": question.system},
                    {"role": "user", "content": question.user},
                ],
                **options,
            )
    except openai.APIStatusError as error:
        raise status_error(
            provider, error.status_code, error.response.headers, error.body
        ) from None
    except openai.APIConnectionError as error:
        raise connection_error(provider, error) from None
    return _completion(reply)


def _options(sampling: Sampling) -> dict[str, Any]:
    # OpenAI's reasoning models refuse the older name, and some local servers ignore the newer.
    limit = "max_completion_tokens" if family_of(sampling.model) == "openai" else "max_tokens"
    options: dict[str, Any] = {limit: sampling.max_output_tokens}
    if takes_temperature(sampling.model):
        options["temperature"] = sampling.temperature
    elif not _HAS_FIXED_EFFORT.search(sampling.model):
        # Reasoning counts against the limit, and at the default effort can use all of it.
        options["reasoning_effort"] = "low"
    return options


def _completion(reply: ChatCompletion) -> Completion:
    choice, usage = reply.choices[0], _usage(reply)
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return Completion("", "refused", usage)
    if choice.finish_reason == "length":
        return Completion("", "cut_off", usage)
    text = choice.message.content
    return Completion(text if isinstance(text, str) else "", "finished", usage)


def _usage(reply: ChatCompletion) -> Usage | None:
    if (usage := reply.usage) is None:
        return None
    details = usage.prompt_tokens_details
    cached, written = (getattr(details, f"{n}_tokens", 0) or 0 for n in ("cached", "cache_write"))
    counted = reported_usage(usage.prompt_tokens, usage.completion_tokens, cached, written)
    # Some servers count reasoning in the total alone.
    return counted and counted._replace(
        output=max(counted.output, (usage.total_tokens or 0) - counted.input)
    )
