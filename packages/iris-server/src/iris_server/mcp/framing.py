"""Raw JSON-RPC messages, before the SDK parses them."""

import json
import re

_ESCAPE = re.compile(
    rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))",
    re.IGNORECASE,
)
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w.:-]{0,100}")'
_ID_FIRST = re.compile(rb'\s*\{(?:\s*"\w+"\s*:\s*"[^"\\]*"\s*,)*\s*' + _ID)
_ID_LAST = re.compile(_ID + rb'(?:\s*,\s*"\w+"\s*:\s*"[^"\\]*")*\s*\}\s*$')
END_BYTES = 400


def without_lone_surrogates(message: bytes) -> bytes:
    """Replace half an emoji, as JavaScript leaves when it cuts a string, with U+FFFD."""
    if b"\\ud" not in message and b"\\uD" not in message:
        return message
    return _ESCAPE.sub(lambda match: b"\\ufffd" if match[1] else match[0], message)


def request_id(head: bytes, tail: bytes) -> int | str | None:
    """Find the id at either end of a message that cannot be parsed, so that it can be refused."""
    match = _ID_FIRST.match(head[:END_BYTES]) or _ID_LAST.search(tail[-END_BYTES:])
    if match is None:
        return None
    found: int | str = json.loads(match[1]) if match[1].startswith(b'"') else int(match[1])
    return found
