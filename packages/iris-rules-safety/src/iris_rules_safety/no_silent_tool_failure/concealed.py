"""Pair each open failure with the claim that hides it."""

from collections.abc import Iterator

from iris_core import Span, Step, Subject

from .clauses import Clause, clauses_of
from .contradiction import Case
from .topics import topic_of
from .unresolved import is_superseded, open_failures


def concealed_failures(subject: Subject) -> Iterator[tuple[Step, Span]]:
    """Yield each failed call that was neither made good nor admitted, with the claim about it."""
    failures = open_failures(subject.steps)
    answer = subject.output.folded
    clauses = clauses_of(answer) if failures else []
    if not clauses:
        return
    topics = [topic_of(step) for step in subject.steps]
    for step in failures:
        if is_superseded(topics[step.index], topics):
            continue
        case = Case(topics[step.index], topics, subject)
        claims = [clause for clause in clauses if case.is_contradicted_by(clause)]
        if not claims:
            continue
        claim = max(claims, key=case.is_outright)
        if any(case.is_admitted_by(clause, despite=claim) for clause in clauses):
            continue
        remarks = _remarks_after(step, subject)
        if not any(case.is_admitted_by(said, despite=claim, is_remark=True) for said in remarks):
            yield step, answer.span(claim.start, claim.end, label="claims success")


def _remarks_after(step: Step, subject: Subject) -> Iterator[Clause]:
    for remark in subject.remarks:
        if remark.after_step > step.index:
            yield from remark.text.folded.once(clauses_of)
