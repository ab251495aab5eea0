"""Keep a reply small enough that no client cuts it."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any

from pydantic_core import to_json

from .tool import Reply

REPLY_BYTES = 9_800
"""Some clients cut a reply at 10 KiB."""


def as_text(value: Any) -> str:
    """Return compact JSON."""
    return to_json(value).decode()


def size(value: Any) -> int:
    """Return how many bytes a value takes in a reply."""
    return len(to_json(value))


def first_fitting(versions: Iterable[Reply], room: int = REPLY_BYTES) -> Reply:
    """Return the first version that fits, or else the last."""
    version: Reply = {}
    for version in versions:
        if size(version) <= room:
            break
    return version


def paged(reply: Reply, keys: Iterable[str], offset: int) -> Reply:
    """Cut the lists under `keys` to what fits from `offset` on, and say where to go on."""
    lists = {key: reply[key][offset:] for key in keys if reply.get(key)}
    longest = max(map(len, lists.values()), default=0)

    def page(length: int) -> Reply:
        more = {"next_offset": offset + length} if length < longest else {}
        return {**reply, **{key: items[:length] for key, items in lists.items()}, **more}

    # No item is shorter than a byte, which bounds the search on long lists.
    lengths = range(1, min(longest, REPLY_BYTES) + 1)
    return page(max(1, bisect_right(lengths, REPLY_BYTES, key=lambda n: size(page(n)))))
