"""Find the orders in tool results, and follow each to what the agent then did or said."""
