"""The server's log, on stderr."""

import logging
import sys
from typing import Any

from iris_core.judging.masking import mask_text

from ..services.iris import Iris


def start_logging(iris: Iris) -> None:
    """Log at the chosen level. Libraries only warn: below that, they quote whole messages."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Masking(iris))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("iris_server").setLevel(iris.server.logging.level.upper())


class _Masking(logging.Formatter):
    def __init__(self, iris: Iris) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._iris = iris

    def formatException(self, ei: Any) -> str:
        # An unexpected error may quote the trace that caused it.
        return mask_text(super().formatException(ei), self._iris.evaluator.maskers)
