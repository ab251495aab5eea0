"""The bytes that a whole trace or evaluation is stored as. Earlier forms are read too."""

import json
import zlib
from functools import cache
from operator import itemgetter
from types import GenericAlias
from typing import Any

from pydantic import BaseModel, create_model
from pydantic_core import from_json

from iris_core.model.evaluation import RuleResult
from iris_core.model.trace import StoredTrace

from .errors import DamagedRecordError
from .phrases import OF_EVALUATIONS, OF_TRACES
from .records import ANY_SIZE, StoredEvaluation

# Below this size a few bytes decide how many bodies share a page, and a harder try costs little.
_SMALL_BYTES = 16_000
_FIELDS = tuple(RuleResult.model_fields)
_values_of = itemgetter(*_FIELDS)


def trace_body(trace: StoredTrace) -> bytes:
    """Return compressed JSON."""
    return _compressed(trace.model_dump_json(exclude_none=True).encode(), OF_TRACES)


def unpack_trace(plain: str, packed: bytes | None) -> StoredTrace:
    """Read what `trace_body` wrote or, from before it, plain JSON."""
    try:
        written = plain or _expanded(packed or b"", OF_TRACES)
        return StoredTrace.model_validate(json.loads(written), context=ANY_SIZE)
    except (zlib.error, ValueError):
        raise DamagedRecordError from None


def evaluation_body(stored: StoredEvaluation) -> bytes:
    """Return two compressed lines of JSON. The second has a list for each field of the results.

    Like values then lie side by side, and nothing is written that can be computed.
    """
    head = stored.model_dump_json(exclude_none=True, exclude={"evaluation": {"rule_results"}})
    values = zip(*map(_values_of, map(vars, stored.evaluation.rule_results)), strict=True)
    absent = (None,) * len(stored.evaluation.rule_results)
    used: dict[str, Any] = {f: v for f, v in zip(_FIELDS, values, strict=False) if v != absent}
    results = _columns().model_construct(**used).model_dump_json(exclude_none=True, by_alias=True)
    return _compressed(f"{head}\n{results}".encode(), OF_EVALUATIONS)


def unpack_evaluation(body: bytes) -> StoredEvaluation:
    """Read what `evaluation_body` wrote or, from before it, one line with the results in place."""
    try:
        head, _, results = _expanded(body, OF_EVALUATIONS).partition(b"\n")
        stored = from_json(head)
        if results:
            columns = from_json(results)
            rows = zip(*columns.values(), strict=True)
            stored["evaluation"]["rule_results"] = [
                dict(zip(columns, r, strict=True)) for r in rows
            ]
        return StoredEvaluation.model_validate(stored)
    except (zlib.error, ValueError):
        raise DamagedRecordError from None


@cache
def _columns() -> type[BaseModel]:
    fields = RuleResult.model_fields.items()
    lists: dict[str, Any] = {n: (GenericAlias(tuple, (f.annotation, ...)), None) for n, f in fields}
    return create_model("Columns", **lists)


def _compressed(content: bytes, phrases: bytes) -> bytes:
    packer = zlib.compressobj(level=6 if len(content) < _SMALL_BYTES else 1, zdict=phrases)
    return packer.compress(content) + packer.flush()


def _expanded(body: bytes, phrases: bytes) -> bytes:
    unpacker = zlib.decompressobj(zdict=phrases)
    content = unpacker.decompress(body)
    if not unpacker.eof:  # Its checksum is at the end.
        raise DamagedRecordError
    return content
