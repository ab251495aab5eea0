"""Run the rules on a trace, and compose the verdict."""
