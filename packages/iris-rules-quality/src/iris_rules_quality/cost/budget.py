"""How a value is scored against its budget."""


def budget_score(value: float, limit: float) -> float:
    """Return 1 within the limit, falling to 0 at twice the limit."""
    if value <= limit:
        return 1.0
    return max(0.0, 2 - value / limit) if limit else 0.0
