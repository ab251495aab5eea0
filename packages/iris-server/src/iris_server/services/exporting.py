"""Stored records as lines of JSON or CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from iris_core.judging.masking import mask_json, masked_evaluation, secret_spans
from iris_core.model.evaluation import Evaluation
from iris_core.model.trace import StoredTrace

from ..store.queries import TraceQuery
from ..store.records import Judged
from .browsing import traces_by_id
from .evaluations import with_texts
from .history import Histories
from .iris import Iris
from .redaction import was_redacted
from .traces import find_trace_ids

Record = dict[str, Any]

_FIRST = ("trace_id", "timestamp", "agent_name", "verdict")
TRACE_COLUMNS = (
    *_FIRST,
    *(n for n, field in StoredTrace.model_fields.items() if n not in _FIRST and not field.exclude),
    "evaluation",
)
EVALUATION_COLUMNS = tuple(
    "id created_at trace_id reference_trace_id run_id kind eval_type verdict passed score "
    "output_text expected_text cost_usd erased_at rule_results".split()
)

_RECORDS_A_READ = 50
_GROUPING = ("session_id", "case_key", "run_id")
# A spreadsheet runs a cell that opens with one of these. The quote makes it reversible.
_OPENS_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


def trace_record(judged: Judged) -> Record:
    """Return a trace with its verdict, in a form that can be ingested again."""
    verdict = {"verdict": judged.evaluation.to_wire()["verdict"]} if judged.evaluation else {}
    record = judged.trace.to_wire() | verdict
    return record | _carried(judged.evaluation) if judged.trace.masked else record


def masked_records(iris: Iris, traces: Iterable[Judged]) -> Iterator[Record]:
    """Yield traces without their secrets. Each that lost any says so, and brings its verdict."""
    maskers = iris.evaluator.maskers
    # Names that look alike once masked are told apart by a number.
    numbers: dict[str, int] = {}
    for judged in traces:
        plain = judged.trace.to_wire()
        masked = mask_json(plain, maskers, secret_spans(judged.evaluation))
        if masked == plain:
            yield trace_record(judged)
            continue
        for key in _GROUPING:
            if masked.get(key) != plain.get(key):
                masked[key] = (
                    f"{masked[key][:150]} #{numbers.setdefault(plain[key], len(numbers) + 1)}"
                )
        if masked.get("external_id") != plain.get("external_id"):
            masked["external_id"] = plain["trace_id"]
        shown = judged.evaluation and masked_evaluation(judged.evaluation, maskers)
        verdict = {"verdict": shown.to_wire()["verdict"]} if shown else {}
        yield masked | {"masked": True} | verdict | _carried(shown)


def _carried(evaluation: Evaluation | None) -> Record:
    """A masked trace cannot be judged again, so it takes what fired along."""
    if evaluation is None:
        return {}
    brief = {"rule_results": evaluation.failures, "categories": None, "interpretations": None}
    return {"evaluation": evaluation.model_copy(update=brief).to_wire()}


def trace_records(iris: Iris) -> Iterator[Record]:
    """Yield every trace as it is stored, secrets included, in the order of storing."""
    last = 0
    while True:
        with iris.store.reading() as db:
            if not (ids := db.traces.ids_after(last, _RECORDS_A_READ)):
                return
            page, last = db.traces.get_all(list(ids.values())), max(ids)
        yield from map(trace_record, page)


def evaluation_records(iris: Iris) -> Iterator[Record]:
    """Yield every evaluation, in the order of storing."""
    last = 0
    while True:
        with iris.store.reading() as db:
            if not (found := db.evaluations.after(last, _RECORDS_A_READ)):
                return
            page, last = with_texts(db, list(found.values())), max(found)
        yield from (stored.record().to_wire() for stored in page)


def labelled_cases(iris: Iris, query: TraceQuery) -> Iterator[Record]:
    """Yield each marked trace as a case for `iris proof`. What was resolved was a real fault."""
    histories = Histories(iris.store.reading)
    with iris.store.reading() as db:
        labels = db.findings.labels()
    everything = query.model_copy(update={"offset": 0, "limit": 2**62})
    for trace_id in filter(labels.__contains__, find_trace_ids(iris, everything)[0]):
        judged = traces_by_id(iris, [trace_id]).get(trace_id)
        if judged is None or judged.evaluation is None or was_redacted(judged):
            continue
        rules = {result.rule_name for result in judged.evaluation.failures}
        if own := {rule: is_real for rule, is_real in labels[trace_id].items() if rule in rules}:
            history = [turn.to_wire() for turn in histories.before(judged.trace)]
            yield {
                "id": trace_id,
                "trace": judged.trace.to_wire(),
                "history": history,
                "labels": own,
            }


def json_lines(records: Iterable[Record]) -> Iterator[str]:
    """Yield a line for each record. It is ASCII, so that no tool can find a line break in it."""
    return (json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def csv_lines(records: Iterable[Record], columns: Sequence[str]) -> Iterator[str]:
    """Yield a heading, then a row for each record. A verdict is its state; objects are JSON."""
    yield _row(columns)
    for record in records:
        flat = {**record, "verdict": record.get("verdict", {}).get("state")}
        yield _row([_cell(flat.get(column)) for column in columns])


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    # The quote also tells a blank text from a field that was left out.
    return f"'{value}" if value.startswith(_OPENS_FORMULA) or not value.strip() else value


def _row(cells: Sequence[str]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow(cells)
    return row.getvalue()
