"""The shapes of the judge's replies, for both doors."""

from ..shapes import shape

JUDGMENT = shape(
    id="string",
    passed="boolean",
    score="number",
    threshold="number",
    rationale="string",
    dimensions="object",
    model="string",
    provider="string",
    template="string",
    input_tokens="integer",
    output_tokens="integer",
    cost_usd="number",
    latency_ms="integer",
    warnings="array?",
)
CITATION_REPORT = shape(
    id="string",
    summary="string",
    passed="boolean?",
    overall_score="number?",
    total_citations_found="integer",
    total_resolved="integer",
    total_judged="integer",
    total_supported="integer",
    total_unsupported="integer",
    total_cost_usd="number",
    citations="array",
    warnings="array?",
)
