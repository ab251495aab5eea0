"""Intervals and tests for proportions."""

import math

Z_95 = 1.959963984540054


def wilson(hits: int, total: int) -> tuple[float, float]:
    """Return the 95% Wilson interval of a proportion. With no trials it is (0, 1)."""
    if total == 0:
        return 0.0, 1.0
    centre = hits + Z_95**2 / 2
    spread = Z_95 * math.sqrt(hits * (total - hits) / total + Z_95**2 / 4)
    low, high = ((centre + sign * spread) / (total + Z_95**2) for sign in (-1, 1))
    return max(0.0, low), min(1.0, high)
