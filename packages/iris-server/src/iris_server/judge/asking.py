"""Put a question to a model: price it first, retry within that price, and record the cost."""

import asyncio
import time
from dataclasses import dataclass
from importlib import import_module
from typing import Generic, Self, cast

from iris_core.settings.settings import Pricing

from ..services.iris import Iris
from .budget import Bill, Budget
from .errors import JudgeNotEnabledError, ProviderError, SchemaRefusedError
from .prices import highest_price_of, price_of
from .providers import Provider, provider_for
from .question import Completion, Question, Sampling, Usage
from .replies import A, UnreadableReplyError, read_answer
from .sdk import Api
from .settings import ProviderName

_BILLED_ATTEMPTS = 2
_DEFAULT_WAIT_MS, _LONGEST_WAIT_MS = 1_000, 20_000
_NO_ANSWER = {
    "refused": "The model refused to judge this text.",
    "cut_off": "The model's reply was cut off. Raise max_output_tokens, which reasoning uses too.",
}


@dataclass(frozen=True)
class Answered(Generic[A]):
    """An answer, with what all its attempts took."""

    answer: A
    bill: Bill
    latency_ms: int


@dataclass
class Judge:
    """One model, for the length of one call to Iris."""

    provider: Provider
    api: Api
    sampling: Sampling
    pricing: Pricing
    _structured: bool = True

    @classmethod
    def load(cls, iris: Iris, sampling: Sampling, wanted: ProviderName | None) -> Self:
        """Check that the model is on and has a price. It blocks while the SDK is imported."""
        provider = provider_for(iris.server.judge, sampling.model, wanted)
        price_of(sampling.model, Usage(1_000, 1_000), iris.server.pricing)
        try:
            api = import_module(f"{__package__}.{provider.name}_api")
        except ModuleNotFoundError:
            raise JudgeNotEnabledError(
                f"The {provider.name} SDK is missing. Install iris-server[{provider.name}]."
            ) from None
        return cls(provider, cast(Api, api), sampling, iris.server.pricing)

    async def ask(self, question: Question, shape: type[A], budget: Budget) -> Answered[A]:
        """Return the answer, or raise `BudgetExceededError` or `ProviderError`."""
        most = Usage(question.most_tokens, self.sampling.max_output_tokens)
        worst = highest_price_of(self.sampling.model, most, self.pricing)
        async with budget.holding(worst * _BILLED_ATTEMPTS) as bill:
            started = time.monotonic()
            for _ in range(_BILLED_ATTEMPTS):
                completion = await self._billed(question, bill, worst)
                if completion.ending != "finished":
                    raise ProviderError("malformed_response", _NO_ANSWER[completion.ending])
                try:
                    answer = read_answer(self.provider.without_key(completion.text), shape)
                    return Answered(answer, bill, round((time.monotonic() - started) * 1000))
                except UnreadableReplyError as error:
                    fault = error
                # The server ignored the token limit, so a second attempt could pass the cap.
                if bill.cost_usd > worst:
                    break
        raise ProviderError("malformed_response", f"The model's reply is no verdict: {fault}.")

    async def _billed(self, question: Question, bill: Bill, worst: float) -> Completion:
        # Until the server says otherwise, as it cannot after a time-out, assume the worst.
        before = bill.cost_usd
        bill.cost_usd += worst
        try:
            completion = await self._accepted(question)
        except ProviderError as error:
            if not error.may_be_billed:
                bill.cost_usd = before
            raise
        if usage := completion.usage:
            bill.cost_usd = round(before + price_of(self.sampling.model, usage, self.pricing), 10)
            bill.input_tokens += usage.input
            bill.output_tokens += usage.output
        return completion

    async def _accepted(self, question: Question) -> Completion:
        """Send again, once each, after the two refusals that cost nothing and can be mended."""
        has_waited = False
        while True:
            structured = self._structured
            try:
                return await self._sent(question, structured)
            except SchemaRefusedError:
                if not structured:
                    raise
                self._structured = False
            except ProviderError as error:
                wait = _DEFAULT_WAIT_MS if error.retry_after_ms is None else error.retry_after_ms
                is_short = wait <= min(_LONGEST_WAIT_MS, self.sampling.timeout_ms)
                if error.kind != "rate_limit" or has_waited or not is_short:
                    raise
                has_waited = True
                await asyncio.sleep(wait / 1000)

    async def _sent(self, question: Question, structured: bool) -> Completion:
        sampling = self.sampling
        try:
            # The SDKs time each read, which a trickle of bytes would outlast.
            async with asyncio.timeout(sampling.timeout_ms / 1000):
                return await self.api.complete(
                    self.provider, question, sampling, structured=structured
                )
        except TimeoutError:
            message = f"The model did not answer within {sampling.timeout_ms:,} ms."
            raise ProviderError("timeout", message, may_be_billed=True) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            # The SDKs pass on whatever a server sent with status 200, unchecked.
            message = f"The endpoint's reply is not in the format of {self.provider.name}'s API."
            raise ProviderError("malformed_response", message, may_be_billed=True) from None
