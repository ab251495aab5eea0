"""What a rule reads: texts, steps and origins, each computed once for all rules."""
