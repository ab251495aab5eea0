"""OTLP ingest until the spans can be read back, against Arize Phoenix. Both store in SQLite."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from random import Random

from .comparing import peer_python, start_peer
from .harness import TRACES, Client, Row, UnavailableError, fresh_home, wait_for
from .spans import SPANS_A_TRACE, export_request

_TRACES_A_REQUEST = 170  # an OpenTelemetry SDK sends up to 512 spans at once
_REQUESTS = 12
_PROTOBUF = {"content-type": "application/x-protobuf"}
_PHOENIX_URL = "http://127.0.0.1:6006"
_PHOENIX_COUNT = {"query": "{ projects { edges { node { recordCount } } } }"}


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


def _rate(url: str, readable_spans: Callable[[Client], int]) -> float:
    random = Random(1)
    warm_up, *requests = (export_request(_TRACES_A_REQUEST, random) for _ in range(1 + _REQUESTS))
    spans_a_request = _TRACES_A_REQUEST * SPANS_A_TRACE

    def store(client: Client, bodies: list[bytes]) -> None:
        wanted = readable_spans(client) + len(bodies) * spans_a_request
        for body in bodies:
            if (answer := client.ask("/v1/traces", body, _PROTOBUF)).status != 200:
                raise RuntimeError(f"{url} refused the spans: {answer.body!r}")
        while readable_spans(client) < wanted:
            time.sleep(0.5)  # asking more often would slow the server down

    with closing(Client(url)) as client:
        store(client, [warm_up])
        started = time.perf_counter()
        store(client, requests)
        return _REQUESTS * spans_a_request / (time.perf_counter() - started)


def _iris_rate(*, evaluates: bool) -> float:
    query = f"{TRACES}?limit=1{'&verdict=pass' * evaluates}"
    with fresh_home() as home:
        home.path.mkdir()
        (home.path / "config.json").write_text(
            json.dumps({"otel": {"evaluateOnIngest": evaluates}})
        )
        return _rate(home.serve().url, lambda c: c.ask(query).json()["total"] * SPANS_A_TRACE)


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
        return _rate(_PHOENIX_URL, _phoenix_spans)


def _phoenix_answers() -> bool:
    with suppress(OSError), closing(Client(_PHOENIX_URL)) as client:
        return client.ask("/healthz").status == 200
    return False


def _phoenix_spans(client: Client) -> int:
    projects = client.ask("/graphql", _PHOENIX_COUNT).json()["data"]["projects"]["edges"]
    return sum(project["node"]["recordCount"] for project in projects)
