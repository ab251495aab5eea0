"""Take each citation to its source, and from there to the judge."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ..judge.asking import Judge
from ..judge.budget import Budget
from ..judge.errors import ProviderError
from ..judge.material import Material
from ..judge.question import Question
from ..services.errors import BudgetExceededError
from .extraction import Citation
from .held import HeldSources
from .links import Target
from .passages import Passages
from .report import CheckedCitation, Cited, Obstacle, Opinion
from .sources import SourceFacts, UnresolvedError
from .support import Support, support_question

if TYPE_CHECKING:
    from .fetching import Fetcher

_FETCHES_AT_ONCE, _QUESTIONS_AT_ONCE = 8, 4
_SKIPS = ("unresolvable_kind", "fetch_disabled", "no_claim")
# The rules may count an IP address as private data. As a host, it is for the guard to judge.
_IP_HOST = re.compile(r"^\w+://[\d.]+(?=[:/?#]|\Z)")
_FETCH_IS_OFF = (
    "No trace holds this source, and fetching is off. Pass the trace_id of the run that read it, "
    "or have the operator set IRIS_CITATION_ALLOW_FETCH=1."
)


class Checker:
    """Checks the citations of one answer. Without a fetcher, only the trace supplies sources."""

    def __init__(
        self, material: Material, judge: Judge, budget: Budget, fetcher: Fetcher | None
    ) -> None:
        self._material, self._judge, self._budget, self._fetcher = material, judge, budget, fetcher
        self._held = HeldSources(material.subject)
        self._masked_output = material.masked(material.output)
        self._sources: dict[str, asyncio.Task[tuple[Passages, SourceFacts]]] = {}
        self._fetching = asyncio.Semaphore(_FETCHES_AT_ONCE)
        self._asking = asyncio.Semaphore(_QUESTIONS_AT_ONCE)
        self._refused_key: ProviderError | None = None

    async def check(self, citations: Sequence[Citation]) -> list[CheckedCitation]:
        """Return how each citation fared. A page that is cited twice is fetched once."""
        checks = [asyncio.create_task(self._checked(citation)) for citation in citations]
        try:
            return await asyncio.gather(*checks)
        finally:
            for check in checks:
                check.cancel()

    async def _checked(self, citation: Citation) -> CheckedCitation:
        masked = self._material.masked
        claim = citation.claim._replace(
            text=masked(citation.claim.text), context=masked(citation.claim.context)
        )
        cited = Cited(
            raw=self._masked_output[citation.start : citation.end],
            kind=citation.kind,
            identifier=masked(citation.identifier),
            offset_start=citation.start,
            offset_end=citation.end,
        )
        checked = CheckedCitation(claim=claim.text, citation=cited)
        try:
            passages, checked.source = await self._source_of(citation)
            relevant = await asyncio.to_thread(passages.about, claim.text)
            checked.judge = await self._opinion(support_question(claim, relevant))
            checked.status = "supported" if checked.judge.supported else "unsupported"
        except UnresolvedError as error:
            checked.resolve_status = "skipped" if error.kind in _SKIPS else "error"
            checked.resolve_error = Obstacle(kind=error.kind, message=str(error))
        except BudgetExceededError as error:
            checked.judge_error = Obstacle(kind="cost_cap_reached", message=str(error))
        except ProviderError as error:
            is_malformed = error.kind == "malformed_response"
            kind = "malformed_judge_response" if is_malformed else "llm_judge_error"
            checked.judge_error = Obstacle(kind=kind, message=str(error))
        return checked

    async def _source_of(self, citation: Citation) -> tuple[Passages, SourceFacts]:
        if (target := citation.target) is None:
            raise UnresolvedError("unresolvable_kind", "The output gives no URL or DOI for it.")
        if not citation.claim.text:
            raise UnresolvedError("no_claim", "The output claims nothing that it could support.")
        if target.page not in self._sources:
            self._sources[target.page] = asyncio.create_task(self._resolved(target))
        return await self._sources[target.page]

    async def _resolved(self, target: Target) -> tuple[Passages, SourceFacts]:
        masked = self._material.masked
        source = await asyncio.to_thread(self._held.find, target)
        if source is None:
            if self._fetcher is None:
                raise UnresolvedError("fetch_disabled", _FETCH_IS_OFF)
            # A link is how a hijacked agent sends a secret out, and fetching it would deliver it.
            address = _IP_HOST.sub("", unquote(target.url))
            if masked(address) != address:
                raise UnresolvedError("fetch_disabled", "The address holds a secret.")
            async with self._fetching:
                source = await self._fetcher.fetch(target.url)
        source.facts.url = masked(source.facts.url)
        return Passages(await asyncio.to_thread(masked, source.text)), source.facts

    async def _opinion(self, question: Question) -> Opinion:
        async with self._asking:
            if self._refused_key:
                raise self._refused_key
            try:
                answered = await self._judge.ask(question, Support, self._budget)
            except ProviderError as error:
                if error.kind == "auth":
                    self._refused_key = error
                raise
        return Opinion(
            supported=answered.answer.supported,
            confidence=answered.answer.confidence,
            rationale=self._material.masked(answered.answer.rationale),
            latency_ms=answered.latency_ms,
            **asdict(answered.bill),
        )
