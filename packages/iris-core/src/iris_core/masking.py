"""Hide secrets. Masking keeps every length, so evidence offsets hold in the masked text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .model.evaluation import Evaluation, Finding, Notice, RuleResult
from .model.evidence import Span, ToolCallEvidence, pointer_to, value_at
from .subject.subject import Subject
from .text.text import Text, raw_text

Masker = Callable[[Text], Iterable[Span]]
"""Yields a span for every secret in a text."""

MASK = "*"
# Iris makes these itself, and clients need them to address what they were shown.
_OWN_IDS = frozenset({"trace_id", "span_id", "parent_span_id"})
_MAY_QUOTE = ("defeated", "config_invalid", "error")
# A shorter one would blank out ordinary words and figures.
_SHORTEST_SECRET = 4


def secret_spans(evaluation: Evaluation | None, trace_id: str | None = None) -> list[Span]:
    """Return the spans that rules marked secret, in the judged trace or in one earlier turn."""
    results = evaluation.rule_results if evaluation else []
    return [s for result in results for s in result.spans if s.secret and s.trace_id == trace_id]


def find_secrets(value: Any, maskers: Sequence[Masker], pointer: str = "") -> list[Span]:
    """Return the secrets in a JSON value. If a masker breaks, everything counts as secret."""
    text = Text.of(value, pointer, source="masker")
    try:
        return [span for masker in maskers for span in masker(text)]
    except Exception:
        return [
            Text.of(leaf, at, "masker").raw.whole("secret") for at, leaf in _leaves(value, pointer)
        ]


def mask_text(text: str, maskers: Sequence[Masker], known: Iterable[Span] = ()) -> str:
    """Mask what the maskers find in `text`, and the `known` spans of it."""
    return _masked(text, [*known, *find_secrets(text, maskers)])


def mask_json(value: Any, maskers: Sequence[Masker], known: Iterable[Span] = ()) -> Any:
    """Mask decoded JSON, such as `trace.to_wire()`, keys included.

    `known` spans, from `secret_spans`, point into `value`. A secret number becomes a string.
    """
    by_pointer: dict[str, list[Span]] = defaultdict(list)
    for span in [*known, *find_secrets(value, maskers)]:
        by_pointer[span.pointer].append(span)
    masked_keys: dict[str, str] = {}

    def masked_key(key: str) -> str:
        if key not in masked_keys:
            masked_keys[key] = mask_text(key, maskers)
        return masked_keys[key]

    def walk(item: Any, pointer: str) -> Any:
        if isinstance(item, dict):
            return {
                masked_key(key): child
                if key in _OWN_IDS and _is_own_level(pointer)
                else walk(child, pointer_to(pointer, key))
                for key, child in item.items()
            }
        if isinstance(item, list):
            return [walk(child, f"{pointer}/{index}") for index, child in enumerate(item)]
        return _masked(raw_text(item), by_pointer[pointer]) if pointer in by_pointer else item

    return walk(value, "")


def mask_results(
    results: Sequence[RuleResult], subject: Subject, maskers: Sequence[Masker]
) -> None:
    """Mask, in place, any secret that a rule's words quote from the trace."""
    wordy = [r for r in results if r.findings or r.warnings or r.skip_class in _MAY_QUOTE]
    found = secret_texts(wordy, subject)
    masked: dict[str, str] = {}

    def mask(text: str) -> str:
        if text not in masked:
            hidden = text
            for secret in found:
                hidden = hidden.replace(secret, MASK * len(secret))
            masked[text] = mask_text(hidden, maskers)
        return masked[text]

    for result in wordy:
        result.message = mask(result.message)
        result.skip_reason = result.skip_reason and mask(result.skip_reason)
        remarks: list[Finding | Notice] = [*(result.findings or ()), *(result.warnings or ())]
        for remark in remarks:
            remark.message = mask(remark.message)
        for span in result.spans:
            span.label = mask(span.label)
        for call in result.evidence or ():
            if isinstance(call, ToolCallEvidence):
                call.tool_name, call.label = mask(call.tool_name), mask(call.label)


def secret_texts(results: Sequence[RuleResult], subject: Subject) -> list[str]:
    """Return what rules marked secret, longest first, so that it is hidden where it recurs."""
    spans = [span for result in results for span in result.spans if span.secret]
    texts = set()
    for turn in [subject, *subject.earlier] if spans else ():
        if own := [span for span in spans if span.trace_id == turn.turn_id]:
            wire = turn.trace.to_wire()
            texts |= {raw_text(value_at(wire, s.pointer))[s.start : s.end] for s in own}
    return sorted((text for text in texts if len(text) >= _SHORTEST_SECRET), key=len, reverse=True)


def _is_own_level(pointer: str) -> bool:
    return pointer == "" or pointer.rpartition("/")[0] == "/spans"


def _masked(text: str, spans: Iterable[Span]) -> str:
    pieces = []
    read = 0
    for start, end in sorted((span.start, min(span.end, len(text))) for span in spans):
        start = max(start, read)
        if end > start:
            pieces += [text[read:start], MASK * (end - start)]
            read = end
    return "".join(pieces) + text[read:]


def _leaves(value: Any, pointer: str) -> Iterable[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(child, pointer_to(pointer, key))
    elif isinstance(value, str):
        yield pointer, value
