"""Read a table so that each cell follows its column's heading, as a labelled value does."""

from collections.abc import Iterator

from iris_core import Edit, Scanner, Text

from .shape import compiled

_HEADING = (
    r"(?:ssn|social security|dob|date.of.birth|birth.?date|mrn|medical.record|passport|phone|mobile"
    r"|card)(?:.(?:number|no\.?|#))?"
)
_HEADINGS = Scanner(
    {"heading": rf"[|,\t][ *]*{_HEADING}(?=[ *]*(?:[|,\t\r\n]))|\b{_HEADING}[,\t]"},
    ignore_case=True,
)
_DELIMITERS = "|\t,"
_LONGEST_HEADING = 30


def with_headings(text: Text) -> Text:
    """Label the cells of Markdown, TSV and CSV tables whose headings announce private data."""
    return text.edited(_labels(text)) if _HEADINGS.candidates(text) else text


def _labels(text: Text) -> Iterator[Edit]:
    read = 0
    for _, heading in _HEADINGS.scan(text):
        if heading.start() < read:
            continue
        lines = compiled(".+").finditer(text.text, text.text.rfind("\n", 0, heading.start()) + 1)
        header = next(lines)
        delimiter = next(mark for mark in _DELIMITERS if mark in header[0])
        labels = [_label(title) for title in header[0].split(delimiter)]
        read = header.end()
        for row in lines:
            cells = row[0].split(delimiter)
            if len(cells) != len(labels):
                break
            at, read = row.span()
            for label, cell in zip(labels, cells, strict=True):
                if label:
                    yield at, at, label
                at += len(cell) + 1


def _label(title: str) -> str:
    heading = compiled(rf"(?i)\b{_HEADING}[\s*]*+\Z").search(title[-_LONGEST_HEADING:])
    return f" {heading[0].strip()}: " if heading else ""
