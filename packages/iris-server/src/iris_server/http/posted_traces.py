"""Read the body of `POST /traces`: one trace, an array of them, or one a line."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from litestar.exceptions import HTTPException

from iris_core.errors import InvalidTraceError, LimitError
from iris_core.model.parse import parse_trace
from iris_core.model.trace import Trace

from ..services.decoding import check_containers
from .endpoint import Call
from .responses import InvalidRequestError

_LINE_TYPES = ("ndjson", "jsonl")
_MOST_FAULTS = 20


def posted_traces(call: Call) -> Trace | list[Trace]:
    """Return the traces, or raise an error that names each bad one."""
    if any(kind in call.headers.get("content-type", "").lower() for kind in _LINE_TYPES):
        check_containers(call.content, call.runtime)
        return _batch(call, "line", _lines(call.content))
    try:
        sent = call.decoded(call.content)
    except InvalidTraceError as error:
        if isinstance(error, LimitError) or not _opens_with_a_record(call):
            raise
        return _batch(call, "line", _lines(call.content))
    if isinstance(sent, list):
        return _batch(call, "index", enumerate(sent))
    try:
        return parse_trace(sent, call.iris.settings.limits)
    except InvalidTraceError as error:
        raise InvalidRequestError(str(error), [_fault(error)]) from None


def _lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(io.BytesIO(content), 1) if line.strip())


def _opens_with_a_record(call: Call) -> bool:
    try:
        return isinstance(call.decoded(call.content.lstrip().partition(b"\n")[0]), dict)
    except InvalidTraceError:
        return False


def _batch(call: Call, unit: str, placed: Iterable[tuple[int, Any]]) -> list[Trace]:
    limit = call.iris.server.security.batch_traces
    records = list(islice(placed, limit + 1))
    if len(records) > limit:
        message = f"more than {limit:,} traces in one request (setting security.batchTraces)"
        raise HTTPException(message, status_code=413)
    if not records:
        raise InvalidTraceError("the batch holds no trace")
    traces, faults = [], []
    for place, record in records:
        try:
            decoded = call.decoded(record) if isinstance(record, bytes) else record
            traces.append(parse_trace(decoded, call.iris.settings.limits))
        except InvalidTraceError as error:
            faults.append({unit: place, **_fault(error)})
    if faults:
        first = f"{unit} {faults[0][unit]}: {faults[0]['message']}"
        message = f"nothing was stored, as {len(faults):,} of {len(records):,} are invalid. {first}"
        raise InvalidRequestError(message, faults[:_MOST_FAULTS])
    return traces


def _fault(error: InvalidTraceError) -> dict[str, Any]:
    return {"field": error.field or "", "message": str(error)}
