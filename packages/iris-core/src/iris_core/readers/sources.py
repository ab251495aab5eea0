"""From paths to text: folders, stdin, gzip and encodings."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import cast

from ..errors import IrisError, LimitError
from ..model.encodings import encoding_of
from ..model.limits import Limits
from ..model.parse import too_large
from .notices import notice

STDIN = "<stdin>"
CHUNK = 1 << 16
NOT_UTF8 = "not UTF-8 text. Save the file again with the UTF-8 encoding."

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NAMED_FILES = 10
# Hidden files, and the bookkeeping that Claude Code keeps beside its transcripts.
_NO_TRACES = re.compile(r"^\.|^~\$|^sessions-index\.json$|^agent-.*\.meta\.json$")
_GZIP_MAGIC = b"\x1f\x8b"
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class Workbook(bytes):
    """The content of a spreadsheet's own file, which is no text."""


def files_in(paths: Sequence[str], holds_records: Callable[[str], bool]) -> Iterator[str]:
    """Yield each path, with a folder replaced by its trace files in order of name.

    `holds_records` is asked about a `.txt`, which may be a table that Excel saved.
    """
    for path in paths or ["-"]:
        if path == "-":
            yield STDIN
        elif os.path.isdir(path):  # noqa: PTH112
            yield from _files_under(path, holds_records) or [path]
        else:
            yield path


def content_of(file: str, limits: Limits) -> Iterator[str | Workbook]:
    """Yield a file's text as it arrives, or one `Workbook`. Raises `IrisError`."""
    if os.path.isdir(file):  # noqa: PTH112
        raise IrisError(f"the folder holds no {', '.join(_SUFFIXES)} file, gzipped or not")
    try:
        with ExitStack() as opened:
            raw = sys.stdin.buffer if file == STDIN else opened.enter_context(Path(file).open("rb"))
            yield from _decoded(file, cast(io.BufferedIOBase, raw), limits)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise IrisError("the gzip data is damaged or cut short. Copy the file again.") from None
    except UnicodeError:
        raise IrisError(NOT_UTF8) from None
    except OSError as error:
        raise IrisError(f"cannot be read: {error.strerror}") from None


def is_misencoded(text: str) -> bool:
    """Whether text from `content_of` holds bytes that were not UTF-8."""
    return not text.isascii() and _UNDECODED_BYTE.search(text) is not None


def _files_under(folder: str, holds_records: Callable[[str], bool]) -> list[str]:
    found: list[str] = []
    skipped: list[str] = []
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        skipped += [str(Path(parent, name)) for name in folders if Path(parent, name).is_symlink()]
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(name for name in names if not _NO_TRACES.search(name)):
            path, plain = str(Path(parent, name)), name.lower().removesuffix(".gz")
            is_read = plain.endswith(_SUFFIXES) or (plain.endswith(".txt") and holds_records(path))
            (found if is_read else skipped).append(path)
    if skipped := skipped + [error.filename for error in unreadable]:
        listed = ", ".join(os.path.relpath(path, folder) for path in skipped[:_NAMED_FILES])
        more = f", and {len(skipped) - _NAMED_FILES:,} more" if skipped[_NAMED_FILES:] else ""
        notice(f"Skipped in {folder}: {listed}{more}. To have one read, name it.")
    return found


def _decoded(file: str, stream: io.BufferedIOBase, limits: Limits) -> Iterator[str | Workbook]:
    data = stream.read(4)
    if data.startswith(_GZIP_MAGIC):
        stream = gzip.GzipFile(fileobj=_Rewound(data, stream))
        data = stream.read(4)
    encoding: str = json.detect_encoding(data)
    if encoding == "utf-8" and not data.lstrip().startswith((b"{", b"[")):  # JSON is Unicode.
        data += stream.read(limits.trace_bytes)
        is_whole = len(data) <= limits.trace_bytes
        if data.startswith(_WORKBOOK_MAGIC):
            if not is_whole:
                raise LimitError(f"the workbook is {too_large(limits)}. Save it as CSV.")
            yield Workbook(data)
            return
        if is_whole and (encoding := encoding_of(data)) == "cp1252":
            notice(f"{file} is not UTF-8, and was read as Windows-1252.")
    # A stray byte is kept as a surrogate, so that only the record holding it is refused.
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    lines = io.IncrementalNewlineDecoder(decoder, translate=True)
    head = io.BytesIO(data)
    while data := head.read(CHUNK) or stream.read1(CHUNK):
        if text := lines.decode(data):
            yield text


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, which a pipe cannot do by seeking."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def read(self, size: int = -1) -> bytes:
        return self._head.read(size) or self._rest.read(size)
