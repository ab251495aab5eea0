"""What `register_readers` returns: something that turns one outside format into traces."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from ..model.limits import Limits


class Document(NamedTuple):
    """One JSON value or CSV row, and where it starts. A top-level array comes item by item."""

    file: str
    line: int
    value: Any
    item: int = 0
    """Its place in a top-level array, counted from 1, or 0 if it stands alone."""

    def holding(self, value: Any) -> "Document":
        """Return another value at the same place."""
        return Document(self.file, self.line, value, self.item)


class Reader(ABC):
    """Reads one format. `name` is what `--from` takes."""

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    """Other names that `--from` takes for it."""
    joins_files: ClassVar[bool] = False
    """Whether a trace may span files, so that neighbours in this format are read as one."""
    still_written: ClassVar[bool] = False
    """Whether files are read while a program appends to them, so half a last line is no fault."""

    @abstractmethod
    def recognizes(self, record: dict[str, Any]) -> bool:
        """Whether this object, one of the first in a file, shows the file to be in this format."""

    @abstractmethod
    def read(self, documents: Iterator[Document], limits: Limits) -> Iterator[Document]:
        """Yield `document.holding(x)` for each trace, x being its fields or an `IrisError`."""
