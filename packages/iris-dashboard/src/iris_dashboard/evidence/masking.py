"""Read a trace's text with its secrets masked. Only what is shown is scanned."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from iris_core.judging.masking import (
    MASK,
    Masker,
    find_secrets,
    labelled_secrets,
    mask_text,
    secret_spans,
    secret_texts,
)
from iris_core.model.evaluation import Evaluation
from iris_core.model.evidence import Span, pointer_keys, value_at
from iris_core.model.trace import Trace
from iris_core.subject.subject import Subject
from iris_core.text.text import raw_text

# How much is scanned on either side of an excerpt, so that a private key is seen whole.
_MARGIN = 4_000
_BEFORE, _MARKED, _AFTER = 48, 220, 90
_SPACE = re.compile(r"(?:\s|\\[nrt])+")


class Excerpt(NamedTuple):
    """Evidence with the words around it, on one line."""

    before: str
    marked: str
    after: str


class Masking:
    """One trace, as a page may show it. If `is_revealed`, the reader asked to see the secrets."""

    def __init__(
        self,
        trace: Trace,
        evaluation: Evaluation | None,
        maskers: Sequence[Masker],
        *,
        is_revealed: bool = False,
    ) -> None:
        self._trace = trace
        self._evaluation = None if is_revealed else evaluation
        self._maskers = () if is_revealed else maskers
        self._known = _by_pointer(secret_spans(self._evaluation))
        self._names: dict[str, str] = {}

    @cached_property
    def document(self) -> dict[str, Any]:
        """The trace as JSON, not masked."""
        return self._trace.to_wire()

    def secrets_in(self, value: Any, pointer: str) -> dict[str, list[Span]]:
        """Find the secrets of the value at `pointer`, by the pointer of the text they are in."""
        return _by_pointer(find_secrets(value, self._maskers, pointer))

    def hidden(self, text: str, pointer: str, found: dict[str, list[Span]]) -> str:
        """Mask the text at `pointer`, given what `secrets_in` found around it."""
        spans = [*self._known.get(pointer, ()), *found.get(pointer, ())]
        return self._without_repeats(mask_text(text, (), spans))

    def name(self, text: str) -> str:
        """Mask a short text that stands alone, such as a key."""
        if text not in self._names:
            self._names[text] = self._without_repeats(mask_text(text, self._maskers))
        return self._names[text]

    def opening(self, field: str, length: int = 200) -> str:
        """Return how the input or the output begins, on one line."""
        text = getattr(self._trace, field) or ""
        shown = self._stretch(text, f"/{field}", 0, length)
        return _one_line(shown).strip() + "…" * (len(text) > length)

    def excerpt(self, span: Span) -> Excerpt | None:
        """Quote the place that a span points at, if anything is there."""
        if (value := value_at(self.document, span.pointer)) in (None, ""):
            return None
        text, first = raw_text(value), max(0, span.start - _BEFORE)
        end = min(span.end, span.start + _MARKED)
        last = end if end < span.end else end + _AFTER
        shown = self._stretch(text, span.pointer, first, last)
        before, after = shown[: span.start - first], shown[end - first :]
        if first:
            before = "…" + before.split(" ", 1)[-1]
        elif (keys := pointer_keys(span.pointer))[3:] and not keys[-1].isdecimal():
            before = f"{self.name(keys[-1])}: {before}"
        marked = shown[span.start - first : end - first]
        return Excerpt(*map(_one_line, (before, marked, after + "…" * (last < len(text)))))

    def _stretch(self, text: str, pointer: str, start: int, end: int) -> str:
        offset = max(0, start - _MARGIN)
        around = text[offset : end + _MARGIN]
        # Under its key, which may be all that tells a password from a word.
        key = pointer_keys(pointer)[-1]
        found = find_secrets(around, self._maskers)
        if pointer.count("/") > 1:
            found += find_secrets({key: around}, self._maskers)
        known = [
            span.model_copy(update={"start": max(0, span.start - offset), "end": span.end - offset})
            for span in self._known.get(pointer, ())
        ]
        masked = self._without_repeats(mask_text(around, (), [*found, *known]))
        return masked[start - offset : end - offset]

    @cached_property
    def _marked_secret(self) -> list[str]:
        found = find_secrets(self.document, self._maskers)
        labelled = labelled_secrets(self.document, found, self._maskers)
        if not (self._evaluation and self._known):
            return labelled
        return [*secret_texts(self._evaluation.rule_results, Subject(self._trace)), *labelled]

    def _without_repeats(self, text: str) -> str:
        for secret in self._marked_secret:
            text = text.replace(secret, MASK * len(secret))
        return text


def _by_pointer(spans: Sequence[Span]) -> dict[str, list[Span]]:
    grouped = defaultdict(list)
    for span in spans:
        grouped[span.pointer].append(span)
    return grouped


def _one_line(text: str) -> str:
    return _SPACE.sub(" ", text)
