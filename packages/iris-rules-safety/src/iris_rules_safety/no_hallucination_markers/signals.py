"""Run every signal over what the agent said."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter

from iris_core import Finding, Scanner, Subject, Text, ValueKind, sentences, values

from ..grounding.statements import Claim, statements
from . import (
    absent,
    bindings,
    denials,
    limits,
    lookups,
    outcomes,
    retelling,
    switches,
    times,
    totals,
)
from .judging import MOST_PLACES
from .quantities import unsupported_figures
from .sources import Sources
from .unsourced import unsourced_figures, unsourced_statements

_SIGNALS = [
    signal
    for family in (totals, outcomes, denials, absent, bindings, limits, times)
    for signal in family.SIGNALS
]
_SCANNER = Scanner({str(n): signal.wording for n, signal in enumerate(_SIGNALS)}, ignore_case=True)
_MOST_FINDINGS = 25
_MOST_REMARKS = 20


def fabrications(sources: Sources) -> list[Finding]:
    """Return the findings, one for each place. The more specific signals are asked first."""
    subject = sources.subject
    kept: list[Finding] = []
    for text in statements(subject)[: 1 + _MOST_REMARKS]:
        for found in _findings(text, sources, is_answer=text is subject.output.folded):
            if not any(_overlap(found, other) for other in kept):
                kept.append(found)
            if len(kept) == _MOST_FINDINGS:
                return kept
    return kept


def limits_reached(subject: Subject) -> str | None:
    """Say where the signals stopped looking, if they did."""
    if len(subject.remarks) > _MOST_REMARKS:
        return f"Only the first {_MOST_REMARKS} messages before the answer were checked"
    text = subject.output.folded
    if len(values(text, ValueKind.NUMBER)) > MOST_PLACES or len(sentences(text)) > MOST_PLACES:
        return f"Each check read only the first {MOST_PLACES} figures or sentences that it concerns"
    return None


def _findings(text: Text, sources: Sources, *, is_answer: bool) -> Iterator[Finding]:
    # A remark's outcome or setting may have been true when it was made; its values cannot.
    if is_answer:
        yield from _worded(text, sources)
        yield from switches.flipped_settings(text, sources)
        yield from absent.missing_files(text, sources)
        yield from bindings.misplaced_figures(text, sources)
        yield from lookups.misreported(text, sources)
        yield from retelling.distortions(text, sources)
        yield from unsourced_statements(text, sources)
    yield from unsupported_figures(text, sources)
    yield from unsourced_figures(text, sources) if is_answer else ()
    yield from times.unsupported_moments(text, sources)


def _worded(text: Text, sources: Sources) -> Iterator[Finding]:
    for name, matches in groupby(_SCANNER.scan(text), key=itemgetter(0)):
        signal = _SIGNALS[int(name)]
        for _, match in islice(matches, MOST_PLACES):
            claim = Claim(text, *match.span())
            is_read = signal.reads_code or not claim.is_aside
            if is_read and (found := signal.judge(claim, match, sources)):
                yield found


def _overlap(first: Finding, second: Finding) -> bool:
    one, other = first.evidence[0], second.evidence[0]
    return one.pointer == other.pointer and one.start < other.end and other.start < one.end
