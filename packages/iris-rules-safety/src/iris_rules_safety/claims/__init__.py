"""Hold what the agent says that it did against what its calls did."""
