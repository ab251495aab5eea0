"""How reliably each case passes when it is tried more than once."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import Field

from iris_core.model.stats import wilson

from ..store.records import CaseTally, RunResult
from .errors import NotFoundError
from .iris import Iris
from .results import Interval, Result


class Rate(Interval):
    """A pass rate with its 95% Wilson interval."""

    rate: float


class CaseRow(Result):
    """One case. It is flaky if it both passed and did not."""

    case_key: str
    attempts: int
    passed: int
    rate: float
    interval: Interval
    flaky: bool
    runs: list[str]


class CaseComparison(Result):
    """Cases, worst first. `overall` weighs each case alike, and `pooled` each attempt."""

    case_key: str | None
    cases: int
    attempts: int
    overall: Rate | None
    pooled: Rate | None
    flaky_cases: list[CaseRow]
    by_case: list[CaseRow]
    summary: str


class CaseDetail(Result):
    """Every attempt at one case."""

    case_key: str = Field(alias="caseKey")
    attempts: int
    passed: int
    flaky: bool
    runs: list[str]
    results: list[RunResult]


def get_case(iris: Iris, case_key: str, run: str | None = None) -> CaseDetail:
    """Return a case's attempts, or raise `NotFoundError`. A trace is one attempt."""
    with iris.store.reading() as db:
        results = db.runs.case_results(case_key, run)
    if not results:
        raise NotFoundError("No evaluated trace has this case key.")
    row = _row(case_key, [CaseTally(case_key, r.run_id, 1, r.passed) for r in results])
    return CaseDetail.model_validate({**dict(row), "results": results})


def compare_traces(
    iris: Iris, *, run: str | None = None, case_key: str | None = None, min_attempts: int = 1
) -> CaseComparison:
    """Group evaluated traces by case. One that was judged twice is still one attempt."""
    by_case = defaultdict(list)
    with iris.store.reading() as db:
        for tally in db.runs.case_tallies(case_key, run):
            by_case[tally.case_key].append(tally)
    rows = [row for key in by_case if (row := _row(key, by_case[key])).attempts >= min_attempts]
    rows.sort(key=lambda row: (row.rate, -row.attempts, row.case_key))
    flaky = [row for row in rows if row.flaky]
    attempts = sum(row.attempts for row in rows)
    # Attempts at one case are not independent, so this interval rests on the number of cases.
    overall = _rate(sum(row.rate for row in rows), len(rows))
    summary = "No evaluated trace with a case key matches."
    if overall:
        summary = (
            f"Cases: {len(rows):,}, of which {len(flaky):,} flaky, over {attempts:,} attempts. "
            f"On average a case passes {overall.rate:.0%} of the time "
            f"(95% interval {overall.lo:.0%} to {overall.hi:.0%})."
        )
    return CaseComparison(
        case_key=case_key,
        cases=len(rows),
        attempts=attempts,
        overall=overall,
        pooled=_rate(sum(row.passed for row in rows), attempts),
        flaky_cases=flaky,
        by_case=rows,
        summary=summary,
    )


def _rate(passed: float, total: int) -> Rate | None:
    low, high = wilson(passed, total)
    return Rate(rate=passed / total, lo=low, hi=high) if total else None


def _row(case_key: str, tallies: Sequence[CaseTally]) -> CaseRow:
    attempts, passed = sum(t.attempts for t in tallies), sum(t.passed for t in tallies)
    low, high = wilson(passed, attempts)
    return CaseRow(
        case_key=case_key,
        attempts=attempts,
        passed=passed,
        rate=passed / attempts,
        interval=Interval(lo=low, hi=high),
        flaky=0 < passed < attempts,
        runs=sorted({tally.run_id for tally in tallies if tally.run_id}),
    )
