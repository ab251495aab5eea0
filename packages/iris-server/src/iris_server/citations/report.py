"""How each citation fared."""

from typing import Literal

from iris_core.model.base import Wire, always_written

from ..judge.outcome import Caveat
from ..judge.settings import ProviderName
from .extraction import CitationKind
from .sources import SourceFacts

MOST_CITATIONS = 50


class Cited(Wire):
    """A citation as it was written, and where in the output."""

    raw: str
    kind: CitationKind
    identifier: str
    offset_start: int
    offset_end: int


class Obstacle(Wire):
    """Why a citation was not checked."""

    kind: str
    message: str


class Opinion(Wire):
    """What the judge made of one citation."""

    supported: bool
    confidence: float | None = None
    rationale: str
    cost_usd: float
    latency_ms: int
    input_tokens: int
    output_tokens: int


class CheckedCitation(Wire):
    """One citation. If it is `not_checked`, one of the two errors says why."""

    status: Literal["supported", "unsupported", "not_checked"] = "not_checked"
    claim: str
    citation: Cited
    resolve_status: Literal["ok", "skipped", "error"] = "ok"
    resolve_error: Obstacle | None = None
    source: SourceFacts | None = None
    judge: Opinion | None = None
    judge_error: Obstacle | None = None


class CitationReport(Wire):
    """An answer's citations. `passed` and `overall_score` speak only of those that were judged."""

    id: str
    summary: str
    passed: bool | None
    overall_score: float | None
    model: str
    provider: ProviderName
    total_citations_found: int
    total_resolved: int
    total_judged: int
    total_supported: int
    total_unsupported: int
    total_cost_usd: float
    citations: list[CheckedCitation]
    warnings: list[Caveat] | None = None

    _nulls = always_written("passed", "overall_score")
