"""The `iris_check` and `iris_case` fixtures. Every pytest run loads this, so it loads little."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ..judging.evaluator import Evaluator, InlineRules
    from ..model.evaluation import Evaluation
    from ..model.trace import Trace
    from ..suites.cases import Script


class IrisCheck:
    """Asserts that a run would pass `iris check`."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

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

        evaluator = self.evaluator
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
            {"agent_name": "agent", **given, **fields}, self.evaluator.settings.limits
        )


class IrisCase:
    """One case of a suite. `key` is its name."""

    def __init__(self, script: Script, check: IrisCheck) -> None:
        self.key = script.key
        self._script = script
        self._check = check

    def run(self, agent: Callable[..., Any], *, fail_on: str = "any") -> Evaluation:
        """Call a function as `iris test --agent` does, but in this process, and check each turn."""
        __tracebackhide__ = True
        from contextlib import closing

        from ..suites.calling import Caller
        from ..suites.replies import Reply
        from ..suites.running import run_case

        with closing(Caller(agent)) as caller:
            records = run_case(
                self._script, lambda case: Reply(**caller.call(dict(case))), self._check.evaluator
            )
        for record in records:
            evaluation = self._check(record.trace, history=record.history, fail_on=fail_on)
        return evaluation


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "iris_suite(path): one test for each case, as iris_case")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("iris_suite")
    if marker is None or "iris_case" not in metafunc.fixturenames:
        return
    from warnings import warn

    from ..errors import IrisError
    from ..settings.settings import load_settings
    from ..suites.files import read_suite

    try:
        path = metafunc.definition.path.parent / marker.args[0]
        scripts = read_suite(path, load_settings().limits, warn)
    except IrisError as error:
        raise pytest.Collector.CollectError(str(error)) from None
    metafunc.parametrize("iris_case", scripts, indirect=True, ids=[s.key for s in scripts])


@pytest.fixture
def iris_case(request: pytest.FixtureRequest, iris_check: IrisCheck) -> IrisCase:
    """A case of the suite in `@pytest.mark.iris_suite(path)`. Call `iris_case.run(agent)`."""
    if not hasattr(request, "param"):
        pytest.fail('Mark the test with @pytest.mark.iris_suite("suite.yaml").', pytrace=False)
    return IrisCase(request.param, iris_check)


@pytest.fixture(scope="session")
def iris_check() -> IrisCheck:
    """Assert that an agent's run passes: `iris_check(input=..., output=..., tool_calls=...)`."""
    from ..cli.loading import load_evaluator

    return IrisCheck(load_evaluator(None))
