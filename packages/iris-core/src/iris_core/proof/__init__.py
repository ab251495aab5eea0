"""Measure rules on labelled cases."""
