"""`GET /metrics`, for Prometheus. What is stored is a gauge, since deleting traces lowers it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from litestar import get
from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    Metric,
    SummaryMetricFamily,
)
from prometheus_client.registry import Collector

from iris_core.judging.masking import mask_text

from ..services.iris import Iris
from ..services.spend import spent_today
from .binding import TheIris
from .guard import READ

_MOST_NAMES = 50
_LONGEST_NAME = 80
_OTHER = "(other)"
_OUTCOMES = ("created", "revised", "unchanged", "deleted")

Rows = Sequence[dict[str, Any]]


@get("/metrics", media_type="text/plain; version=0.0.4", opt=READ, sync_to_thread=True)
def get_metrics(iris: TheIris) -> bytes:
    """Answer with the figures in Prometheus's text format."""
    return generate_latest(_Figures(iris))


class _Figures(Collector):
    def __init__(self, iris: Iris) -> None:
        self._iris = iris

    def collect(self) -> Iterator[Metric]:
        iris, meter = self._iris, self._iris.meter
        with iris.store.reading() as db:
            traces = db.totals.sums("trace_totals", by=["agent_name", "verdict"])
            findings = db.totals.sums("finding_totals", by=["agent_name", "rule", "status"])
            queues = {"alerts": db.alerts.waiting(), "arriving": db.arriving.count()}
        agent, rule = (
            self._bounded(traces, "agent_name", "traces"),
            self._bounded(findings, "rule", "findings"),
        )
        yield _gauge(
            "iris_traces",
            "Stored traces, by their current verdict.",
            ["agent", "verdict"],
            (((agent(row), row["verdict"] or "none"), row["traces"]) for row in traces),
        )
        yield _gauge(
            "iris_findings",
            "Stored traces that each rule fired on.",
            ["agent", "rule", "status"],
            (((agent(row), rule(row), row["status"]), row["findings"]) for row in findings),
        )
        for measure, about in {"cost_usd": "cost", "tokens": "used"}.items():
            sums = (((agent(row),), row[measure]) for row in traces)
            yield _gauge(f"iris_{measure}", f"What the stored traces {about}.", ["agent"], sums)
        queues["writes"] = iris.store.waiting
        queues["otlp_export"] = iris.exporter.waiting if iris.exporter else 0
        lengths = (((name,), length) for name, length in queues.items())
        yield _gauge("iris_queue_length", "What is waiting.", ["queue"], lengths)
        yield GaugeMetricFamily("iris_judge_spend_usd", "Spent in this UTC day.", spent_today(iris))
        budget = iris.server.judge.daily_budget_usd
        yield GaugeMetricFamily("iris_judge_budget_usd", "The budget of a UTC day.", budget)
        ingested = CounterMetricFamily(
            "iris_ingested_traces", "Taken by this process.", labels=["outcome"]
        )
        for outcome in _OUTCOMES:
            ingested.add_metric([outcome], meter.traces[outcome])
        yield ingested
        about = "Judging and storing a batch."
        yield SummaryMetricFamily("iris_ingest_seconds", about, meter.batches, meter.seconds)

    def _bounded(self, rows: Rows, key: str, measure: str) -> Callable[[dict[str, Any]], str]:
        """Return what labels a row. Only the commonest names are kept, and those are masked."""
        counts: Counter[str] = Counter()
        for row in rows:
            counts[row[key]] += row[measure]
        maskers = self._iris.evaluator.maskers
        kept = {
            n: mask_text(n, maskers)[:_LONGEST_NAME] for n, _ in counts.most_common(_MOST_NAMES)
        }
        return lambda row: kept.get(row[key], _OTHER)


def _gauge(
    name: str, about: str, labels: list[str], samples: Iterable[tuple[tuple[str, ...], float]]
) -> Metric:
    sums: dict[tuple[str, ...], float] = {}
    for values, amount in samples:
        sums[values] = sums.get(values, 0) + amount
    family = GaugeMetricFamily(name, about, labels=labels)
    for values, amount in sorted(sums.items()):
        family.add_metric(values, round(amount, 10))
    return family
