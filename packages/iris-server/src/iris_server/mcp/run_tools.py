"""The tools that compare runs and judge them again."""

from pydantic import Field

from iris_core.model.base import Strict
from iris_core.model.fields import Name

from ..services import cases, comparing, reevaluating
from ..services.comparison import Comparison
from ..services.iris import Iris
from .fitting import paged
from .stored import with_fenced
from .tool import READS, Paged, Reply, Tool


class _Offset(Strict):
    offset: int = Field(0, ge=0, description="The last reply's next_offset.")


class _Comparison(Comparison, Paged):
    pass


class _CaseComparison(cases.CaseComparison, Paged):
    pass


class CompareRunsArguments(comparing.CompareRequest, _Offset):
    pass


class CompareTracesArguments(_Offset):
    run: Name | None = None
    case_key: Name | None = None
    min_attempts: int = Field(1, ge=1, le=1_000_000)


class EvaluateRunsArguments(Strict):
    run: Name
    into: Name | None = Field(None, description="The new run's id.")
    label: Name | None = None


def _compare_runs(iris: Iris, sent: CompareRunsArguments) -> Reply:
    reply = comparing.compare_runs(iris, sent.before, sent.after, force=sent.force).to_wire()
    lists = ("discordant", "new_failures", "flaky_cases")
    reply = with_fenced(iris, reply, *lists, "before", "after", "incomparable_because")
    return paged(_summary_first(reply), lists, sent.offset)


def _compare_traces(iris: Iris, sent: CompareTracesArguments) -> Reply:
    reply = cases.compare_traces(
        iris, run=sent.run, case_key=sent.case_key, min_attempts=sent.min_attempts
    ).to_wire()
    lists = ("by_case", "flaky_cases")
    return paged(_summary_first(with_fenced(iris, reply, *lists)), lists, sent.offset)


def _evaluate_runs(iris: Iris, sent: EvaluateRunsArguments) -> Reply:
    reply = reevaluating.evaluate_runs(iris, sent.run, into=sent.into, label=sent.label).to_wire()
    return _summary_first(reply)


def _summary_first(reply: Reply) -> Reply:
    return {"summary": reply["summary"], **reply}


COMPARE_RUNS = Tool(
    "compare_runs",
    "Say whether one run is worse or better than another beyond chance, which rules changed, and "
    "which cases flipped. A run is the traces logged with the same run value.",
    CompareRunsArguments,
    _compare_runs,
    _Comparison,
    hints=READS,
)
COMPARE_TRACES = Tool(
    "compare_traces",
    "Group repeated attempts by case to find the flaky ones. Gives each case's pass rate, worst "
    "first.",
    CompareTracesArguments,
    _compare_traces,
    _CaseComparison,
    hints=READS,
)
EVALUATE_RUNS = Tool(
    "evaluate_runs",
    "Judge a run's traces again under today's rules, into a new run, so that compare_runs can "
    "use it. The source run is unchanged.",
    EvaluateRunsArguments,
    _evaluate_runs,
    reevaluating.Reevaluation,
    hints=frozenset({"idempotent"}),
)
