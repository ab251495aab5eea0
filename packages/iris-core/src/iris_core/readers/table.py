"""Cut the text of a CSV file into rows."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import InvalidTraceError
from ..model.expect import Expect
from ..model.limits import Limits
from ..model.parse import too_large
from ..model.trace import Trace
from .reader import Document
from .sources import NOT_UTF8, is_misencoded

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20
_BLANK_ROW_SIZE = 4
_LARGEST_C_LONG = 2**31 - 1
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s-]+")
INPUT_HEADINGS = ("prompt", "question", "query", "user_input", "user_message")
_HEADINGS = {*Trace.model_fields, *Expect.model_fields, "turns", "run_type"}
_LOOSE_HEADINGS = {*INPUT_HEADINGS, "answer", "response", "completion", "reply"}


class Row(dict[str, str]):
    """The cells of one row, by the heading of their column."""

    delimiter = ","


class Header(NamedTuple):
    """Where a table's headings are, what separates its cells, and whether spaces follow that."""

    line: int
    delimiter: str
    padded: bool


def column_name(heading: str) -> str:
    """Return the field that a heading such as `Agent Name` stands for."""
    return _WORD_BREAK.sub("_", heading.strip()).lower()


def find_header(start: str) -> Header | None:
    """Return the early line that names the most trace fields, if the text is a table."""
    if start.lstrip().startswith(("{", "[")):
        return None
    best, most = None, 0
    for number, line in enumerate(start.split("\n", _TITLE_LINES)[:_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            names = {column_name(cell.strip(' "')) for cell in line.split(delimiter)}
            known = 2 * len(names & _HEADINGS) + (len(names & _LOOSE_HEADINGS) > 1)
            if known > most:
                best, most = Header(number, delimiter, f"{delimiter} " in line), known
    return best


def rows(file: str, chunks: Iterator[str], header: Header, limits: Limits) -> Iterator[Document]:
    """Yield a document for each row that is not blank."""
    lines = _Lines(chunks, limits)
    text = iter(lines)
    for _ in range(header.line - 1):
        next(text)
    csv.field_size_limit(max(csv.field_size_limit(), min(limits.trace_bytes, _LARGEST_C_LONG)))
    table = csv.reader(
        text, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True
    )
    headings: list[str] = []
    while True:
        line = header.line + table.line_num
        try:
            cells = next(table, None)
        except csv.Error as error:
            message = f"not valid CSV: {error}. Is a quote left open, or the file cut short?"
            yield Document(file, line, InvalidTraceError(message))
            lines.row_size = 0
            continue
        if cells is None:
            return
        stripped = [cell.strip() for cell in cells]
        if not any(stripped):
            # Blank rows cost time too, so a long run of them counts toward the limit.
            lines.row_size += _BLANK_ROW_SIZE
            continue
        lines.row_size = 0
        if not headings:
            headings = _checked(stripped)
        elif [cell.lstrip("\ufeff") for cell in stripped] != headings:
            yield Document(file, line, _row(headings, cells, header.delimiter))


def _checked(headings: list[str]) -> list[str]:
    seen = set()
    for name in filter(None, map(column_name, headings)):
        if name in seen:
            raise InvalidTraceError(f"two columns are named {name[:80]}. Rename or remove one.")
        seen.add(name)
    return headings


def _row(headings: list[str], cells: list[str], delimiter: str) -> Row | InvalidTraceError:
    if any(map(is_misencoded, cells)):
        return InvalidTraceError(f'{NOT_UTF8} In Excel, that is "CSV UTF-8".')
    if len(cells) > len(headings) or any(headings[len(cells) :]):
        return InvalidTraceError(
            f"the row has {len(cells)} cells, but the header has {len(headings)}. "
            "Put quotes around a cell that holds the separator or a line break."
        )
    row = Row((heading, cell) for heading, cell in zip(headings, cells, strict=False) if heading)
    row.delimiter = delimiter
    return row


class _Lines:
    """The lines of a text. Reading stops once `row_size`, which the caller resets, is too large."""

    def __init__(self, chunks: Iterator[str], limits: Limits) -> None:
        self.row_size = 0
        self._chunks = chunks
        self._limits = limits

    def __iter__(self) -> Iterator[str]:
        pieces: list[str] = []
        for chunk in self._chunks:
            for piece in re.findall(r"[^\n]*+\n|[^\n]++", chunk):
                self.row_size += len(piece)
                if self.row_size > self._limits.trace_bytes:
                    raise too_large(self._limits)
                pieces.append(piece)
                if piece.endswith("\n"):
                    yield "".join(pieces)
                    pieces = []
        yield "".join(pieces)
