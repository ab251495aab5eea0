"""`expected_trajectory`, the TypeScript Iris's way to say what `expect` says."""

import math
from typing import Any, Literal

from pydantic import Field

from iris_core.model.base import Strict
from iris_core.model.evidence import pointer_to
from iris_core.model.expect import MAX_CALLS
from iris_core.model.fields import Count, Items, Json, Name

_ORDERS = {
    "ordered_subset": "in_order",
    "strict": "exact",
    "unordered": "unordered",
    "subset": "any",
}


class ExpectedCall(Strict):
    tool_name: Name
    input: Json = None


class Trajectory(Strict):
    tool_calls: Items[ExpectedCall] | None = Field(None, max_length=MAX_CALLS)
    mode: Literal["ordered_subset", "strict", "unordered", "subset", "superset"] = "ordered_subset"
    args: Literal["subset", "exact"] = "subset"
    step_budget: Count | None = None
    tolerance: float = Field(1.5, ge=1, le=1000)

    def as_expect(self) -> dict[str, Any]:
        """Return the same demands as the keys of `expect`."""
        expect: dict[str, Any] = {}
        calls = list(map(self._pattern, self.tool_calls or ()))
        if self.tool_calls is not None and self.mode == "superset":
            expect["only"] = calls
        elif calls or (self.tool_calls == [] and self.mode in ("strict", "unordered")):
            expect |= {"calls": calls, "order": _ORDERS[self.mode]}
        if calls or self.step_budget is not None:
            budget = len(calls) if self.step_budget is None else self.step_budget
            expect["max_steps"] = math.floor(round(budget * self.tolerance, 6))
        return expect

    def _pattern(self, call: ExpectedCall) -> dict[str, Any]:
        if call.input is None:
            return {"tool": call.tool_name}
        is_partial = self.args == "subset" and isinstance(call.input, dict)
        return {
            "tool": call.tool_name,
            "args": _leaves(call.input, "") if is_partial else {"": call.input},
        }


def _leaves(value: dict[str, Any], pointer: str) -> dict[str, Any]:
    leaves: dict[str, Any] = {}
    for key, item in value.items():
        at = pointer_to(pointer, key)
        leaves |= _leaves(item, at) if item and isinstance(item, dict) else {at: item}
    return leaves
