"""Number the places that an evaluation points at."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from iris_core.model.evaluation import Evaluation, Finding, Notice, RuleResult
from iris_core.model.evidence import Span

Tone = Literal["fail", "warn"]


@dataclass
class Mark:
    """One place. If it is one end of a link, it has the other as its `cause` or `effect`."""

    id: str
    span: Span
    tone: Tone
    rule: str
    cause: "Mark | None" = field(default=None, repr=False, compare=False)
    effect: "Mark | None" = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Remark:
    """A finding or a warning. If `is_linked`, its first mark led to its second."""

    result: RuleResult
    message: str
    tone: Tone
    marks: list[Mark]
    is_linked: bool
    labels: dict[str, str]
    """By mark. Rules that point at one place share its mark, but each has its own words."""


class Marks:
    """The remarks of an evaluation: those that decide its verdict first, and the worst first."""

    def __init__(self, evaluation: Evaluation | None) -> None:
        self._marks: dict[tuple[str | None, str, int, int], Mark] = {}
        self.remarks = list(self._remarks(evaluation)) if evaluation else []

    def within(self, turn_id: str | None = None) -> list[Mark]:
        """Return the marks in the judged trace, or in one of its earlier turns."""
        return [mark for mark in self._marks.values() if mark.span.trace_id == turn_id]

    def of_rule(self, rule: str) -> list[Mark]:
        """Return the places of a rule's first finding. One in the answer leads."""
        marks = next((r.marks for r in self.remarks if r.result.rule_name == rule), [])
        return sorted(marks, key=lambda mark: mark.span.pointer != "/output" or bool(mark.effect))

    def _remarks(self, evaluation: Evaluation) -> Iterator[Remark]:
        for result in evaluation.failures:
            decides = evaluation.verdict.state == "fail" and result.role != "advisory"
            for finding in result.findings or [Finding(message=result.message)]:
                yield self._remark(result, finding, "fail" if decides else "warn")
        for result in evaluation.rule_results:
            for notice in result.warnings or ():
                yield self._remark(result, notice, "warn")

    def _remark(self, result: RuleResult, said: Finding | Notice, tone: Tone) -> Remark:
        ends = [said.link.origin, said.link.use] if said.link else []
        spans = [*ends, *said.evidence]
        marks = [self._mark(span, tone, result) for span in spans]
        labels = {mark.id: span.label for mark, span in zip(marks[::-1], spans[::-1], strict=True)}
        is_linked = bool(ends) and marks[0] is not marks[1]
        if is_linked:
            cause, effect = marks[:2]
            cause.effect, effect.cause = cause.effect or effect, effect.cause or cause
        distinct = list({mark.id: mark for mark in marks}.values())
        return Remark(result, said.message, tone, distinct, is_linked, labels)

    def _mark(self, span: Span, tone: Tone, result: RuleResult) -> Mark:
        place = (span.trace_id, span.pointer, span.start, span.end)
        new = Mark(f"e{len(self._marks) + 1}", span, tone, result.rule_name)
        return self._marks.setdefault(place, new)
