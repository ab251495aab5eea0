"""TOML, edited with tomlkit."""

import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from . import Route, value_at


def parse(text: str) -> Any:
    return tomllib.loads(text)


def dump(value: Any) -> str:
    return tomlkit.dumps(value).strip("\n")


def add(text: str, route: Route, value: Any) -> str:
    document = tomlkit.parse(text)
    parent = value_at(document, route[:-1])
    if isinstance(parent, list):
        parent.append(value)
    elif isinstance(parent, InlineTable) or not isinstance(value, dict):
        parent[route[-1]] = value
    else:
        # At the end of the file, a new table cannot come between another and its comment.
        for step in reversed(route):
            value = {step: value}
        gap = "\n" if text.endswith("\n") else "\n\n"
        return f"{text}{gap if text else ''}{dump(value)}\n"
    return document.as_string()


def replace(text: str, route: Route, value: Any) -> str:
    document = tomlkit.parse(text)
    value_at(document, route[:-1])[route[-1]] = value
    return document.as_string()


def remove(text: str, route: Route) -> str:
    document = tomlkit.parse(text)
    del value_at(document, route[:-1])[route[-1]]
    old, new = text.splitlines(keepends=True), document.as_string().splitlines(keepends=True)

    # tomlkit deletes the comments below a table with it, though they may be about the next.
    cut = next((i for i, line in enumerate(new) if line != old[i]), len(new))
    deleted = old[cut : cut + len(old) - len(new)]
    comments = [line for line in deleted if line.lstrip().startswith("#")]
    edited = "".join(new[:cut] + comments + new[cut:])
    return edited[:-1] if edited.endswith("\n\n") and not text.endswith("\n\n") else edited
