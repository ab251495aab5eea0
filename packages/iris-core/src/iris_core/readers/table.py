"""Cut the text of a CSV file into rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import InvalidTraceError
from ..model.expect import Expect
from ..model.limits import Limits
from ..model.parse import too_large
from ..model.trace import Trace
from .columns import column_name, field_of
from .notices import notice
from .reader import Document
from .sources import NOT_UTF8, is_misencoded

_DELIMITERS = ",;\t|"
TITLE_LINES = 20
_LONGEST_HEADING = 100
_BLANK_ROW_SIZE = 4
_LARGEST_C_LONG = 2**31 - 1
_HEADINGS = {*Trace.model_fields, *Expect.model_fields, "turns", "run_type", "context.trace_id"}


class Row(dict[str, str]):
    """The cells of one row, by the heading of their column."""

    delimiter = ","


class Header(NamedTuple):
    """Where a table's headings are, what separates its cells, and whether spaces follow that."""

    line: int
    delimiter: str
    padded: bool


def known_headings(cells: Iterable[str]) -> int:
    """Return how much a row looks like a header. One everyday word alone is not enough."""
    names = {column_name(cell) for cell in cells if len(cell) < _LONGEST_HEADING}
    aliased = {field_of(name) for name in names} - {None}
    own = len(names & _HEADINGS)
    return 2 * own + (len(aliased) if own or len(aliased) > 1 else 0)


def find_header(start: str) -> Header | None:
    """Return the early line that names the most trace fields, if the text is a table."""
    if start.lstrip().startswith(("{", "[")):
        return None
    best, most = None, 0
    for number, line in enumerate(start.split("\n", TITLE_LINES)[:TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            known = known_headings(cell.strip(' "') for cell in line.split(delimiter))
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

    def numbered() -> Iterator[tuple[int, list[str] | InvalidTraceError]]:
        while True:
            line = header.line + table.line_num
            try:
                cells = next(table, None)
            except csv.Error as error:
                message = f"not valid CSV: {error}. Is a quote left open, or the file cut short?"
                lines.row_size = 0
                yield line, InvalidTraceError(message)
                continue
            if cells is None:
                return
            # Blank rows cost time too, so a long run of them counts toward the limit.
            lines.row_size = 0 if "".join(cells).strip() else lines.row_size + _BLANK_ROW_SIZE
            yield line, cells

    return documents_of(file, numbered(), header.delimiter)


def documents_of(
    file: str, numbered: Iterable[tuple[int, list[str] | InvalidTraceError]], delimiter: str
) -> Iterator[Document]:
    """Take the first row for the header, and yield each later one that is not blank."""
    headings: list[str] = []
    for line, cells in numbered:
        if isinstance(cells, InvalidTraceError):
            yield Document(file, line, cells)
        elif not any(stripped := [cell.strip() for cell in cells]):
            continue
        elif not headings:
            headings = _checked(stripped)
        elif [cell.lstrip("\ufeff") for cell in stripped] != headings:
            yield Document(file, line, _row(headings, cells, delimiter))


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
    if any(
        " " in cell.strip() for heading, cell in zip(headings, cells, strict=False) if not heading
    ):
        notice("A column with no heading holds text, which was not read.")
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
