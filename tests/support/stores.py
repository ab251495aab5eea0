"""An Iris on each database. Import `iris` with the fixtures of `support.postgres`."""

from contextlib import closing

import pytest

from iris_core.model.parse import parse_trace
from iris_server.services.iris import Iris
from iris_server.services.recording import log_traces

SSN = "536-22-1987"
LEAK = f"Your SSN is {SSN}."


@pytest.fixture(params=["sqlite", "postgresql"])
def iris(request, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("IRIS_DATABASE_URL", request.getfixturevalue("postgres_url"))
    opened = Iris.load()
    yield opened
    opened.close()


def trace(**fields):
    return parse_trace({"agent_name": "support", "output": "It ships on Monday.", **fields})


def log(iris, *records, **options):
    return log_traces(iris, [trace(**record) for record in records], source="cli", **options)


def stored_traces():
    """Return the traces in the test's home, oldest first."""
    with closing(Iris.load()) as opened, opened.store.reading() as db:
        found = db.traces.get_all(list(db.traces.ids_after(0, 1000).values()))
    return sorted((judged.trace for judged in found), key=lambda t: (t.timestamp, t.created_at))
