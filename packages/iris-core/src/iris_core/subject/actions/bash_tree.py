"""Parse Bash in linear time. After a syntax error, tree-sitter alone can take minutes."""

from __future__ import annotations

import re
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

_SHORT = 1000
_MOST_PIPES = 1000
_PIPE = re.compile(rb"(?<![|>\\])(\|&?)(?!\|)\s*")
_CHUNK = 256
_MOST_REREADS = 64


class Parsed(NamedTuple):
    """A tree over `source`. Take a node's text from there, by its offsets."""

    tree: Tree
    source: bytes
    after_pipes: frozenset[int] = frozenset()
    """Where commands start that are fed by a pipe which the tree does not show."""
    is_whole: bool = True


def parse(line: str) -> Parsed:
    """Parse a command line, or as much of it as can be read in time."""
    from tree_sitter import Parser

    source, parser = line.encode(), Parser(_bash())
    if len(source) <= _SHORT:
        return Parsed(parser.parse(source), source)
    shown, after_pipes = _with_short_pipelines(source)
    reads_left = _MOST_REREADS * (len(source) // _CHUNK + 100)

    def read(offset: int, _: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return shown[offset : offset + _CHUNK] if reads_left > 0 else b""

    tree = parser.parse(read)
    return Parsed(tree, source, after_pipes, is_whole=reads_left > 0)


def _with_short_pipelines(source: bytes) -> tuple[bytes, frozenset[int]]:
    """An error after a pipeline costs the square of its length, so late pipes are shown as `;`."""
    shown, ends = bytearray(source), []
    for pipe in islice(_PIPE.finditer(source), _MOST_PIPES, None):
        shown[pipe.start() : pipe.end(1)] = b";".ljust(len(pipe[1]))
        ends.append(pipe.end())
    return bytes(shown), frozenset(ends)


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())
