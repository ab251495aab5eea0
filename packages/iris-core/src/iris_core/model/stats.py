"""Intervals and tests for proportions."""

import math
from bisect import bisect_left
from collections.abc import Sequence

ALPHA = 0.05
Z_95 = 1.959963984540054


def wilson(hits: float, total: int) -> tuple[float, float]:
    """Return the 95% Wilson interval of a proportion. With no trials it is (0, 1)."""
    if total == 0:
        return 0.0, 1.0
    centre = hits + Z_95**2 / 2
    spread = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4)
    low, high = ((centre + sign * spread) / (total + Z_95**2) for sign in (-1, 1))
    return max(0.0, low), min(1.0, high)


def newcombe(before: int, of_before: int, after: int, of_after: int) -> tuple[float, float]:
    """Return the 95% interval of the rate after less the rate before, in unrelated samples."""
    return _difference(before, of_before, after, of_after, correlation=0)


def newcombe_paired(before: float, after: float, both: float, pairs: int) -> tuple[float, float]:
    """Return the same for pairs, of which `both` hit both times (Newcombe 1998, method 10)."""
    covariance = both * pairs - before * after
    if covariance > 0:
        covariance = max(covariance - pairs / 2, 0)
    spread = math.sqrt(max(0, before * (pairs - before) * after * (pairs - after)))
    return _difference(before, pairs, after, pairs, covariance / spread if spread else 0)


def mcnemar(lost: int, gained: int) -> float:
    """Return the exact two-sided p-value for pairs that changed one way and the other."""
    changed = lost + gained
    logs = (_log_choose(changed, k) - changed * math.log(2) for k in range(min(lost, gained) + 1))
    return min(1.0, 2 * math.fsum(map(math.exp, logs)))


def fisher(before: int, of_before: int, after: int, of_after: int) -> float:
    """Return Fisher's exact two-sided p-value for two unrelated samples having one rate."""
    hits = before + after

    def log_chance(k: int) -> float:
        ways = _log_choose(of_before, k) + _log_choose(of_after, hits - k)
        return ways - _log_choose(of_before + of_after, hits)

    seen = log_chance(before) + 1e-7  # so that rounding cannot drop an equally likely table
    logs = map(log_chance, range(max(0, hits - of_after), min(hits, of_before) + 1))
    return min(1.0, math.fsum(math.exp(log) for log in logs if log <= seen))


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """Return the q-values, which bound the share of false discoveries among several tests."""
    q_values, least = list(p_values), 1.0
    ranked = sorted(range(len(p_values)), key=p_values.__getitem__)
    for rank, index in reversed(list(enumerate(ranked, start=1))):
        q_values[index] = least = min(least, p_values[index] * len(p_values) / rank)
    return q_values


def smallest_paired_change(lost: int, gained: int, pairs: int) -> float | None:
    """Return the least change of rate that McNemar's test would show, or None if there is none.

    The pairs that changed both ways are taken as noise, which a change has to stand out from.
    """
    noise = min(lost, gained)
    nets = range(pairs - 2 * noise + 1)
    net = bisect_left(nets, True, key=lambda net: mcnemar(noise + net, noise) < ALPHA)
    return net / pairs if net in nets else None


def smallest_unpaired_change(before: int, of_before: int, of_after: int) -> float | None:
    """Return the least drop, or failing that rise, that Newcombe's interval would show."""
    rate, counts = before / of_before, range(of_after + 1)
    drop = bisect_left(counts, True, key=lambda n: newcombe(before, of_before, n, of_after)[1] >= 0)
    if drop > 0:
        return rate - (drop - 1) / of_after
    rise = bisect_left(counts, True, key=lambda n: newcombe(before, of_before, n, of_after)[0] > 0)
    return rise / of_after - rate if rise in counts else None


def _difference(
    before: float, of_before: int, after: float, of_after: int, correlation: float
) -> tuple[float, float]:
    def margin(one: float, other: float) -> float:
        return math.sqrt(max(0, one**2 + other**2 - 2 * correlation * one * other))

    old, (old_low, old_high) = before / of_before, wilson(before, of_before)
    new, (new_low, new_high) = after / of_after, wilson(after, of_after)
    low = new - old - margin(new - new_low, old_high - old)
    return low, new - old + margin(new_high - new, old - old_low)


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
