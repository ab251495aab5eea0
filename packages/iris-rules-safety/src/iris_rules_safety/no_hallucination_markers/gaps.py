"""Tell a fabrication from a statement that may rest on what the trace does not show."""

from iris_core import Finding, Source, Step, raw_text, value_at

from ..grounding.calls import Gap, gap_behind, gaps_of
from .sources import Sources

# These hold the answer against itself, or against words that are there.
_NEEDS_NO_WHOLE = ("inconsistent-total", "inconsistent-change", "fabricated-citation-shape")
_FIGURES = ("unsupported-number", "changed-amount", "noun-count-mismatch", "metric-mismatch")
_AROUND = 80


def unverifiable(found: Finding, sources: Sources) -> Gap | None:
    """Return the gap that could account for a finding, if one could."""
    subject = sources.subject
    gaps = list(subject.once(gaps_of))
    if found.signal in _FIGURES:
        gaps += [Gap("a source with over 20,000 numbers", p.step) for p in sources.dense]
    if not gaps or found.signal in _NEEDS_NO_WHOLE:
        return None
    place = found.evidence[0]
    said = raw_text(value_at(subject.trace.to_wire(), place.pointer))
    return gap_behind(
        said[max(place.start - _AROUND, 0) : place.end + _AROUND], gaps, _rival(found, sources)
    )


def _rival(found: Finding, sources: Sources) -> Step | None:
    """Return the call whose result says otherwise."""
    for span in found.evidence[1:]:
        for passage in sources.passages:
            step = passage.step if passage.source is Source.TOOL else None
            if (
                step
                and not passage.earlier_turn
                and f"{span.pointer}/".startswith(f"{step.pointer}/")
            ):
                return step
    return None
