"""Write to a terminal safely: untrusted text stays text, and only Iris writes to stdout."""

import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Literal, TextIO

import click

# Controls, line separators, invisible and direction marks, surrogates, and Unicode tags.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff"
    "\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


def printable(text: str) -> str:
    """Return `text` as one line, with whatever a terminal would obey or hide spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\t", " "))


def columns(text: str) -> int:
    """Return how wide printable text is on a terminal."""
    if text.isascii():
        return len(text)
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def counted(count: int, noun: str) -> str:
    """Return, for instance, "1 trace" or "1,200 traces"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]], *, figures: bool = False) -> list[str]:
    """Return a table's lines. With `figures`, every column but the first is set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pad = str.rjust if figures else str.ljust
    lines = ([first.ljust(widths[0]), *map(pad, rest, widths[1:])] for first, *rest in rows)
    return ["  ".join(cells).rstrip() for cells in lines]


def write(text: str, stream: TextIO) -> None:
    """Print styled text. It keeps its styles on a terminal, or as NO_COLOR and FORCE_COLOR say."""
    can_show = stream.isatty() and os.environ.get("TERM") != "dumb"
    colour = not os.environ.get("NO_COLOR") and (can_show or bool(os.environ.get("FORCE_COLOR")))
    click.echo(text, file=stream, color=colour)


def complain(level: Literal["error", "warning", "note"], message: str) -> None:
    """Write a message, which may quote the user's input, to stderr."""
    label = click.style(f"{level}:", fg=_COLOURS[level], bold=True)
    lines = "\n  ".join(map(printable, message.split("\n")))
    write(f"{label} {lines}", sys.stderr)


@contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    """Yield the only way to stdout. What plugins and child processes print goes to stderr."""
    stdout = sys.stdout
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))
        try:
            descriptor = stdout.fileno()
        except io.UnsupportedOperation:  # captured in memory
            descriptor = None
        if descriptor != 1:
            yield stdout
            return
        stdout.flush()
        own = stack.enter_context(os.fdopen(os.dup(1), "w", -1, stdout.encoding, "replace"))
        stack.callback(os.dup2, own.fileno(), 1)
        stack.callback(stdout.flush)
        os.dup2(2, 1)
        yield own
