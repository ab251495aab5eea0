"""What the agent said and what it had seen, for the rules that compare the two."""
