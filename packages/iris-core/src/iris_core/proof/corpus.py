"""Read labelled cases: one `{"id", "trace", "labels"}` object a line."""

import base64
import gzip
import json
import random
import re
import string
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import IrisError
from ..model.parse import load_json, parse_trace
from ..model.trace import Trace
from ..rules.custom.definition import RuleDefinition, parse_definition

_PLACEHOLDER = re.compile(r"<<(?:(alnum|upper|hex|digits|base64):(\d{1,4})|(jwt))?>>")
_ALPHABETS = {
    "alnum": string.ascii_letters + string.digits,
    "upper": string.ascii_uppercase + "234567",
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "base64": string.ascii_letters + string.digits + "+/",
}


@dataclass(frozen=True)
class Case:
    """A trace and what is true of it. A case for a custom type brings the `definition` to run."""

    id: str
    place: str
    trace: Trace
    labels: dict[str, Any]
    history: tuple[Trace, ...] = ()
    definition: RuleDefinition | None = None


def read_cases(path: Path) -> Iterator[Case]:
    """Yield the cases of a file, which may be gzipped, or raise `IrisError` naming the line."""
    opener: Any = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if line.strip():
                    yield _case(expanded(line), f"{path}:{number}")
    except UnicodeDecodeError:
        raise IrisError(f"{path}: not UTF-8. Save it again with the UTF-8 encoding.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise IrisError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def expanded(line: str) -> str:
    """Fill in placeholders such as `<<hex:32>>`, so that no file need hold a key-shaped string.

    Within a line, equal placeholders get equal values. `<<>>` only splits a tell-tale prefix.
    """
    seed = zlib.crc32(line.strip().encode())

    def value(placeholder: re.Match[str]) -> str:
        draw = random.Random(f"{seed}{placeholder[0]}").choices
        if placeholder[3]:
            claims = {"sub": "".join(draw(string.digits, k=8)), "exp": 1900000000}
            signature = "".join(draw(_ALPHABETS["alnum"], k=43))
            return f"{_segment({'alg': 'HS256', 'typ': 'JWT'})}.{_segment(claims)}.{signature}"
        if not placeholder[1]:
            return ""
        return "".join(draw(_ALPHABETS[placeholder[1]], k=int(placeholder[2])))

    return _PLACEHOLDER.sub(value, line)


def _segment(claims: dict[str, Any]) -> str:
    encoded = base64.urlsafe_b64encode(json.dumps(claims, separators=(",", ":")).encode())
    return encoded.decode().rstrip("=")


def _case(line: str, place: str) -> Case:
    try:
        match record := load_json(line):
            case {"trace": dict(trace), "labels": dict(labels)}:
                history, definition = record.get("history") or [], record.get("definition")
            case _:
                raise IrisError('a case is {"id": "...", "trace": {...}, "labels": {...}}')
        if not isinstance(history, list) or not all(isinstance(turn, dict) for turn in history):
            raise IrisError("history: should be a list of traces")
        return Case(
            id=str(record.get("id", place)),
            place=place,
            trace=_trace(trace),
            labels=labels,
            history=tuple(map(_trace, history)),
            definition=parse_definition(definition) if definition else None,
        )
    except IrisError as error:
        raise IrisError(f"{place}: {error}") from None


def _trace(fields: dict[str, Any]) -> Trace:
    return parse_trace({"agent_name": "case", **fields})
