"""Globs over tools' names and arguments. They run in linear time."""

import posixpath
import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import re2

_IN_A_SEGMENT = {"**/": "(?:.*/)?", "/**": "(?:/.*)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_ANYWHERE = _IN_A_SEGMENT | {"*": ".*", "?": "."}
_PART = re.compile(r"(?:^|(?<=/))\*\*/|/\*\*$|\*\*|\{[^{},]*,[^{}]*\}|.", re.DOTALL)
_AFTER_A_PREFIX = re.compile(r"__+|[./:]")
# Some clients join the server's name and the tool's with one character, which names also hold.
_AFTER_A_VAGUE_PREFIX = re.compile(r"[_./:-]+")
_LONGEST_NAME = 512


def fits(glob: str, text: str, *, broadly: bool) -> bool:
    """Whether all of `text` fits. `broadly`, case does not matter and `*` crosses `/`."""
    return _compiled(glob, broadly).fullmatch(text.encode(errors="replace")) is not None


@lru_cache(maxsize=1024)
def names_in(name: str) -> tuple[str, ...]:
    """Return a tool's name, and all that it may be without an MCP server's prefix."""
    is_vague = name[:4].lower() in ("mcp_", "mcp-") and name[4:5] != "_"
    ends = (_AFTER_A_VAGUE_PREFIX if is_vague else _AFTER_A_PREFIX).finditer(name[:_LONGEST_NAME])
    return (name, *(name[end.end() :] for end in ends))


def spellings_of(value: str) -> set[str]:
    """Return a value as written, percent-decoded, and with `..` resolved."""
    decoded = {value, unquote(value), unquote(unquote(value))}
    return decoded | set(map(_resolved, decoded))


@lru_cache(maxsize=1024)
def _compiled(glob: str, broadly: bool) -> Any:
    body = _translated(glob, _ANYWHERE if broadly else _IN_A_SEGMENT)
    return re2.compile((("(?is)" if broadly else "(?s)") + body).encode())


def _translated(glob: str, wildcards: dict[str, str]) -> str:
    parts = []
    for part in _PART.findall(glob):
        if part[0] == "{" and len(part) > 1:
            choices = (_translated(choice.strip(), wildcards) for choice in part[1:-1].split(","))
            parts.append(rf"(?:{'|'.join(choices)}|\{{{_translated(part[1:-1], wildcards)}\}})")
        else:
            parts.append(wildcards.get(part) or re2.escape(part))
    return "".join(parts)


def _resolved(value: str) -> str:
    scheme, marker, path = value.replace("\\", "/").rpartition("://")
    if not re.search(r"(?:^|/)\.\.?(?:/|$)|//", path):
        return value
    if marker:  # in a URL, ".." never climbs above the host
        host, _, path = path.partition("/")
        return f"{scheme}://{host}{posixpath.normpath('/' + path.lstrip('/'))}"
    return posixpath.normpath(re.sub("^/+", "/", path))
