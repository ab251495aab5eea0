"""The rows of an Excel or OpenDocument workbook."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, time
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ..errors import IrisError, LimitError
from ..model.limits import Limits
from .notices import notice
from .reader import Document
from .table import TITLE_LINES, documents_of, known_headings

_UNPACKED_LIMITS = 16
_MOST_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,8})"[^>]{0,200}(?<!/)>')


def workbook_rows(file: str, content: bytes, limits: Limits) -> Iterator[Document]:
    """Yield the rows of each sheet that has a header. Raises `IrisError`."""
    try:
        if zipfile.is_zipfile(BytesIO(content)):
            _check_size(zipfile.ZipFile(BytesIO(content)), limits)
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        tables = 0
        for sheet in workbook.sheets_metadata:
            rows = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            scores = [known_headings(map(str, row)) for row in rows[:TITLE_LINES]]
            if any(scores) and sheet.visible == SheetVisibleEnum.Visible:
                tables += 1
                start = scores.index(max(scores))
                numbered = enumerate(rows[start:], start + 1)
                cells = ((n, list(map(_written, row))) for n, row in numbered)
                yield from documents_of(file, cells, "")
            elif rows:
                notice(
                    f"{file}: the sheet '{sheet.name}' is hidden or has no header, and was skipped."
                )
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise IrisError(
            "not a workbook that can be read. Is it damaged, or locked with a password?"
        ) from None
    if not tables:
        raise IrisError("no sheet has a header that names a field, such as input or output")


def _check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    """A sheet is held whole, as a grid that reaches to its furthest cell."""
    most = _UNPACKED_LIMITS * limits.trace_bytes
    if sum(part.file_size for part in archive.infolist()) > most:
        raise LimitError(
            f"the workbook unpacks to over {most:,} bytes ({_UNPACKED_LIMITS} times the setting "
            "limits.traceBytes). Save it as CSV."
        )
    for name in (name for name in archive.namelist() if "worksheets/" in name):
        columns = rows = 0
        for cell in _FILLED_CELL.finditer(archive.read(name)):
            column = sum((c - 64) * 26**n for n, c in enumerate(reversed(cell[1])))
            columns, rows = max(columns, column), max(rows, int(cell[2]))
        if columns * rows > _MOST_CELLS:
            raise LimitError(f"a sheet spans over {_MOST_CELLS:,} cells. Save it as CSV.")


def _written(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
