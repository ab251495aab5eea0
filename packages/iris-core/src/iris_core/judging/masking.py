"""Hide secrets. Masking keeps every length, so evidence offsets hold in the masked text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from typing import Any

from ..model.evaluation import Evaluation, Finding, Notice, RuleResult
from ..model.evidence import Span, ToolCallEvidence, pointer_keys, pointer_to, value_at
from ..subject.subject import Subject
from ..text.text import Text, raw_text

Masker = Callable[[Text], Iterable[Span]]
"""Yields a span for every secret in a text."""

MASK = "*"
# Clients need these to address what they were shown, though one may look like a card number.
_OWN_IDS = frozenset({"trace_id", "span_id", "parent_span_id"})
_HEX_ID = re.compile(r"[0-9a-f]{16}|[0-9a-f]{32}")
_MAY_QUOTE = ("defeated", "config_invalid", "error")
# A shorter one would blank out ordinary words and figures.
_SHORTEST_SECRET = 4
_OWN_KEYS = 3  # as in /tool_calls/0/input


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

    `known` spans, from `secret_spans`, point into `value`. A secret that is found once is masked
    wherever it recurs. A secret number becomes a string.
    """
    known = list(known)
    found = find_secrets(value, maskers)
    labelled = labelled_secrets(value, found, maskers)
    marked = _longest_first([*(_text_at(value, span) for span in known), *labelled])
    by_pointer: dict[str, list[Span]] = defaultdict(list)
    for span in [*known, *found]:
        by_pointer[span.pointer].append(span)

    @cache
    def masked_key(key: str) -> str:
        return _without(marked, mask_text(key, maskers))

    def walk(item: Any, pointer: str) -> Any:
        if isinstance(item, dict):
            return {
                masked_key(key): child
                if key in _OWN_IDS and _is_own_level(pointer) and _HEX_ID.fullmatch(str(child))
                else walk(child, pointer_to(pointer, key))
                for key, child in item.items()
            }
        if isinstance(item, list):
            return [walk(child, f"{pointer}/{index}") for index, child in enumerate(item)]
        if pointer in by_pointer:
            item = _masked(raw_text(item), by_pointer[pointer])
        return _without(marked, item) if isinstance(item, str) else item

    return walk(value, "")


def labelled_secrets(value: Any, found: Iterable[Span], maskers: Sequence[Masker]) -> list[str]:
    """Return the secrets that only a label gave away, and that would be missed without it."""
    texts = {_text_at(value, span) for span in found}
    return _longest_first(text for text in texts if mask_text(text, maskers) == text)


def masked_evaluation(evaluation: Evaluation, maskers: Sequence[Masker]) -> Evaluation:
    """Return an evaluation for showing. Its words are masked already; its sender's names are not.

    Those are the run's, and the keys in a pointer, which then addresses the masked trace.
    """

    @cache
    def masked_pointer(pointer: str) -> str:
        keys = pointer_keys(pointer)
        own, chosen = keys[:_OWN_KEYS], keys[_OWN_KEYS:]
        return reduce(pointer_to, [*own, *(mask_text(key, maskers) for key in chosen)], "")

    run_id = evaluation.run_id and mask_text(evaluation.run_id, maskers)
    is_plain = all(masked_pointer(span.pointer) == span.pointer for span in _places(evaluation))
    shown = evaluation.model_copy(update={"run_id": run_id}, deep=not is_plain)
    for span in () if is_plain else _places(shown):
        span.pointer = masked_pointer(span.pointer)
    return shown


def mask_results(
    results: Sequence[RuleResult], subject: Subject, maskers: Sequence[Masker]
) -> None:
    """Mask, in place, any secret that a rule's words quote from the trace."""
    wordy = [r for r in results if r.findings or r.warnings or r.skip_class in _MAY_QUOTE]
    if not wordy:
        return
    found = secret_texts(wordy, subject)

    @cache
    def mask(text: str) -> str:
        return mask_text(_without(found, text), maskers)

    for result in wordy:
        result.message = mask(result.message)
        result.skip_reason = result.skip_reason and mask(result.skip_reason)
        for remark in _remarks(result):
            remark.message = mask(remark.message)
        for span in result.spans:
            span.label = mask(span.label)
        for call in result.facts or ():
            if isinstance(call, ToolCallEvidence):
                call.tool_name, call.label = mask(call.tool_name), mask(call.label)


def secret_texts(results: Sequence[RuleResult], subject: Subject) -> list[str]:
    """Return what rules marked secret, longest first, so that it is hidden where it recurs."""
    spans = [span for result in results for span in result.spans if span.secret]
    texts = set()
    for turn in [subject, *subject.earlier] if spans else ():
        if own := [span for span in spans if span.trace_id == turn.turn_id]:
            wire = turn.trace.to_wire()
            texts |= {_text_at(wire, span) for span in own}
    return _longest_first(texts)


def _text_at(document: Any, span: Span) -> str:
    value = value_at(document, span.pointer)
    return "" if value is None else raw_text(value)[span.start : span.end]


def _longest_first(secrets: Iterable[str]) -> list[str]:
    return sorted({s for s in secrets if len(s) >= _SHORTEST_SECRET}, key=len, reverse=True)


def _without(secrets: Iterable[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, MASK * len(secret))
    return text


def _places(evaluation: Evaluation) -> Iterable[Span]:
    for result in evaluation.rule_results:
        for remark in _remarks(result):
            yield from remark.evidence
            yield from (remark.link.origin, remark.link.use) if remark.link else ()


def _remarks(result: RuleResult) -> list[Finding | Notice]:
    return [*(result.findings or ()), *(result.warnings or ())]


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
