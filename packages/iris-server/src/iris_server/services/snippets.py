"""Show where a search found its words, without showing a secret."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from iris_core.judging.masking import Masker, mask_json, secret_spans

from ..store.records import Fragment, Judged, Match
from ..store.words import SEARCHED_FIELDS, WORD, Term, folded, searched_texts, words_in

_BEFORE, _AFTER = 60, 120


def match_in(judged: Judged, terms: Sequence[Term], maskers: Sequence[Masker]) -> Match | None:
    """Return the first place that holds a term, or None if they all lie within secrets."""
    wire, secrets = judged.trace.to_wire(), secret_spans(judged.evaluation)
    for field in SEARCHED_FIELDS:
        if not _first_holding(field, wire.get(field), terms):
            continue
        # A secret that was marked in another field may recur in this one.
        needed = {field, *(span.pointer.split("/")[1] for span in secrets if span.pointer)}
        fields = {name: wire[name] for name in needed & wire.keys()}
        masked = mask_json(fields, maskers, secrets)[field]
        if found := _first_holding(field, masked, terms):
            index, text = found
            fragments = list(_fragments(text, terms))
            span = masked[index] if field == "spans" else None
            return Match(
                field=field,
                snippet="".join(fragment.text for fragment in fragments),
                fragments=fragments,
                span=span and {"span_id": wire[field][index]["span_id"], "name": span["name"]},
            )
    return None


def _first_holding(field: str, value: Any, terms: Sequence[Term]) -> tuple[int, str] | None:
    for index, text in searched_texts(field, value):
        spelled = f" {' '.join(words_in(text))} "
        if any(term.spelled in spelled for term in terms):
            return index, text
    return None


def _hits(text: str, terms: Sequence[Term]) -> Iterator[tuple[int, int]]:
    words = [(word, found.span()) for found in WORD.finditer(text) if (word := folded(found[0]))]
    for at, (word, (start, _)) in enumerate(words):
        for term in terms:
            if word.startswith(term.words[0]):
                run = words[at : at + len(term.words)]
                if f" {' '.join(word for word, _ in run)} ".startswith(term.spelled):
                    yield start, run[-1][1][1]


def _fragments(text: str, terms: Sequence[Term]) -> Iterator[Fragment]:
    hits = _hits(text, terms)
    first = next(hits, (0, 0))
    read, end = max(0, first[0] - _BEFORE), first[1] + _AFTER
    opening = "…" if read else ""
    for start, stop in [first, *takewhile(lambda hit: hit[1] <= end, hits)]:
        if start >= read:
            if between := opening + text[read:start]:
                yield Fragment(text=between, hit=False)
            yield Fragment(text=text[start:stop], hit=True)
            read, opening = stop, ""
    if rest := text[read:end] + ("…" if end < len(text) else ""):
        yield Fragment(text=rest, hit=False)
