"""Check an answer's citations against their sources, and store the result."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from iris_core.model.evidence import CitationEvidence, Evidence
from iris_core.model.trace import Trace

from ..citations.checking import Checker
from ..citations.extraction import find_citations
from ..citations.guard import is_allowed
from ..citations.report import MOST_CITATIONS, CheckedCitation, CitationReport
from ..judge.asking import Judge
from ..judge.budget import Budget
from ..judge.errors import JudgeFailedError
from ..judge.material import gather
from ..judge.outcome import Caveat, as_evaluation, judge_result, lowest_cap, narrowed
from ..judge.question import Sampling
from ..judge.settings import Dollars, Domain
from .evaluations import store_judgment
from .iris import Iris
from .judging import ModelRequest

if TYPE_CHECKING:
    from ..citations.fetching import Fetcher, Network

_MOST_EVIDENCE = 25
_MIB = 1024 * 1024


class CitationRequest(ModelRequest):
    """An answer with citations. Its limits can only narrow the operator's."""

    allow_fetch: bool | None = Field(
        None, description="false forbids fetching; true cannot allow it."
    )
    domain_allowlist: list[Domain] = Field(default_factory=list, max_length=200)
    max_cost_usd_total: Dollars | None = None
    max_citations: int = Field(20, ge=1, le=MOST_CITATIONS)
    per_source_timeout_ms: int = Field(10_000, ge=1, le=60_000)
    per_source_max_bytes: int = Field(5 * _MIB, ge=1, le=20 * _MIB)


async def verify_citations(
    iris: Iris, request: CitationRequest, trace: Trace | None = None, network: Network | None = None
) -> CitationReport:
    """Check each citation. `trace` supplies the output and sources, as a stored one would."""
    check = await asyncio.to_thread(_Check, iris, request, trace, network)
    checked = await check.checker.check(check.citations)
    obstacles = [citation.judge_error for citation in checked if citation.judge_error]
    if obstacles and not any(citation.judge for citation in checked):
        raise JudgeFailedError(f"No citation could be judged. {obstacles[0].message}")
    return await asyncio.to_thread(check.stored, checked)


class _Check:
    """The blocking work before and after the requests."""

    def __init__(
        self, iris: Iris, request: CitationRequest, trace: Trace | None, network: Network | None
    ) -> None:
        self._iris, self._request = iris, request
        sampling = Sampling(request.model, request.output_room, 0, request.timeout_ms)
        self._judge = Judge.load(iris, sampling, request.provider)
        self._material = gather(iris, trace, request.trace_id, output=request.output)
        self.citations, self._found = find_citations(self._material.output, request.max_citations)
        cap, self._cap_caveats = lowest_cap(
            "max_cost_usd_total", request.max_cost_usd_total, iris.server.citations.max_cost_usd
        )
        self._budget = Budget(iris, cap, "IRIS_CITATION_MAX_COST_USD_TOTAL")
        self.checker = Checker(self._material, self._judge, self._budget, self._fetcher(network))

    def stored(self, checked: list[CheckedCitation]) -> CitationReport:
        request, counts = self._request, Counter(citation.status for citation in checked)
        supported, judged = counts["supported"], counts["supported"] + counts["unsupported"]
        passed = supported == judged if judged else None
        score = round(supported / judged, 4) if judged else None
        summary = (
            f"Citations: {supported} supported, {judged - supported} unsupported, "
            f"{self._found - judged:,} not checked."
        )
        evaluation = as_evaluation(
            judge_result(
                "verify_citations", passed, score, summary, "grounded", _evidence(checked)
            ),
            summary,
            self._material,
            request.trace_id,
            model=request.model,
            threshold=1.0,
        )
        report = CitationReport(
            id=evaluation.id,
            summary=summary,
            passed=passed,
            overall_score=score,
            model=request.model,
            provider=self._judge.provider.name,
            total_citations_found=self._found,
            total_resolved=sum(citation.resolve_status == "ok" for citation in checked),
            total_judged=judged,
            total_supported=supported,
            total_unsupported=judged - supported,
            total_cost_usd=self._budget.spent_usd,
            citations=checked,
            warnings=[*self._cap_caveats, *self._caveats()] or None,
        )
        store_judgment(
            self._iris,
            evaluation,
            kind="citations",
            detail=report.to_wire(),
            output_text=self._material.stored_output(self._iris),
            cost_usd=report.total_cost_usd,
        )
        return report

    def _fetcher(self, network: Network | None) -> Fetcher | None:
        request, allowed = self._request, self._iris.server.citations
        if not allowed.allow_fetch or request.allow_fetch is False:
            return None
        from ..citations.fetching import Fetcher, Network

        return Fetcher(
            network or Network(),
            (allowed.domains, request.domain_allowlist),
            request.per_source_timeout_ms,
            request.per_source_max_bytes,
        )

    def _caveats(self) -> Iterator[Caveat]:
        request, allowed = self._request, self._iris.server.citations
        if request.allow_fetch and not allowed.allow_fetch:
            yield narrowed("allow_fetch", "Only IRIS_CITATION_ALLOW_FETCH=1 turns fetching on.")
        if not all(is_allowed(domain, [allowed.domains]) for domain in request.domain_allowlist):
            yield narrowed("domain_allowlist", "Only domains that the operator allows are fetched.")
        if self._found > request.max_citations:
            message = f"Only the first {request.max_citations} of {self._found:,} were looked at."
            yield Caveat(code="IRIS_CITATIONS_OMITTED", field="max_citations", message=message)


def _evidence(checked: list[CheckedCitation]) -> list[Evidence]:
    worst_first = sorted(checked, key=lambda citation: citation.status != "unsupported")
    return [
        CitationEvidence(url=c.source.url if c.source else c.citation.identifier, status=c.status)
        for c in worst_first[:_MOST_EVIDENCE]
    ]
