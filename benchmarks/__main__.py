"""`python -m benchmarks [NAME...]`"""

from .harness import command_for

NAMES = "scanning rules stdio ingest jobs memory startup million growth pings guard".split()
NAMES += ["suites", "transcripts", "sessions", "clients", "storing"]

command_for("benchmarks", NAMES)()
