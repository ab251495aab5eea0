"""The `iris_check` fixture. Pytest imports this module in every run, so it imports nothing more."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ..judging.evaluator import Evaluator, InlineRules
    from ..model.evaluation import Evaluation
    from ..model.trace import Trace


class IrisCheck:
    """Asserts that a run would pass `iris check`."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def __call__(
        self,
        trace: Trace | Mapping[str, Any] | None = None,
        *,
        fail_on: str = "any",
        history: Sequence[Trace | Mapping[str, Any]] = (),
        eval_type: str | None = None,
        custom_rules: InlineRules = (),
        **fields: Any,
    ) -> Evaluation:
        """Judge a trace, or its fields. If `fail_on` matches, fail with the text report."""
        __tracebackhide__ = True
        from click import unstyle

        from ..cli.gate import has_crashed_rule, parse_fail_on, tripped_by
        from ..cli.reports.case import Case
        from ..cli.reports.text import render

        evaluator = self._evaluator
        judged, turns = self._parsed(trace or {}, fields), [self._parsed(t, {}) for t in history]
        evaluation = evaluator.evaluate(
            judged, history=turns, eval_type=eval_type, custom_rules=custom_rules
        )
        is_broken = evaluator.ruleset.problems or has_crashed_rule(evaluation)
        if tripped_by(evaluation.verdict, parse_fail_on([fail_on])) or is_broken:
            case = Case(judged, evaluation, evaluation.verdict, evaluator.maskers, turns)
            raise AssertionError(f"\n{unstyle(render(case))}")
        return evaluation

    def _parsed(self, trace: Trace | Mapping[str, Any], fields: Mapping[str, Any]) -> Trace:
        from ..model.parse import parse_trace

        given = trace if isinstance(trace, Mapping) else trace.to_wire()
        return parse_trace(
            {"agent_name": "agent", **given, **fields}, self._evaluator.settings.limits
        )


@pytest.fixture(scope="session")
def iris_check() -> IrisCheck:
    """Assert that an agent's run passes: `iris_check(input=..., output=..., tool_calls=...)`."""
    from ..cli.loading import load_evaluator

    return IrisCheck(load_evaluator(None))
