"""Count verdicts, the same way for every page and route."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from ..store.periods import Period

if TYPE_CHECKING:
    from ..store.transaction import Transaction


def trace_verdicts(db: Transaction, period: Period) -> Counter[str]:
    """Count the judged traces that ran in a period, each once, by its current verdict."""
    sums = db.totals.sums("trace_totals", by=["verdict"], **vars(period))
    return Counter({row["verdict"]: round(row["traces"]) for row in sums if row["verdict"]})


def evaluation_verdicts(db: Transaction, period: Period, where: dict[str, Any]) -> Counter[str]:
    """Count the evaluations of a period that are neither superseded nor erased."""
    sums = db.totals.sums("evaluation_totals", by=["verdict"], where=where, **vars(period))
    return Counter({row["verdict"]: round(row["evaluations"]) for row in sums})
