"""Iris's own traces."""

from collections.abc import Iterator
from typing import Any

from ..model.limits import Limits
from .reader import Document, Reader
from .table import Row


class IrisReader(Reader):
    """Each object is one trace, as `log_trace` takes it or `iris export` writes it."""

    name = "iris"

    def recognizes(self, record: dict[str, Any]) -> bool:
        return "agent_name" in record and not isinstance(record, Row)

    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        return documents
