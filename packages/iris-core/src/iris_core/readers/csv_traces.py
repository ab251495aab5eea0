"""Tables whose rows are traces, and the data sets of other evaluation tools."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, ClassVar

from ..errors import InvalidTraceError, nearest
from ..model.limits import Limits
from ..model.parse import load_json
from ..model.trace import TokenUsage, Trace
from .cells import (
    AmbiguousDateError,
    DateOrder,
    is_missing,
    iso_time,
    listed,
    order_shown_by,
    plain_number,
    refuse_grouping_point,
)
from .columns import SOURCES, aliases_in, column_name, is_data_set
from .loose import Object, amount, as_text, decoded, first, label, obj
from .notices import notice, unplaced
from .reader import Document, Reader
from .table import Row

_TEXTS = ("input", "output", "expected")
_JSON = (
    *("messages", "tool_calls", "tools", "spans", "model_calls", "truncated"),
    *("token_usage", "cost_estimate", "metadata", "capture", "expect", "evaluation"),
)
_TOKENS = (*TokenUsage.model_fields, "input_tokens", "output_tokens")
_MEASURES = ("latency_ms", "latency_s", "cost_usd")
_FIELDS = (*Trace.model_fields, "run", "trace_id", "created_at")
_EVERYDAY_WORDS = ("tools", "messages", "capture", "metadata", "truncated")
_QUIET = ("model", "system_prompt", "error", "id", "name", "time")
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r\n']|\s*$)")
_MOST_HELD = 64 * 1024 * 1024


class CsvReader(Reader):
    """A trace for each row. Columns that are no trace field go into `metadata`."""

    name = "csv"
    aliases: ClassVar[tuple[str, ...]] = ("xlsx",)

    def recognizes(self, record: Object) -> bool:
        return isinstance(record, Row)

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        orders: set[DateOrder] = set()
        for document, cells in _with_dates_settled(map(_named, documents), orders):
            try:
                if not _is_totals(cells):
                    if getattr(document.value, "delimiter", "") == ";":
                        for name in _MEASURES:
                            refuse_grouping_point(name, cells.get(name, ""))
                    order = next(iter(orders)) if len(orders) == 1 else None
                    yield document.holding(_fields(cells, order, limits))
            except InvalidTraceError as error:
                yield document.holding(error)


class DataSetReader(CsvReader):
    """A trace for each object that names its fields as Ragas or DeepEval does."""

    name = "dataset"
    aliases = ("ragas", "deepeval")

    def recognizes(self, record: Object) -> bool:
        is_exchange = isinstance(decoded(record.get("response")), dict) or "messages" in record
        return not is_exchange and is_data_set(list(map(column_name, record)))


class _Cells(dict[str, Any]):
    """A row by field. `renamed` has the columns' own names for the fields that aliases gave."""

    renamed: dict[str, str]


def _named(document: Document) -> tuple[Document, _Cells]:
    row = document.value
    if not isinstance(row, dict):
        raise InvalidTraceError("no header row names a trace field, such as input or output")
    names = tuple(map(column_name, row))
    renamed = {} if "trace_id" in names and "created_at" in names else aliases_in(names)
    fields = {alias: field for field, alias in renamed.items()}
    cells = _Cells(zip((fields.get(name, name) for name in names), row.values(), strict=True))
    cells.renamed = renamed
    if not {"output", "tool_calls", "spans"}.intersection(cells):
        slip = nearest("output", names) and nearest("output", set(names) - {"input"})
        raise InvalidTraceError(
            f"unknown column {slip}. Did you mean 'output'?"
            if slip
            else "no column is named output. Rename the one that holds the answers."
        )
    if renamed.get("timestamp") == "date" and ":" in str(cells.get("time")):
        cells["timestamp"] = f"{cells['timestamp']} {cells.pop('time')}"
    return document, cells


def _with_dates_settled(
    rows: Iterator[tuple[Document, _Cells]], orders: set[DateOrder]
) -> Iterator[tuple[Document, _Cells]]:
    """From a date with two readings on, hold rows back until one shows what comes first."""
    held: list[tuple[Document, _Cells]] = []
    size = 0
    for row in rows:
        date = as_text(row[1].get("timestamp"))
        if order := order_shown_by(date):
            orders.add(order)
        if not orders and size < _MOST_HELD and (held or _is_ambiguous(date)):
            held.append(row)
            size += len(as_text(row[1]))
            continue
        yield from chain(held, [row])
        held.clear()
    yield from held


def _is_ambiguous(date: str) -> bool:
    try:
        iso_time(date, None)
    except InvalidTraceError as error:
        return isinstance(error, AmbiguousDateError)
    return False


def _is_totals(cells: _Cells) -> bool:
    """Whether this is the row of sums that a spreadsheet puts under a table."""
    opening = str(next(iter(cells.values()))).strip(" :").lower()
    is_named = opening in ("total", "totals", "sum", "grand total")
    return is_named and not str(cells.get("output") or "").strip()


def _fields(cells: _Cells, order: DateOrder | None, limits: Limits) -> Object:
    is_export = "trace_id" in cells and "created_at" in cells
    fields: Object = {} if is_export else {"agent_name": "agent"}
    tokens, others = {}, {}
    calls: list[Object] = []
    for name, cell in cells.items():
        if _is_absent(name, cell, is_export=is_export):
            continue
        cell = _FORMULA_GUARD.sub("", cell) if is_export and isinstance(cell, str) else cell
        if name in _TOKENS:
            tokens[name] = plain_number(name, str(cell))
        elif name in SOURCES:
            calls.insert(0, _retrieval(cell))
        elif name in ("tools_called", "expected_tools") and (
            made := list(map(_call, listed(cell)))
        ):
            calls += made if name == "tools_called" else []
            wanted = [{"tool": call["tool_name"]} for call in made if name == "expected_tools"]
            fields |= {"expect": {"calls": wanted, "order": "any"}} if wanted else {}
        elif _is_field(name, cell, is_export=is_export):
            try:
                fields |= _value(name, cell, order, limits)
            except InvalidTraceError as error:
                if name not in cells.renamed or name in _TEXTS:
                    raise
                # A column called Date or Cost may mean something else, so it costs no row.
                others[column := cells.renamed[name]] = cell
                notice(f"The column '{column}' was not read in some rows: {_general(error)}")
        elif not is_export or name == "model":
            others[name] = cell
            _name_if_it_holds_words(name, cell)
    if "trace_id" in fields and not is_export:
        fields.setdefault("external_id", fields.pop("trace_id"))
    if tokens:
        fields.setdefault("token_usage", tokens)
    if calls and isinstance(fields.setdefault("tool_calls", []), list):
        fields["tool_calls"] = calls + fields["tool_calls"]
    if others and isinstance(fields.setdefault("metadata", {}), dict):
        fields["metadata"] = others | fields["metadata"]
    return fields


def _is_absent(name: str, cell: Any, *, is_export: bool) -> bool:
    if not isinstance(cell, str):
        return cell is None or cell != cell  # NaN, as pandas writes it
    # A blank answer is a fault to report, where any other blank is a field left out.
    if not cell.strip():
        return name != "output" or is_export
    return not is_export and is_missing(
        cell, is_text=name not in (*_TOKENS, *_MEASURES, *_JSON, "timestamp")
    )


def _is_field(name: str, cell: Any, *, is_export: bool) -> bool:
    if name in ("evaluation", "created_at"):
        return is_export
    if name in _EVERYDAY_WORDS or (name == "tool_calls" and amount(cell) is not None):
        return not isinstance(cell, str) or cell.lstrip().startswith(("[", "{"))
    return name in _FIELDS or name in _MEASURES


def _value(name: str, cell: Any, order: DateOrder | None, limits: Limits) -> Object:
    if name in _MEASURES:
        if (number := amount(plain_number(name, str(cell)))) is None:
            raise InvalidTraceError(f"{name}: should be a number, 0 or more", name)
        return {"latency_ms": round(number * 1000, 6)} if name == "latency_s" else {name: number}
    if name in _JSON:
        try:
            return {name: load_json(cell, limits) if isinstance(cell, str) else cell}
        except InvalidTraceError as error:
            raise InvalidTraceError(f"{name}: {error}", name) from None
    if name == "timestamp":
        return {name: iso_time(str(cell), order)}
    if name == "expected" and isinstance(cell, list):
        return {name: "\n".join(map(as_text, cell))}
    return {name: as_text(cell) if name in _TEXTS else as_text(cell).strip()}


def _retrieval(cell: Any) -> Object:
    found = [text for text in listed(cell) if text]
    return {"tool_name": "retrieve_documents", "output": found, "automatic": True}


def _call(written: Any) -> Object:
    call = obj(written) or {"name": written}
    return {
        "tool_name": label(call.get("name")) or "unnamed",
        "input": first(call, "input_parameters", "inputParameters", "args", "arguments"),
        "output": call.get("output"),
    }


def _general(error: InvalidTraceError) -> str:
    """Return a fault without the cell's own value, so that it is told once for the column."""
    return re.sub(
        r"^\w+: (?:\d+/\d+ )?", "a date " * isinstance(error, AmbiguousDateError), str(error)
    )


def _name_if_it_holds_words(name: str, cell: Any) -> None:
    is_measure = name.startswith(("cost", "latency", "duration"))
    if name not in _QUIET and (is_measure or (amount(cell) is None and not isinstance(cell, bool))):
        unplaced("column", name, _fate(name))


@lru_cache(maxsize=256)
def _fate(name: str) -> str:
    guess = nearest(name, (*_FIELDS, *_MEASURES, *SOURCES))
    return "so it goes into metadata, which is not judged" + f" (is it {guess}?)" * bool(guess)
