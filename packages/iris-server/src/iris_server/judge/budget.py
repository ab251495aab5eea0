"""One call's cost cap, within the day's budget."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from ..services import spend
from ..services.errors import BudgetExceededError
from ..services.iris import Iris


@dataclass
class Bill:
    """What one question has cost so far, over all its attempts."""

    cost_usd: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0


class Budget:
    """Lets a question be asked only if its worst case fits. Concurrent questions can share one."""

    def __init__(
        self, iris: Iris, cap_usd: float, variable: str, *, each_usd: float = math.inf
    ) -> None:
        self._iris = iris
        self._cap = cap_usd
        self._each = each_usd
        self._variable = variable
        self._held: list[float] = []
        self._turn = asyncio.Lock()
        self._released = asyncio.Event()
        self.spent_usd = 0.0

    @asynccontextmanager
    async def holding(self, worst_usd: float) -> AsyncIterator[Bill]:
        """Set `worst_usd` aside, or raise `BudgetExceededError`. The bill is what gets recorded."""
        reservation, bill = await self._reserve(worst_usd), Bill()
        try:
            yield bill
        finally:
            self.spent_usd = round(self.spent_usd + bill.cost_usd, 10)
            try:
                await asyncio.to_thread(spend.settle, self._iris, reservation, bill.cost_usd)
            finally:
                self._held.remove(worst_usd)
                self._released.set()

    async def _reserve(self, usd: float) -> str:
        async with self._turn:
            while True:
                is_alone = not self._held
                self._released.clear()
                try:
                    return await self._reserve_now(usd)
                except BudgetExceededError:
                    if is_alone:
                        raise
                # Questions in flight seldom cost their worst case, so one's end may make room.
                await self._released.wait()

    async def _reserve_now(self, usd: float) -> str:
        left = min(self._each, self._cap - self.spent_usd - sum(self._held))
        if usd > left:
            raise BudgetExceededError(
                f"This could cost ${usd:.4f} at worst, and the cap of "
                f"${min(self._cap, self._each):g} leaves ${max(left, 0):.4f}, so it was not sent. "
                f"Use a cheaper model or less text. {self._variable} sets the highest cap."
            )
        daily = self._iris.server.judge.daily_budget_usd
        held = await asyncio.to_thread(spend.reserve, self._iris, usd, daily_budget_usd=daily)
        self._held.append(usd)
        return held
