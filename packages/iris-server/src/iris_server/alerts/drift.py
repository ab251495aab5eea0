"""Notice that an agent's failures or costs have risen beyond chance, one trace at a time."""

import math
from typing import NamedTuple

from pydantic import BaseModel, Field

# With these, a steady agent raises under one false alarm in 10,000 traces, and a fall from 95% to
# 80% is seen within 150, 19 times in 20. A test simulates both.
_ODDS_RATIO = 3.5
_EVIDENCE_OF_A_FALL, _EVIDENCE_OF_A_RISE = 8.5, 11
_LEARNING = 50
_MEMORY = 2_000
_RAREST = 0.02
_COST_SAMPLE = 30
_COST_MARGIN = 1.25


class Change(NamedTuple):
    """The mean value before, and that of the last `traces`."""

    before: float
    after: float
    traces: int


class Tally(BaseModel):
    """Some traces: how many were bad, and the sum of their values."""

    traces: float = 0
    bad: float = 0
    total: float = 0


class Watch(BaseModel):
    """A CUSUM test of whether bad traces have become more common than this agent's own past.

    `recent` traces are those since the evidence was last zero. They join the past when it is again.
    """

    past: Tally = Field(default_factory=Tally)
    recent: Tally = Field(default_factory=Tally)
    evidence: float = 0

    def see(self, is_bad: bool, value: float, enough: float) -> Change | None:
        """Take one trace. After a change, the new state is learnt as the usual one."""
        past, recent = self.past, self.recent
        recent.traces, recent.bad = recent.traces + 1, recent.bad + is_bad
        recent.total += value
        if past.traces >= _LEARNING:
            usual = max(_RAREST, (past.bad + 0.5) / (past.traces + 1))
            self.evidence += is_bad * math.log(_ODDS_RATIO) - math.log1p(usual * (_ODDS_RATIO - 1))
        if self.evidence > enough:
            self.past, self.recent, self.evidence = Tally(), Tally(), 0
            return Change(
                past.total / past.traces, recent.total / recent.traces, int(recent.traces)
            )
        if self.evidence <= 0:
            kept = min(1, _MEMORY / (past.traces + recent.traces))
            for name, amount in recent:
                setattr(past, name, (getattr(past, name) + amount) * kept)
            self.recent, self.evidence = Tally(), 0
        return None


class AgentWatch(BaseModel):
    """One agent's pass rate and cost.

    Costs have long tails, so what is watched is how often a trace is `expensive_above` a mark.
    """

    passes: Watch = Field(default_factory=Watch)
    costs: Watch = Field(default_factory=Watch)
    first_costs: list[float] = Field(default_factory=list)
    expensive_above: float | None = None

    def see_verdict(self, passed: bool) -> Change | None:
        """Return a fall of the pass rate, if this verdict shows one."""
        return self.passes.see(not passed, passed, _EVIDENCE_OF_A_FALL)

    def see_cost(self, usd: float) -> Change | None:
        """Return a rise of the cost, if this trace shows one."""
        if self.expensive_above is None:
            self.first_costs.append(usd)
            if len(self.first_costs) == _COST_SAMPLE:
                usual = sorted(self.first_costs)[_COST_SAMPLE * 4 // 5]
                self.expensive_above, self.first_costs = usual * _COST_MARGIN, []
            return None
        if change := self.costs.see(usd > self.expensive_above, usd, _EVIDENCE_OF_A_RISE):
            self.expensive_above = None
        return change if change and change.after > change.before else None
