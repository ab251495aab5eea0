"""From rule results to a verdict: pure functions, with no I/O or clock."""
