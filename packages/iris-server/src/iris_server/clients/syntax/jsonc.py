"""JSON that may have comments and trailing commas."""

import json
import re
from typing import Any, NamedTuple

from . import Route, Step, line_end, line_start

_STRING = r'(?P<string>"(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/|(?P<unclosed>/\*.*)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")
_SEPARATOR = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Where a key and its value, or a list item, lie in the text."""

    start: int
    value: int
    end: int


class _Container(NamedTuple):
    open: int
    close: int
    members: dict[Step, _Member]


def parse(text: str) -> Any:
    plain = _blank(_TRAILING_COMMA, _blank(_COMMENT, text))
    return json.loads(plain) if plain.strip() else {}


def dump(value: Any, indent: str = "  ") -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)


def add(text: str, route: Route, value: Any) -> str:
    code = _blank(_COMMENT, text)
    if not code.strip():
        return add(f"{text}\n{{}}\n".lstrip(), route, value)
    parent = _container(code, route[:-1])
    last = max(parent.members.values(), default=None)
    outer = _indent_at(text, parent.open)
    indent = outer + _indent_unit(code)
    if last and line_start(text, last.start) > parent.open:
        indent = _indent_at(text, last.start)

    member = dump(value, _indent_unit(code))
    if isinstance(route[-1], str):
        member = f"{dump(route[-1])}: {member}"
    member = f"\n{member}".replace("\n", "\n" + indent)

    # After any comments, so that each stays beside what it describes.
    at = len(text[: parent.close].rstrip())
    head, tail = text[:at], text[at:]
    if last and "," in code[last.end : parent.close]:
        member += ","
    elif last:
        head = f"{head[: last.end]},{head[last.end :]}"
    if "\n" not in text[at : parent.close]:
        member += "\n" + outer
    return head + member + tail


def replace(text: str, route: Route, value: Any) -> str:
    code = _blank(_COMMENT, text)
    member = _container(code, route[:-1]).members[route[-1]]
    written = dump(value, _indent_unit(code)).replace("\n", "\n" + _indent_at(text, member.start))
    return text[: member.value] + written + text[member.end :]


def remove(text: str, route: Route) -> str:
    code = _blank(_COMMENT, text)
    parent = _container(code, route[:-1])
    start, _, end = parent.members[route[-1]]
    head, tail = text[:start], text[end:]
    if code[end:].lstrip().startswith(","):
        comma = code.index(",", end)
        tail = text[end:comma] + text[comma + 1 :]
    elif (comma := code.rfind(",", parent.open, start)) >= 0:
        head = text[:comma] + text[comma + 1 : start]

    own_line = not head[line_start(head, len(head)) :].strip()
    if own_line and not tail[: line_end(tail, 0)].strip():
        head, tail = head[: line_start(head, len(head))], tail[line_end(tail, 0) + 1 :]
    if len(head.rstrip()) == parent.open + 1 and tail.lstrip().startswith(("}", "]")):
        return head.rstrip() + tail.lstrip()
    return head + tail


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Turn each match outside a string into spaces, keeping offsets and line numbers."""
    return pattern.sub(
        lambda match: match[0] if match.lastgroup else re.sub(r"[^\n]", " ", match[0]), text
    )


def _container(code: str, route: Route) -> _Container:
    plain = _blank(_TRAILING_COMMA, code)
    container = _read_container(plain, _skip(_SEPARATOR, plain, 0))
    for step in route:
        container = _read_container(plain, container.members[step].value)
    return container


def _read_container(plain: str, opening: int) -> _Container:
    members: dict[Step, _Member] = {}
    start = _skip(_SEPARATOR, plain, opening + 1)
    while plain[start] not in "}]":
        step, value = len(members), start
        if plain[opening] == "{":
            step, key_end = _DECODER.raw_decode(plain, start)
            value = _skip(_SEPARATOR, plain, key_end)
        _, end = _DECODER.raw_decode(plain, value)
        members[step] = _Member(start, value, end)
        start = _skip(_SEPARATOR, plain, end)
    return _Container(opening, start, members)


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset


def _indent_at(text: str, offset: int) -> str:
    start = line_start(text, offset)
    return text[start : _skip(_INDENT, text, start)]


def _indent_unit(code: str) -> str:
    first_key = re.search(r'^([ \t]++)"', code, re.MULTILINE)
    return first_key[1] if first_key else "  "
