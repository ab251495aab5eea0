"""A comparison in a few sentences."""

from collections.abc import Iterator

from .comparison import Comparison, Difference

_CALLS = {"worse": "Worse", "better": "Better", "undetermined": "Cannot tell"}


def summary_of(comparison: Comparison) -> str:
    """Say the call first, and then the figures that it rests on."""
    before, after = comparison.before, comparison.after
    if not (before.n and after.n):
        return f"Nothing to compare: the run {'after' if before.n else 'before'} has no verdict."
    if comparison.difference is None:
        reasons = "; ".join(comparison.incomparable_because)
        return f"The runs are not comparable: {reasons}. Use force to compare them anyway."
    return " ".join(_sentences(comparison, comparison.difference))


def _sentences(comparison: Comparison, change: Difference) -> Iterator[str]:
    before, after, unshared = comparison.before, comparison.after, comparison.unshared
    yield (
        f"{_CALLS[comparison.call]}: {before.passed:,} of {before.n:,} passed before, and "
        f"{after.passed:,} of {after.n:,} after."
    )
    yield f"The pass rate moved by {_points(unshared.whole_run if unshared else change)}."
    if (critical := comparison.critical) and critical.rose:
        shared = f", {critical.gained:,} of them new among the shared cases" * bool(critical.gained)
        yield (
            f"Cases with a critical failure: {critical.before:,} before and "
            f"{critical.after:,} after{shared}."
        )
    if paired := comparison.paired:
        yield (
            f"Cases in both runs: {paired.pairs:,}, of which {paired.b:,} regressed and "
            f"{paired.c:,} recovered (p = {paired.p_value:.2g})."
        )
    if unshared and unshared.only_before:
        yield f"Only before: {unshared.passed_before:,} of {unshared.only_before:,} passed."
    if unshared and unshared.only_after:
        yield f"Only after: {unshared.passed_after:,} of {unshared.only_after:,} passed."
    if comparison.call == "undetermined" and not change.significant:
        smallest = comparison.smallest_detectable
        yield (
            f"A change under {smallest * 100:.1f} points could not have shown."
            if smallest
            else "So few cases could not have shown any change."
        )


def _points(change: Difference) -> str:
    return (
        f"{change.delta * 100:+.1f} points "
        f"(95% interval {change.lo * 100:+.1f} to {change.hi * 100:+.1f})"
    )
