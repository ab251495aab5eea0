"""Grades that were paid for, so that an unchanged case is not paid for again."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from iris_core.rules.custom.llm_judge import Grade


class GradeCache:
    """A file for each grade. One that is damaged or cannot be written is only asked for again.

    A grade's reasons may quote a trace, so they are scrambled with the whole question as the key.
    Once the trace is deleted, nothing can read them.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, question: str) -> Grade | None:
        """Return the grade that this question got."""
        try:
            return Grade(*json.loads(_scrambled(self._path(question).read_bytes(), question)))
        except (OSError, ValueError, TypeError):
            return None

    def put(self, question: str, grade: Grade) -> None:
        """Keep a grade."""
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path(question).write_bytes(_scrambled(json.dumps(grade).encode(), question))

    def _path(self, question: str) -> Path:
        return self._folder / hashlib.sha256(question.encode()).hexdigest()


def _scrambled(content: bytes, question: str) -> bytes:
    pad = hashlib.shake_256(question.encode()).digest(len(content))
    return bytes(a ^ b for a, b in zip(content, pad, strict=True))
