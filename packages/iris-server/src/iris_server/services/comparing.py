"""Compare two runs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pydantic import Field

from iris_core.model import stats
from iris_core.model.base import Strict
from iris_core.model.fields import Name

from ..store.records import Run, RunResult
from .comparison import (
    Comparison,
    Critical,
    Difference,
    Failure,
    Flip,
    Paired,
    RuleChange,
    Side,
    Unshared,
)
from .comparison_summary import summary_of
from .iris import Iris
from .results import Interval

Results = Sequence[RunResult]

# With fewer of the smaller run's cases in common, pairing would throw most of the evidence away.
_LEAST_OVERLAP = 0.25
_MADE_BY = {"superseded", "agent_names", "engine_versions", "ruleset_hashes", "config_hashes"}


class CompareRequest(Strict):
    """Two runs."""

    before: Name = Field(description="The baseline run.")
    after: Name = Field(description="The run to check.")
    force: bool = Field(False, description="Compare though the rules, settings or agents differ.")


class _Pair(NamedTuple):
    """One case, with equally many attempts from each run so that chance favours neither."""

    case_key: str
    before: Results
    after: Results

    @property
    def gain(self) -> int:
        return _passes(self.after) - _passes(self.before)


def compare_runs(iris: Iris, before: str, after: str, *, force: bool = False) -> Comparison:
    """Test whether the pass rate changed. Runs that were judged differently need `force`."""
    with iris.store.reading() as db:
        old, new = db.runs.results(before), db.runs.results(after)
        sides = _side(before, db.runs.get(before), old), _side(after, db.runs.get(after), new)
        failed = [result.evaluation_id for result in (*old, *new) if not result.passed]
        critical = db.evaluations.with_critical_failures(failed)
    reasons = list(_differences(*sides)) if old and new else []
    comparison = Comparison(
        comparable=not reasons,
        incomparable_because=reasons,
        forced=force and bool(reasons),
        before=sides[0],
        after=sides[1],
        flaky_cases=sorted({*_flaky(old), *_flaky(new)}),
    )
    if old and new and (force or not reasons):
        if pairs := _pairs(old, new):
            _test_paired(comparison, pairs)
        else:
            _test_unpaired(comparison, old, new)
        _set_apart(comparison, old, new)
        comparison.critical = _critical(old, new, critical, is_paired=bool(pairs))
        _decide(comparison)
    comparison.summary = summary_of(comparison)
    return comparison


def _side(run_id: str, run: Run | None, results: Results) -> Side:
    passed, total = _passes(results), len(results)
    low, high = stats.wilson(passed, total)
    return Side(
        run_id=run_id,
        n=total,
        passed=passed,
        rate=passed / total if total else None,
        interval=Interval(lo=low, hi=high) if total else None,
        **(run.model_dump(include=_MADE_BY, by_alias=False) if run else {}),
    )


def _differences(before: Side, after: Side) -> Iterator[str]:
    def minors(side: Side) -> set[str]:
        return {".".join(version.split(".")[:2]) for version in side.engine_versions}

    if before.ruleset_hashes != after.ruleset_hashes:
        yield "they were judged by different rulesets"
    if before.config_hashes != after.config_hashes:
        yield "they were judged under different config settings"
    if minors(before) != minors(after):
        yield "they were judged by different engine versions"
    if before.agent_names != after.agent_names:
        yield "they come from different agents"


def _pairs(old: Results, new: Results) -> list[_Pair]:
    before, after = _by_case(old), _by_case(new)
    pairs = []
    for key in sorted(before.keys() & after.keys()):
        attempts = min(len(before[key]), len(after[key]))
        pairs.append(_Pair(key, before[key][-attempts:], after[key][-attempts:]))
    cases = min(len(set(map(_case, results))) for results in (old, new))
    return pairs if len(pairs) >= _LEAST_OVERLAP * cases else []


def _test_paired(comparison: Comparison, pairs: Sequence[_Pair]) -> None:
    lost, gained = _signs([pair.gain for pair in pairs])
    p_value = stats.mcnemar(lost, gained)
    is_significant = p_value < stats.ALPHA
    comparison.method = "paired-mcnemar"
    comparison.paired = Paired(
        b=lost,
        c=gained,
        concordant=len(pairs) - lost - gained,
        pairs=len(pairs),
        p_value=p_value,
        significant=is_significant,
    )
    rates = [(_passes(p.before) / len(p.before), _passes(p.after) / len(p.after)) for p in pairs]
    old, new = (sum(side) for side in zip(*rates, strict=True))
    low, high = stats.newcombe_paired(old, new, sum(map(min, rates)), len(pairs))
    delta = (new - old) / len(pairs)
    comparison.difference = Difference(delta=delta, lo=low, hi=high, significant=is_significant)
    comparison.smallest_detectable = stats.smallest_paired_change(lost, gained, len(pairs))
    comparison.discordant = sorted(
        (_flip(pair) for pair in pairs if pair.gain), key=lambda flip: flip.direction != "regressed"
    )
    fired = [(_firings(pair.before), _firings(pair.after)) for pair in pairs]

    def test(rule: str) -> tuple[float, float]:
        rose, fell = _signs([before[rule] - after[rule] for before, after in fired])
        return stats.mcnemar(rose, fell), rose - fell

    before = [result for pair in pairs for result in pair.before]
    after = [result for pair in pairs for result in pair.after]
    _test_rules(comparison, _firings(before), _firings(after), test)


def _test_unpaired(comparison: Comparison, old: Results, new: Results) -> None:
    comparison.method = "unpaired-newcombe"
    comparison.difference = _whole_change(old, new)
    comparison.smallest_detectable = stats.smallest_unpaired_change(
        _passes(old), len(old), len(new)
    )
    before, after = _firings(old), _firings(new)

    def test(rule: str) -> tuple[float, float]:
        rise = after[rule] * len(old) - before[rule] * len(new)
        return stats.fisher(before[rule], len(old), after[rule], len(new)), rise

    _test_rules(comparison, before, after, test)


def _test_rules(
    comparison: Comparison,
    before: Counter[str],
    after: Counter[str],
    test: Callable[[str], tuple[float, float]],
) -> None:
    """`test` gives a rule's p-value, and a number that is positive if it fires more often."""
    tested = {rule: test(rule) for rule in sorted(before | after)}
    corrected = stats.benjamini_hochberg([p for p, _ in tested.values()])
    for q, (rule, (p, rise)) in sorted(zip(corrected, tested.items(), strict=True)):
        change = RuleChange(
            rule=rule,
            failed_before=before[rule],
            failed_after=after[rule],
            delta=after[rule] - before[rule],
            p=p,
            q=q,
            worse=rise > 0 and q < stats.ALPHA,
            better=rise < 0 and q < stats.ALPHA,
        )
        if rise:
            (comparison.regressions if rise > 0 else comparison.improvements).append(change)


def _whole_change(old: Results, new: Results) -> Difference:
    low, high = stats.newcombe(_passes(old), len(old), _passes(new), len(new))
    delta = _passes(new) / len(new) - _passes(old) / len(old)
    return Difference(delta=delta, lo=low, hi=high, significant=low > 0 or high < 0)


def _set_apart(comparison: Comparison, old: Results, new: Results) -> None:
    """Describe the cases that only one run has."""
    shared = _by_case(old).keys() & _by_case(new).keys()
    dropped, added = ([r for r in run if r.case_key not in shared] for run in (old, new))
    failing = {_case(result): result for result in added if not result.passed}
    comparison.new_failures = [
        Failure(case_key=result.case_key, trace_id=result.trace_id, rules=result.failed_rules)
        for result in failing.values()
    ]
    if comparison.paired and (dropped or added):
        comparison.unshared = Unshared(
            only_before=len(dropped),
            passed_before=_passes(dropped),
            only_after=len(added),
            passed_after=_passes(added),
            whole_run=_whole_change(old, new),
        )


def _critical(old: Results, new: Results, critical: set[str], *, is_paired: bool) -> Critical:
    cases = [set(map(_case, run)) for run in (old, new)]
    before, after = ({_case(r) for r in run if r.evaluation_id in critical} for run in (old, new))
    gained, lost = len((after - before) & cases[0]), len((before - after) & cases[1])
    # An unrelated run that is larger has more of everything.
    is_denser = is_paired or len(after) * len(cases[0]) > len(before) * len(cases[1])
    rose = gained > lost or (len(after) > len(before) and is_denser)
    return Critical(before=len(before), after=len(after), gained=gained, lost=lost, rose=rose)


def _decide(comparison: Comparison) -> None:
    """Any clear sign of worse decides. Better needs the whole run not to have fallen."""
    change = comparison.difference
    assert change and comparison.critical  # the runs have been tested
    whole = comparison.unshared.whole_run if comparison.unshared else change
    has_fallen = any(one.significant and one.delta < 0 for one in (change, whole))
    if has_fallen or comparison.critical.rose:
        comparison.call, comparison.worse = "worse", True
    elif change.significant and whole.delta >= 0:
        comparison.call, comparison.better = "better", True


def _flip(pair: _Pair) -> Flip:
    has_regressed = pair.gain < 0
    before = next(result for result in pair.before if result.passed == has_regressed)
    after = next(result for result in pair.after if result.passed != has_regressed)
    good, bad = (before, after) if has_regressed else (after, before)
    return Flip(
        case_key=pair.case_key,
        direction="regressed" if has_regressed else "recovered",
        before_trace_id=before.trace_id,
        after_trace_id=after.trace_id,
        rules=[rule for rule in bad.failed_rules if rule not in good.failed_rules],
    )


def _case(result: RunResult) -> str:
    return result.case_key or result.trace_id


def _by_case(results: Results) -> dict[str, list[RunResult]]:
    cases = defaultdict(list)
    for result in results:
        if result.case_key:
            cases[result.case_key].append(result)
    return cases


def _flaky(results: Results) -> list[str]:
    return [key for key, tries in _by_case(results).items() if 0 < _passes(tries) < len(tries)]


def _passes(results: Results) -> int:
    return sum(result.passed for result in results)


def _firings(results: Results) -> Counter[str]:
    return Counter(rule for result in results for rule in result.failed_rules)


def _signs(changes: Sequence[int]) -> tuple[int, int]:
    return sum(change < 0 for change in changes), sum(change > 0 for change in changes)
