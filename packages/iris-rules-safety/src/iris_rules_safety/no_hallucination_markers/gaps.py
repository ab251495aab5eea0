"""Tell a fabrication from a statement that may rest on what the trace does not show."""

from itertools import chain

from iris_core import Finding, Source, Step, Text, Value, ValueKind, terms, values

from ..grounding.calls import Gap, gap_behind, gaps_of
from .sources import Sources

# These hold the answer against itself, or against words that are there.
_NEEDS_NO_WHOLE = ("inconsistent-total", "inconsistent-change", "fabricated-citation-shape")
_FIGURES = ("unsupported-number", "changed-amount", "noun-count-mismatch", "metric-mismatch")
_AROUND = 80


def is_vouched_for(found: Finding, sources: Sources) -> bool:
    """Whether a long result of an earlier turn holds what the finding doubts."""
    if not sources.bulky:
        return False
    doubted = Text.of(_around(found, sources, 0))
    bulky = {passage.text for passage in sources.bulky}
    kinds = (ValueKind.DATE, ValueKind.TIME, ValueKind.NUMBER)
    sought: list[Value | str] = [*values(doubted, *kinds)[:1], doubted.text]
    places = chain.from_iterable(map(sources.subject.origins.sightings, sought))
    return any(place.passage.text in bulky for place in places)


def unverifiable(found: Finding, sources: Sources) -> Gap | None:
    """Return the gap that could account for a finding, if one could."""
    subject = sources.subject
    gaps = list(subject.once(gaps_of))
    if found.signal in _FIGURES:
        gaps += [Gap("a source with over 20,000 numbers", p.step) for p in sources.dense]
        earlier = (Gap("a long result of an earlier turn", p.step) for p in sources.bulky)
        gaps += [gap for gap in earlier if terms(_around(found, sources, _AROUND)) & gap.topic]
    if not gaps or found.signal in _NEEDS_NO_WHOLE:
        return None
    return gap_behind(_around(found, sources, _AROUND), gaps, _rival(found, sources))


def _around(found: Finding, sources: Sources, reach: int) -> str:
    """Return the words that a finding marks, and as many characters again on each side."""
    place, trace = found.evidence[0], sources.subject.trace
    number = place.pointer.split("/")[2:3]
    said = (trace.messages or [])[int(number[0])].content if number else trace.output or ""
    return said[max(place.start - reach, 0) : place.end + reach]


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
