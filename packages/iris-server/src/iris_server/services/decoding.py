"""Decode requests within bounded memory. JSON can take 25 times its size once it is decoded."""

import re
from typing import Any

from iris_core.errors import LimitError
from iris_core.model.parse import load_json

from .runtime import Runtime

LARGE_REQUEST_BYTES = 2 * 1024 * 1024
"""Larger requests take turns. Interleaving them would cost memory and gain nothing."""

_BYTES_A_CONTAINER = 16
_FEW_CONTAINERS = 2**20
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def decode_request(content: bytes, runtime: Runtime) -> Any:
    """Decode JSON whose size was checked on its way in, or raise `InvalidTraceError`."""
    check_containers(content, runtime)
    limits = runtime.iris.settings.limits.model_copy(update={"trace_bytes": len(content)})
    return load_json(content, limits)


def check_containers(content: bytes, runtime: Runtime) -> None:
    """Raise `LimitError` for a mass of tiny objects, which the size limit alone lets through."""
    size_limit, setting = runtime.request_limit
    most = max(size_limit // _BYTES_A_CONTAINER, _FEW_CONTAINERS)
    if brackets_in(content) > most and brackets_in(_STRING.sub(b"", content)) > most:
        raise LimitError(
            f"more than {most:,} objects and arrays in one request "
            f"(one for every {_BYTES_A_CONTAINER} bytes of the setting {setting})"
        )


def brackets_in(content: bytes) -> int:
    """Return how many objects and arrays the JSON holds at most."""
    return content.count(b"{") + content.count(b"[")
