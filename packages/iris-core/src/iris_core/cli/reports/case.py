"""One judged trace, as a report may show it: with every secret masked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...judging.masking import (
    MASK,
    Masker,
    find_secrets,
    mask_json,
    mask_text,
    secret_spans,
    secret_texts,
)
from ...model.evaluation import Evaluation, Finding, Verdict
from ...model.evidence import Span, value_at
from ...model.trace import Trace
from ...subject.subject import Subject
from ...text.text import raw_text
from ..terminal import printable

_SHORT_HASH = 6
_LONGEST_NAME = 80


@dataclass
class Case:
    """`verdict` is the evaluation's, but for the rules whose findings a baseline `accepted`."""

    trace: Trace
    evaluation: Evaluation
    verdict: Verdict
    maskers: Sequence[Masker]
    history: Sequence[Trace] = ()
    accepted: frozenset[str] = frozenset()
    new_findings: Mapping[str, Sequence[Finding]] = field(default_factory=dict)
    """For a rule of which the baseline knows some findings, the others."""
    file: str = ""
    line: int = 0

    @cached_property
    def name(self) -> str:
        """What to call the trace: its case key, its id elsewhere, or a hash of its input."""
        if given := (self.trace.case_key or "").strip() or self.trace.external_id:
            return self.safe(given)[:_LONGEST_NAME]
        return (self.trace.resolved_case_key() or "")[:_SHORT_HASH] or str(self.line or 1)

    @property
    def place(self) -> str:
        """Where the trace was read from, and its name."""
        origin = f"{printable(self.file)}:{self.line}, " if self.file else ""
        return f"{origin}trace {self.name}"

    def safe(self, text: str) -> str:
        """Return a short text from the trace, masked and printable."""
        masked = mask_text(text, self.maskers)
        return printable(self.without_repeats(masked, 0, len(masked)))

    def text_at(self, span: Span) -> str:
        """Return the whole value that a span points into, with the secrets found there masked."""
        wire, secrets = self._turn(span.trace_id)
        value = value_at(wire, span.pointer)
        if isinstance(value, dict | list):
            value = mask_json(value, self.maskers)
        known = [secret for secret in secrets if secret.pointer == span.pointer]
        return "" if value is None else mask_text(raw_text(value), (), known)

    def without_repeats(self, text: str, start: int, end: int) -> str:
        """Return `text[start:end]`, masking what a rule marked secret anywhere in the trace."""
        shown = list(text[start:end])
        for secret in self._marked:
            limit = end + len(secret) - 1
            at = text.find(secret, max(0, start - len(secret) + 1), limit)
            while at >= 0:
                first, last = max(at, start) - start, min(at + len(secret), end) - start
                shown[first:last] = MASK * (last - first)
                at = text.find(secret, at + 1, limit)
        return "".join(shown)

    @cached_property
    def _subject(self) -> Subject:
        return Subject(self.trace, self.history)

    @cached_property
    def _marked(self) -> list[str]:
        return secret_texts(self.evaluation.rule_results, self._subject)

    @cached_property
    def _turns(self) -> dict[str | None, tuple[Any, list[Span]]]:
        return {}

    def _turn(self, turn_id: str | None) -> tuple[Any, list[Span]]:
        if turn_id not in self._turns:
            turns = [self._subject, *self._subject.earlier]
            wire = next((turn.trace.to_wire() for turn in turns if turn.turn_id == turn_id), {})
            marked = secret_spans(self.evaluation, turn_id)
            self._turns[turn_id] = wire, [*marked, *find_secrets(wire, self.maskers)]
        return self._turns[turn_id]
