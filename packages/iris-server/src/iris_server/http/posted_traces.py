"""Read the body of `POST /traces`: one trace, an array of them, or one a line."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from litestar.exceptions import HTTPException

from iris_core.errors import InvalidTraceError, LimitError
from iris_core.model.parse import parse_trace
from iris_core.model.trace import Trace

from ..services.decoding import check_containers, decode_request
from ..services.runtime import Runtime
from .responses import InvalidRequestError

_LINE_TYPES = ("ndjson", "jsonl")
_MOST_FAULTS = 20


def posted_traces(runtime: Runtime, body: bytes, media_type: str) -> Trace | list[Trace]:
    """Return the traces, or raise an error that names each bad one."""
    if any(kind in media_type.lower() for kind in _LINE_TYPES):
        check_containers(body, runtime)
        return _batch(runtime, "line", _lines(body))
    try:
        sent = decode_request(body, runtime)
    except InvalidTraceError as error:
        if isinstance(error, LimitError) or not _opens_with_a_record(runtime, body):
            raise
        return _batch(runtime, "line", _lines(body))
    if isinstance(sent, list):
        return _batch(runtime, "index", enumerate(sent))
    try:
        return parse_trace(sent, runtime.iris.settings.limits)
    except InvalidTraceError as error:
        raise InvalidRequestError(str(error), [_fault(error)]) from None


def _lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(io.BytesIO(content), 1) if line.strip())


def _opens_with_a_record(runtime: Runtime, body: bytes) -> bool:
    try:
        return isinstance(decode_request(body.lstrip().partition(b"\n")[0], runtime), dict)
    except InvalidTraceError:
        return False


def _batch(runtime: Runtime, unit: str, placed: Iterable[tuple[int, Any]]) -> list[Trace]:
    limit = runtime.iris.server.security.batch_traces
    records = list(islice(placed, limit + 1))
    if len(records) > limit:
        message = f"more than {limit:,} traces in one request (setting security.batchTraces)"
        raise HTTPException(message, status_code=413)
    if not records:
        raise InvalidTraceError("the batch holds no trace")
    traces, faults = [], []
    for place, record in records:
        try:
            decoded = decode_request(record, runtime) if isinstance(record, bytes) else record
            traces.append(parse_trace(decoded, runtime.iris.settings.limits))
        except InvalidTraceError as error:
            faults.append({unit: place, **_fault(error)})
    if faults:
        first = f"{unit} {faults[0][unit]}: {faults[0]['message']}"
        message = f"nothing was stored, as {len(faults):,} of {len(records):,} are invalid. {first}"
        raise InvalidRequestError(message, faults[:_MOST_FAULTS])
    return traces


def _fault(error: InvalidTraceError) -> dict[str, Any]:
    return {"field": error.field or "", "message": str(error)}
