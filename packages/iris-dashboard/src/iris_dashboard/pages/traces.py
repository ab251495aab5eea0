"""Traces: search, filter, sort, page and export."""

from itertools import chain, islice
from typing import Any

from litestar import Response
from litestar.response import Stream

from iris_core.errors import IrisError
from iris_server.services import exporting
from iris_server.services.browsing import matching_traces, names
from iris_server.services.traces import get_traces
from iris_server.store.queries import TraceQuery
from iris_server.store.records import TraceHit, TracePage

from ..evidence.masking import Masking
from ..visit import TheVisit, Visit

_PAGE = 40
_FILTERS = {
    "q": "q",
    "agent": "agent_name",
    "verdict": "verdict",
    "run": "run",
    "rule": "rule",
    "session": "session",
    "case": "case_key",
    "sort": "sort_by",
    "order": "sort_order",
}
_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


def listing(visit: TheVisit) -> Response[bytes]:
    """Show a page of traces. A search that cannot be run is explained beside its box."""
    query, problem = _query(visit), None
    try:
        page = get_traces(visit.iris, query)
    except IrisError as error:
        if type(error) is not IrisError:
            raise
        page, problem = TracePage(traces=[], total=0, limit=_PAGE, offset=0), str(error)
    return visit.render(
        "traces.html",
        400 if problem else 200,
        query=query,
        page=page,
        rows=with_masking(visit, page.traces),
        problem=problem,
        names=names(visit.iris),
    )


def export(visit: TheVisit) -> Response[Any]:
    """Download every trace that the filters match, with its secrets masked."""
    suffix = visit.choice("format", *_MEDIA_TYPES)
    records = exporting.masked_records(visit.iris, matching_traces(visit.iris, _query(visit)))
    records = chain(list(islice(records, 1)), records)  # a fault is told before the download begins
    if suffix == "csv":
        lines = exporting.csv_lines(records, exporting.TRACE_COLUMNS)
    else:
        lines = exporting.json_lines(records)
    headers = {"content-disposition": f'attachment; filename="traces.{suffix}"'}
    return Stream(lines, media_type=_MEDIA_TYPES[suffix], headers=headers)


def with_masking(visit: Visit, hits: list[TraceHit]) -> list[tuple[TraceHit, Masking]]:
    """Pair each trace with the masking that its text is read through."""
    return [(hit, Masking(hit.trace, hit.evaluation, visit.iris.evaluator.maskers)) for hit in hits]


def _query(visit: Visit) -> TraceQuery:
    filters = {field: visit.params.get(name) for name, field in _FILTERS.items()}
    return visit.query(TraceQuery, _PAGE, **filters)
