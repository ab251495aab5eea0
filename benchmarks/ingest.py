"""OTLP ingest until the spans can be read back, against Arize Phoenix. Both store in SQLite."""

import json
import socket
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from random import Random

from .comparing import peer_python, start_peer
from .harness import TRACES, Client, Row, UnavailableError, fresh_home, timed, wait_for
from .spans import SPANS_A_TRACE, export_request

_TRACES_A_REQUEST = 170  # an OpenTelemetry SDK sends up to 512 spans at once
_REQUESTS = 12
_PROTOBUF = {"content-type": "application/x-protobuf"}
_PHOENIX_URL = "http://127.0.0.1:6006"
_PATIENCE_SECONDS = 900


def measure() -> Iterator[Row]:
    plain, judged = _iris_rate(evaluates=False), _iris_rate(evaluates=True)
    try:
        phoenix = _phoenix_rate()
    except UnavailableError as reason:
        rates = f"Iris stores {plain:,.0f} spans a second, or {judged:,.0f} evaluated"
        raise UnavailableError(f"{rates}; {reason}") from None
    for how, rate, least in (("unevaluated", plain, 10), ("every trace evaluated", judged, 5)):
        yield Row(
            f"OTLP ingest, {how}: at least {least}× Phoenix's spans a second",
            f"{rate / phoenix:.1f}×: {rate:,.0f} against {phoenix:,.0f}",
            rate / phoenix >= least,
        )


def _rate(url: str, stored_spans: Callable[[], int]) -> float:
    random = Random(1)
    warm_up, *requests = (export_request(_TRACES_A_REQUEST, random) for _ in range(1 + _REQUESTS))
    spans_a_request = _TRACES_A_REQUEST * SPANS_A_TRACE

    def store(bodies: list[bytes]) -> None:
        wanted = stored_spans() + len(bodies) * spans_a_request
        with closing(Client(url)) as client:
            for body in bodies:
                if (answer := client.ask("/v1/traces", body, _PROTOBUF)).status != 200:
                    raise RuntimeError(f"{url} refused the spans: {answer.body!r}")
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while stored_spans() < wanted:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{url} has stored {stored_spans()} of {wanted} spans")
            time.sleep(0.1)

    store([warm_up])
    return _REQUESTS * spans_a_request / timed(store, requests)[1]


def _iris_rate(*, evaluates: bool) -> float:
    query = f"{TRACES}?limit=1{'&verdict=pass' * evaluates}"
    with fresh_home() as home:
        home.path.mkdir()
        (home.path / "config.json").write_text(
            json.dumps({"otel": {"evaluateOnIngest": evaluates}})
        )
        server = home.serve()
        return _rate(server.url, lambda: server.ask(query).json()["total"] * SPANS_A_TRACE)


def _phoenix_rate() -> float:
    python = peer_python("PHOENIX_PYTHON")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise UnavailableError("Phoenix listens on every interface: use a network namespace")
    with fresh_home() as home:
        start_peer(
            home,
            [python, "-m", "phoenix.server.main", "serve"],
            stdout=subprocess.DEVNULL,
            PHOENIX_HOST="127.0.0.1",
            PHOENIX_WORKING_DIR=str(home.scratch),
            PHOENIX_TELEMETRY_ENABLED="false",
            PHOENIX_ALLOW_EXTERNAL_RESOURCES="false",
        )
        wait_for(_phoenix_answers)
        return _rate(_PHOENIX_URL, lambda: _phoenix_spans(home.scratch / "phoenix.db"))


def _phoenix_answers() -> bool:
    with suppress(OSError), closing(Client(_PHOENIX_URL)) as client:
        return client.ask("/healthz").status == 200
    return False


def _phoenix_spans(database: Path) -> int:
    # Counting through its API would take time from its ingest.
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        return connection.execute("SELECT count(*) FROM spans").fetchone()[0]
