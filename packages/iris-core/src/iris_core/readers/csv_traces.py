"""A CSV file whose columns are trace fields."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from ..errors import InvalidTraceError
from ..model.limits import Limits
from ..model.parse import load_json
from ..model.trace import TokenUsage, Trace
from .loose import Object
from .reader import Document, Reader
from .table import INPUT_HEADINGS, Row, column_name

_TEXTS = ("input", "output", "expected")
_JSON = (
    *("messages", "tool_calls", "tools", "spans", "model_calls"),
    *("token_usage", "cost_estimate", "metadata", "capture", "expect", "truncated", "evaluation"),
)
_TOKENS = (*TokenUsage.model_fields, "input_tokens", "output_tokens")
_MEASURES = ("latency_ms", "cost_usd")
_NUMBERS = (*_MEASURES, *_TOKENS)
_FIELDS = (*Trace.model_fields, "run", "trace_id", "created_at")
_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(?:\d{1,2}|\d{4,})")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.']\d{3})+")
_GROUPED_WITH_POINT = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+\.\d+")
_ONE_POINT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_DAY_NUMBER = re.compile(r"\d{1,8}(?:[.,]\d+)?")
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r\n']|\s*$)")


class CsvReader(Reader):
    """A trace for each row. Columns that are no trace field go into `metadata`."""

    name = "csv"

    def recognizes(self, record: Object) -> bool:
        return isinstance(record, Row)

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        for document in documents:
            if not isinstance(document.value, Row):
                raise InvalidTraceError(
                    "no header row names a trace field, such as input or output"
                )
            names = _column_names(tuple(document.value))
            try:
                cells = dict(zip(names, document.value.values(), strict=True))
                if not _is_totals(cells):
                    if document.value.delimiter == ";":
                        _refuse_grouping_points(cells)
                    yield document.holding(_fields(cells, limits))
            except InvalidTraceError as error:
                yield document.holding(error)


@lru_cache(maxsize=8)
def _column_names(headings: tuple[str, ...]) -> list[str]:
    names = [column_name(heading) for heading in headings]
    inputs = [name for name in names if name in INPUT_HEADINGS]
    if "input" not in names and len(inputs) == 1:
        names[names.index(inputs[0])] = "input"
    for name in names:
        slips = get_close_matches(name, set(_FIELDS).difference(names), n=1, cutoff=0.82)
        if slips and name not in (*_FIELDS, *_NUMBERS):
            raise InvalidTraceError(f"unknown column {name}. Did you mean '{slips[0]}'?")
    if not {"output", "tool_calls", "spans"}.intersection(names):
        raise InvalidTraceError("no column is named output. Rename the one that holds the answers.")
    return names


def _is_totals(cells: dict[str, str]) -> bool:
    """Whether this is the row of sums that a spreadsheet puts under a table."""
    opening = next(iter(cells.values())).strip(" :").lower()
    return opening in ("total", "totals", "sum") and not cells.get("output", "").strip()


def _refuse_grouping_points(cells: dict[str, str]) -> None:
    """Where spreadsheets separate cells by semicolons, 1.250 is usually over a thousand."""
    for name in _MEASURES:
        if _ONE_POINT.fullmatch(cells.get(name, "").strip()):
            message = f"{name}: a point here may mark decimals or thousands. Write 1250 or 1,25"
            raise InvalidTraceError(message, name)


def _fields(cells: dict[str, str], limits: Limits) -> Object:
    is_export = "trace_id" in cells and "created_at" in cells
    fields: Object = {} if "agent_name" in cells else {"agent_name": "agent"}
    tokens, others = {}, {}
    for name, cell in cells.items():
        # A blank answer is a fault to report, where any other blank is a field left out.
        if not cell.strip() and (name != "output" or is_export):
            continue
        cell = _FORMULA_GUARD.sub("", cell) if is_export else cell
        if name in _TOKENS:
            tokens[name] = plain_number(name, cell)
        elif name in _FIELDS or (is_export and name == "evaluation"):
            fields[name] = _value(name, cell, limits)
        elif not is_export or name == "model":
            others[name] = cell
    if "trace_id" in fields and not is_export:
        fields.setdefault("external_id", fields.pop("trace_id"))
    if tokens:
        fields.setdefault("token_usage", tokens)
    if others and isinstance(fields.setdefault("metadata", {}), dict):
        fields["metadata"] = others | fields["metadata"]
    return fields


def _value(name: str, cell: str, limits: Limits) -> Any:
    if name in _NUMBERS:
        return plain_number(name, cell)
    if name in _JSON:
        try:
            return load_json(cell, limits)
        except InvalidTraceError as error:
            raise InvalidTraceError(f"{name}: {error}", name) from None
    if name == "timestamp":
        return _timestamp(cell.strip())
    return cell if name in _TEXTS else cell.strip()


def _timestamp(cell: str) -> str:
    # A spreadsheet's day number would pass for seconds since 1970.
    if _DAY_NUMBER.fullmatch(cell) or not cell[:4].isdigit():
        raise InvalidTraceError("timestamp: write it year first, as 2026-01-31 14:05", "timestamp")
    return cell.replace("/", "-")


def plain_number(name: str, cell: str) -> str:
    """Return a number as a spreadsheet shows it, in the plain form that validation reads."""
    text = re.sub(r"(?<=\d) (?=\d{3}\b)", "", normalize("NFKC", cell).strip("$ \t"))
    if name.endswith(("tokens", "steps")) and _GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    if _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    if _GROUPED_WITH_POINT.fullmatch(text):
        return text.replace(",", "")
    if "," in text:
        message = f"{name}: a comma here may mark decimals or thousands. Write it as 1234.5"
        raise InvalidTraceError(message, name)
    return text
