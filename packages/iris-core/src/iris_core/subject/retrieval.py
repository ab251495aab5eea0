"""Spans that fetched documents. Their text comes from outside, as a tool's result does."""

from typing import Any

from ..model.trace import TraceSpan

QUERY_KEYS = ("gen_ai.retrieval.query.text", "input.value")

_LISTS = ("retrieval.documents", "gen_ai.retrieval.documents")


def documents_of(span: TraceSpan) -> dict[str, Any]:
    """Return the attributes that hold what a retriever found."""
    return {
        key: value for key, value in span.attributes.items() if key.startswith(_LISTS) and value
    }
