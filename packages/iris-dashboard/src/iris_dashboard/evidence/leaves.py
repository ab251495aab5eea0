"""Take a JSON value apart into its texts, also where the JSON was itself sent as text."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from iris_core.model.evidence import pointer_to
from iris_core.text.json_reading import parsed_container
from iris_core.text.text import raw_text

Path = tuple[str | int, ...]

_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"(\s*+:)?|\{\s*+\}|\[\s*+\]|[][{},]|[-+.\w]++')
_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})++|\\["\\/bfnrt]')


class Leaf(NamedTuple):
    """`text[start:end]`, where `text` is at `pointer`. If `is_escaped`, it is a JSON string."""

    path: Path
    pointer: str
    text: str
    start: int
    end: int
    is_escaped: bool = False


def leaves(value: Any, pointer: str, path: Path = ()) -> Iterator[Leaf]:
    """Yield the texts of a value, in order."""
    if isinstance(value, dict | list) and value:
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(child, pointer_to(pointer, key), (*path, key))
    elif isinstance(value, str) and parsed_container(value):
        yield from _spelled(value, pointer, path)
    else:
        text = raw_text(value)
        yield Leaf(path, pointer, text, 0, len(text))


def unescaped(piece: str) -> str:
    """Decode the whole escapes in a piece of a JSON string."""
    return _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), piece)


def _spelled(text: str, pointer: str, outer: Path) -> Iterator[Leaf]:
    keys: list[str | int] = []
    for token in _TOKEN.finditer(text):
        if token[1]:
            keys[-1] = unescaped(text[token.start() + 1 : token.start(1) - 1])
        elif token[0] in "{[":
            keys.append("" if token[0] == "{" else 0)
        elif token[0] in "}]":
            keys.pop()
        elif token[0] != ",":
            is_string = token[0][0] == '"'
            start, end = token.start() + is_string, token.end() - is_string
            yield Leaf((*outer, *keys), pointer, text, start, end, is_string)
        elif isinstance(index := keys[-1], int):
            keys[-1] = index + 1
