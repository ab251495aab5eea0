"""Anthropic's Messages API."""

import anthropic
from anthropic.types import Message, OutputConfigParam

from .providers import Provider
from .question import Completion, Question, Sampling, Usage, thinks
from .sdk import connection_error, http_options, reported_usage, status_error


def takes_temperature(model: str) -> bool:
    """Whether the model's temperature can be set. The SDK has no such parameter."""
    return False


async def complete(
    provider: Provider, question: Question, sampling: Sampling, *, structured: bool
) -> Completion:
    """Send one request, with no retry."""
    output: OutputConfigParam = {}
    if structured:
        output["format"] = {"type": "json_schema", "schema": question.schema}
    if thinks(sampling.model):  # At the default effort, thinking can use all of max_tokens.
        output["effort"] = "low"
    try:
        async with anthropic.AsyncAnthropic(
            api_key=provider.key,
            base_url=provider.base_url,
            max_retries=0,
            timeout=None,
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(**http_options(provider)),
        ) as client:
            reply = await client.messages.create(
                model=sampling.model,
                max_tokens=sampling.max_output_tokens,
                system=question.system,
                messages=[{"role": "user", "content": question.user}],
                output_config=output or anthropic.omit,
            )
    except anthropic.APIStatusError as error:
        raise status_error(
            provider, error.status_code, error.response.headers, error.body
        ) from None
    except anthropic.APIConnectionError as error:
        raise connection_error(provider, error) from None
    return _completion(reply)


def _completion(reply: Message) -> Completion:
    usage = _usage(reply)
    if reply.stop_reason == "refusal":
        return Completion("", "refused", usage)
    if reply.stop_reason in ("max_tokens", "model_context_window_exceeded", "pause_turn"):
        return Completion("", "cut_off", usage)
    text = "".join(block.text for block in reply.content if block.type == "text")
    return Completion(text, "finished", usage)


def _usage(reply: Message) -> Usage | None:
    if not (usage := reply.usage):
        return None
    cached, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    sent = (usage.input_tokens or 0) + cached + written
    return reported_usage(sent, usage.output_tokens, cached, written)
