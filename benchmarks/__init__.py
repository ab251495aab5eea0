"""Measurements of the installed Iris. Run them from the root of the repository."""
