"""Files, folders and stdin as a stream of traces and rejections."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, cast

from ..errors import InvalidTraceError, IrisError, suggestion
from ..model.fields import too_deep
from ..model.limits import Limits
from ..model.parse import parse_trace
from ..model.trace import Trace
from .copies import Copies
from .history import History
from .json_stream import JsonStream, NotJsonError, UnfinishedError
from .loose import nests_within, obj, objects
from .native import IrisReader
from .notices import noticing
from .reader import Document, Reader
from .sources import CHUNK, STDIN, Workbook, content_of, files_in
from .table import find_header, rows

_DETECTION_RECORDS = 200
_FAULTS_IN_A_ROW = 1000
_IRIS = IrisReader()


@dataclass(frozen=True)
class Record:
    """One trace, or one rejection. `history` is the session's earlier turns in this input."""

    file: str
    line: int
    trace: Trace | None
    error: str | None
    history: tuple[Trace, ...] = ()


def read_records(
    paths: Sequence[str], *, readers: Iterable[Reader], limits: Limits, format: str | None = None
) -> Iterator[Record]:
    """Stream the traces in files and folders, or in stdin for no path or `-`.

    Whatever cannot be read becomes a rejection. Only an unknown `format` raises `IrisError`.
    `readers` is left untouched while the input is in Iris's own format.
    """
    others = cache(lambda: [reader for reader in readers if reader.name != _IRIS.name])
    forced = None if format is None else _named(format, [_IRIS, *others()])
    files = files_in(paths, partial(holds_records, limits=limits))
    opened = (_open(file, others, forced, limits) for file in files)
    return _records(opened, limits)


def traces_in(value: Any, readers: Sequence[Reader], limits: Limits) -> list[Trace] | None:
    """Read a decoded JSON value as a file's would be. Return None if no reader knows it."""
    listed = value if isinstance(value, list) else [value]
    sample = objects(listed)[:_DETECTION_RECORDS]
    reader = next((r for record in sample for r in readers if r.recognizes(record)), None)
    if reader is None:
        return None
    documents = (Document("", 1, item, n * (listed is value)) for n, item in enumerate(listed, 1))
    records = list(_records(iter([(reader, documents)]), limits))
    if error := next((record.error for record in records if record.error), None):
        raise InvalidTraceError(error)
    return [record.trace for record in records if record.trace]


def holds_records(file: str, limits: Limits) -> bool:
    """Whether a file opens as a table or as JSON objects do, and not as prose."""
    with noticing(lambda _: None):
        opening = next(documents_in(file, limits), None)
    return opening is not None and len(obj(opening.value)) > 1


def _named(format: str, readers: Sequence[Reader]) -> Reader:
    choices = {alias: reader for reader in readers for alias in reader.aliases}
    choices |= {reader.name: reader for reader in readers}
    if format not in choices:
        raise IrisError(f"unknown format '{format}'. {suggestion(format, choices)}")
    return choices[format]


def _records(
    opened: Iterator[tuple[Reader, Iterator[Document]]], limits: Limits
) -> Iterator[Record]:
    history, copies = History(), Copies()
    for reader, files in groupby(opened, key=lambda file: file[0]):
        streams = (documents for _, documents in files)
        # A reader that gives up on a file starts afresh with the files that remain.
        for documents in streams:
            joined = chain(documents, chain.from_iterable(streams if reader.joins_files else ()))
            for document in _read(reader, joined, limits):
                record = _record(document, limits, history)
                # A copy still counts as the past of the session that repeats it.
                if not (record.trace and copies.repeats(record.trace)):
                    yield record


def _record(document: Document, limits: Limits, history: History) -> Record:
    file, line, value, item = document
    try:
        if isinstance(value, IrisError):
            raise value
        trace = value if isinstance(value, Trace) else parse_trace(value, limits)
    except IrisError as error:
        return Record(file, line, None, f"item {item}: {error}" if item else str(error))
    return Record(file, line, trace, None, history.add(trace))


def _read(reader: Reader, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
    """Run a reader on the sound documents, and pass on the broken ones in their place."""
    faults: deque[Document] = deque()
    last = Document("", 1, None)

    def sound() -> Iterator[Document]:
        nonlocal last
        for last in documents:
            # Validation finds this in Iris's own traces, without a second walk over them.
            if reader.name != _IRIS.name and not nests_within(last.value, limits.nesting):
                faults.append(last.holding(too_deep(limits)))
            elif not isinstance(last.value, IrisError):
                yield last
            elif not (reader.still_written and isinstance(last.value, UnfinishedError)):
                faults.append(last)

    try:
        for result in reader.read(sound(), limits):
            while faults:
                yield faults.popleft()
            yield result
    except IrisError as error:
        faults.append(last.holding(error))
    except Exception as error:  # A pack's reader must not end the run, or quote the input.
        message = f"the {reader.name} reader crashed ({type(error).__name__}) and read no further"
        faults.append(last.holding(IrisError(message)))
    yield from faults


def _open(
    file: str, others: Callable[[], Sequence[Reader]], forced: Reader | None, limits: Limits
) -> tuple[Reader, Iterator[Document]]:
    documents = documents_in(file, limits)
    if forced:
        return forced, documents
    seen: list[Document] = []
    for document in islice(documents, _DETECTION_RECORDS):
        seen.append(document)
        record = next(iter(objects(document.value)), document.value)
        if isinstance(record, dict) and _IRIS.recognizes(record):
            return _IRIS, chain(seen, documents)
        for reader in others() if isinstance(record, dict) else ():
            if reader.recognizes(record):
                return reader, chain(seen, documents)
    values = [document.value for document in seen]
    if all(map(_is_damaged, values)) or any(map(_resembles_trace, values)):
        return _IRIS, chain(seen, documents)
    return _IRIS, iter([Document(file, seen[0].line, _unknown_format([_IRIS, *others()]))])


def _is_damaged(value: object) -> bool:
    return isinstance(value, IrisError) and not isinstance(value, NotJsonError)


def _resembles_trace(value: object) -> bool:
    return isinstance(value, dict) and not {"input", "output", "tool_calls"}.isdisjoint(value)


def _unknown_format(readers: Iterable[Reader]) -> IrisError:
    names = ", ".join(name for reader in readers for name in (reader.name, *reader.aliases))
    return InvalidTraceError(
        f"unknown format. Known formats: {names}. An Iris trace is a JSON object with "
        "agent_name; --from FORMAT forces a format."
    )


def documents_in(file: str, limits: Limits) -> Iterator[Document]:
    """Yield a file's JSON values or rows. One that cannot be read holds an `IrisError`."""
    line, faults = 1, 0
    try:
        for document in _parsed(file, limits):
            yield document
            line = document.line
            faults = faults + 1 if isinstance(document.value, IrisError) else 0
            if faults == _FAULTS_IN_A_ROW:
                raise IrisError(f"{faults:,} bad records in a row; the rest was not read")
    except IrisError as error:
        yield Document(file, line, error)


def _parsed(file: str, limits: Limits) -> Iterable[Document]:
    content = content_of(file, limits)
    if isinstance(start := next(content, ""), Workbook):
        from .workbooks import workbook_rows

        return workbook_rows(file, start, limits)
    chunks = cast(Iterator[str], content)
    # JSON is told by its first character, so a trace on a pipe is read as soon as it arrives.
    while len(start) < CHUNK and not start.lstrip().startswith(("{", "[")):
        if not (chunk := next(chunks, "")):
            break
        start += chunk
    text = chain([start], chunks)
    header = find_header(start)
    if header:
        return rows(file, text, header, limits)
    return JsonStream(file, text, limits, 0 if file == STDIN else Path(file).stat().st_size)
