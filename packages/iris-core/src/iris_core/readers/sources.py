"""From paths to text: folders, stdin, gzip and encodings."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import cast

from ..errors import IrisError

STDIN = "<stdin>"
CHUNK = 1 << 16
NOT_UTF8 = "not UTF-8 text. Save the file again with the UTF-8 encoding."

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
# Hidden files, and the bookkeeping that Claude Code keeps beside its transcripts.
_NO_TRACES = re.compile(r"^\.|^sessions-index\.json$|^agent-.*\.meta\.json$")
_GZIP_MAGIC = b"\x1f\x8b"
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def files_in(paths: Sequence[str]) -> Iterator[str]:
    """Yield each path, with a folder replaced by its trace files in order of name."""
    for path in paths or ["-"]:
        if path == "-":
            yield STDIN
        elif os.path.isdir(path):  # noqa: PTH112
            yield from _files_under(path) or [path]
        else:
            yield path


def text_of(file: str) -> Iterator[str]:
    """Yield a file's text as it arrives. Raises `IrisError` if it cannot be read."""
    if os.path.isdir(file):  # noqa: PTH112
        raise IrisError(f"the folder holds no {', '.join(_SUFFIXES)} file, gzipped or not")
    try:
        with ExitStack() as opened:
            raw = sys.stdin.buffer if file == STDIN else opened.enter_context(Path(file).open("rb"))
            yield from _decoded(cast(io.BufferedIOBase, raw))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise IrisError("the gzip data is damaged or cut short. Copy the file again.") from None
    except UnicodeError:
        raise IrisError(NOT_UTF8) from None
    except OSError as error:
        raise IrisError(f"cannot be read: {error.strerror}") from None


def is_misencoded(text: str) -> bool:
    """Whether text from `text_of` holds bytes that were not UTF-8."""
    return not text.isascii() and _UNDECODED_BYTE.search(text) is not None


def _files_under(folder: str) -> list[str]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [
            str(Path(parent, name))
            for name in sorted(names)
            if name.lower().removesuffix(".gz").endswith(_SUFFIXES) and not _NO_TRACES.search(name)
        ]
    return found


def _decoded(stream: io.BufferedIOBase) -> Iterator[str]:
    data = stream.read(4)
    if data.startswith(_GZIP_MAGIC):
        stream = gzip.GzipFile(fileobj=_Rewound(data, stream))
        data = stream.read(4)
    # A stray byte is kept as a surrogate, so that only the record holding it is refused.
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))("surrogateescape")
    lines = io.IncrementalNewlineDecoder(decoder, translate=True)
    while data:
        if text := lines.decode(data):
            yield text
        data = stream.read1(CHUNK)


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, which a pipe cannot do by seeking."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def read(self, size: int = -1) -> bytes:
        return self._head.read(size) or self._rest.read(size)
