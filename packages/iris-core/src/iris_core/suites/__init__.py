"""Suites of cases: read them, run an agent on them, and make new ones from traces."""
