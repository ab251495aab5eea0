"""YAML, spliced as text: dumping a loaded document would re-indent it and move its comments."""

import sys
import warnings
from io import StringIO
from textwrap import indent
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import Node, SequenceNode

from . import Route, Step, line_end, line_start, value_at


class _Member(NamedTuple):
    """A key and its value, or a list item. `start` is the key or the dash."""

    start: int
    end: int
    node: Node


def parse(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            data = YAML(typ="safe", pure=True).load(text)
    except MarkedYAMLError as error:
        # The library's own message quotes lines and values, which may hold API keys.
        problem = str(error.problem).partition(" with value")[0]
        raise ValueError(f"{problem} at line {error.problem_mark.line + 1}") from error
    except YAMLError as error:
        raise ValueError("it holds a character that YAML does not allow") from error
    return {} if data is None else data


def dump(value: Any) -> str:
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = sys.maxsize
    stream = StringIO()
    yaml.dump(value, stream)
    return stream.getvalue().rstrip("\n")


def add(text: str, route: Route, value: Any) -> str:
    if len(route) == 1:
        gap = "\n" if text and not text.endswith("\n") else ""
        return f"{text}{gap}{_written(route[0], value, 0)}\n"
    siblings = _siblings(text, route)
    if not siblings:
        return _rewrite_parent(text, route, value)
    last = max(siblings.values(), key=lambda member: member.start)
    column = last.start - line_start(text, last.start)
    written = " " * column + _written(route[-1], value, column)
    return f"{text[: last.end]}\n{written}{text[last.end :]}"


def replace(text: str, route: Route, value: Any) -> str:
    member = _siblings(text, route).get(route[-1])
    if member is None:
        return _rewrite_parent(text, route, value)
    written = _written(route[-1], value, member.start - line_start(text, member.start))
    return text[: member.start] + _with_comment(written, text, member) + text[member.end :]


def remove(text: str, route: Route) -> str:
    siblings = _siblings(text, route)
    if not siblings:
        return _rewrite_parent(text, route)
    member = siblings[route[-1]]
    head, tail = text[: line_start(text, member.start)], text[member.end + 1 :]
    if len(siblings) > 1:
        return head + tail
    # A list with no items left would read as null.
    return replace(head + tail, route[:-1], [])


def _rewrite_parent(text: str, route: Route, *value: Any) -> str:
    """Set (or, given no value, delete) a member of a `[...]` or `{...}` by rewriting all of it."""
    if len(route) == 1:
        raise ValueError("the whole document is written inside braces")
    parent = value_at(parse(text), route[:-1])
    if not value:
        del parent[route[-1]]
    elif route[-1] == len(parent):
        parent.append(*value)
    else:
        (parent[route[-1]],) = value
    return replace(text, route[:-1], parent)


def _siblings(text: str, route: Route) -> dict[Step, _Member]:
    """The members of the block that holds `route`, or none if it is not written as a block."""
    members = _members(text, YAML(typ="safe", pure=True).compose(text))
    for step in route[:-1]:
        members = _members(text, members[step].node) if step in members else {}
    return members


def _members(text: str, node: Any) -> dict[Step, _Member]:
    if node.anchor:
        raise ValueError("the value to edit is shared through a YAML anchor")
    if node.flow_style:
        return {}
    starts: dict[Step, tuple[int, Node]]
    if isinstance(node, SequenceNode):
        starts = {
            index: (text.rfind("-", 0, item.start_mark.index), item)
            for index, item in enumerate(node.value)
        }
    else:
        starts = {str(key.value): (key.start_mark.index, item) for key, item in node.value}
    limits = [*(start for start, _ in starts.values()), node.end_mark.index][1:]
    return {
        step: _Member(start, _content_end(text, start, limit), item)
        for (step, (start, item)), limit in zip(starts.items(), limits, strict=True)
    }


def _content_end(text: str, start: int, limit: int) -> int:
    """The end of the last line before `limit` that is neither blank nor a comment."""
    while (line := line_start(text, limit)) > start:
        if text[line:limit].strip()[:1] not in ("", "#"):
            break
        limit = line - 1
    return line_end(text, limit)


def _written(step: Step, value: Any, column: int) -> str:
    if isinstance(step, str):
        return indent(dump({step: value}), " " * column).lstrip()
    item = dump(value) if isinstance(value, dict) else dump([value]).lstrip()[2:]
    return "- " + indent(item, " " * (column + 2)).lstrip()


def _with_comment(written: str, text: str, member: _Member) -> str:
    """Carry over the comment that ended the replaced line."""
    old = text[member.start : member.end]
    before, mark, comment = old.partition(" #")
    if mark and "\n" in old:
        raise ValueError("a value that must be rewritten has comments inside it")
    if mark:
        mark = before[len(before.rstrip()) :] + mark
    first, newline, rest = written.partition("\n")
    return first + mark + comment + newline + rest
