"""Edits JSON, YAML and TOML text in place, so that everything around an edit stays as it was."""

from functools import reduce
from operator import getitem
from typing import Any, Protocol

Step = str | int
Route = tuple[Step, ...]
"""The keys and list indexes that lead from the top of a document to one value."""


class Syntax(Protocol):
    """A module that reads and edits one syntax. Text that it cannot handle is a `ValueError`."""

    def parse(self, text: str) -> Any: ...

    def dump(self, value: Any) -> str: ...

    def add(self, text: str, route: Route, value: Any) -> str: ...

    def replace(self, text: str, route: Route, value: Any) -> str: ...

    def remove(self, text: str, route: Route) -> str: ...


def value_at(data: Any, route: Route) -> Any:
    return reduce(getitem, route, data)


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    found = text.find("\n", offset)
    return len(text) if found < 0 else found


def rewrite(syntax: Syntax, text: str, old: Any, new: Any, route: Route = ()) -> str:
    """Make the smallest edits to `text` that turn the value at `route` from `old` into `new`."""
    if old == new:
        return text
    if isinstance(old, list) and isinstance(new, list):
        if len(new) < len(old):
            gone = next((i for i, kept in enumerate(new) if kept != old[i]), len(new))
            text = syntax.remove(text, (*route, gone))
            return rewrite(syntax, text, old[:gone] + old[gone + 1 :], new, route)
        old, new = dict(enumerate(old)), dict(enumerate(new))
    elif not (isinstance(old, dict) and isinstance(new, dict)):
        return syntax.replace(text, route, new)

    for step, value in new.items():
        if step in old:
            text = rewrite(syntax, text, old[step], value, (*route, step))
        else:
            text = syntax.add(text, (*route, step), value)
    for step in old.keys() - new.keys():
        text = syntax.remove(text, (*route, step))
    return text
