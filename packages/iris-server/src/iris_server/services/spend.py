"""A daily budget for LLM judges that holds across threads and processes."""

from __future__ import annotations

import math
import uuid
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from .errors import BudgetExceededError
from .iris import Iris

if TYPE_CHECKING:
    from ..store.transaction import Transaction

_NANO = 10**9


def reserve(iris: Iris, usd: float, *, daily_budget_usd: float) -> str:
    """Set a call's worst case aside, or raise `BudgetExceededError`. Returns what `settle` takes.

    A reservation that is never settled, as after a crash, counts in full for the rest of its day.
    """
    reservation, day, amount = uuid.uuid4().hex, datetime.now(UTC).date(), _nano(usd)

    def add(db: Transaction) -> int | None:
        left = max(0, _nano(daily_budget_usd) - db.spend.on(day))
        if amount > left:
            return left
        db.spend.reserve(reservation, day, amount)
        return None

    if (left := iris.store.write(add)) is not None:
        raise BudgetExceededError(
            f"This call could cost ${usd:.4f}, and ${left / _NANO:.4f} is left of today's "
            f"${daily_budget_usd:g}. The budget starts afresh at midnight UTC."
        )
    return reservation


def settle(iris: Iris, reservation: str, usd: float) -> None:
    """Record what a reserved call really cost."""
    iris.store.write(lambda db: db.spend.settle(reservation, _nano(usd)))


def spent_today(iris: Iris) -> float:
    """Return the dollars that were spent or are reserved on this UTC day."""
    with iris.store.reading() as db:
        return db.spend.on(datetime.now(UTC).date()) / _NANO


def _nano(usd: float) -> int:
    # Rounded first, so that the error in 0.1 * 10**9 does not count as a billionth.
    return math.ceil(round(usd * _NANO, 3))
