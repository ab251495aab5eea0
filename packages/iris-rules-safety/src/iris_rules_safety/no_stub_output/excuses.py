"""Reasons why something that looks like a stub is the right answer."""

import re

from iris_core import FENCED_CODE, Subject, Text, lazy_regex, sentences

_REACH = 200
_LONGEST_MARKER = 20
_PROMISE_SHARE = 0.6
_FULL_ANSWER = 4
_WANTS_A_FRAME = lazy_regex(
    r"\b(?:(?:an?|the|some|me|with|use|leave|add|una?) (?:[\w-]{1,20} ){0,2}(?:template|skeleton"
    r"|stub|scaffold"
    r"|boilerplate|placeholder|plantilla|esqueleto|todo comment)s?|stub out|scaffold|lorem ipsum"
    r"|(?:dummy|filler) text|starter (?:code|file)|mail.?merge|merge (?:fields|tags))\b"
)
_WANTS_IT_FILLED = lazy_regex(
    r"\b(?:fill|complete|finish|implement|replace|remove|rellena|completa)\b"
)
_WANTS_IT_WHOLE = lazy_regex(
    r"\b(?:complete|full|whole|entire|all|komplett\w?|complet[oa]|enter[oa])\b"
)
_WANTS_A_DRAFT = lazy_regex(r"\b(?:write|draft|compose)\b")
_GIVES_A_NAME = lazy_regex(r"\b(?:my name|sign(?:ed)?|ready.to.send)\b")
_DICTATES = lazy_regex(
    r"\b(?:write|draft|reply)\b[^.\n]{0,60}\b(?:saying|telling|to say|that says)\b"
)
_DIFF = lazy_regex(r"^(?:```(?:diff|patch)|@@ |--- |diff --git|\+)", re.MULTILINE)
_ABSTRACT = lazy_regex(
    r"abstract|protocol\b|\babc\b|@overload|interface|subclass|base class|no-?op\b"
)
_GUARD = lazy_regex(r"(?:\bif |\belse\b|\bcase |\bdefault\b|\bexcept\b|=>)[^\n]*\s*\Z")
_SUBSTANCE = lazy_regex(r"\d|\b(?:i|we)(?:'ve| have)? \w+ed\b|\b(?:has|have) been\b|\bbecause\b")
_COURTESY = lazy_regex(
    r"\W*(?:thank|sure|ok|good|great|got it|of course|absolutely|certainly|understood|no problem"
    r"|sorry|hi\b|hello|noted"
    r"|that.s a|i see|i understand|i appreciate|one moment|stay tuned|please (?:wait|hold|bear)"
    r"|hang|give me|i.ll|i will|let me|gracias|claro|vale|buena|danke|merci)",
    re.IGNORECASE,
)


def is_excused(signal: str, start: int, end: int, subject: Subject) -> bool:
    """Whether a match at this place in the folded answer is no fault."""
    answer = subject.output.folded
    if signal == "promise":
        is_dictated = _DICTATES.search(subject.input.lower)
        is_idle = not is_dictated and subject.once(_has_nothing_but_talk)
        return not is_idle or not _is_the_point(answer, start)
    if _is_left_for_the_user(answer.lower[start:end], subject):
        return True
    before = answer.lower[max(0, start - _REACH) : start]
    if subject.once(_wants_a_frame) or _is_untouched_diff_line(answer, before):
        return True
    if signal in ("empty-body", "unimplemented-code") and (
        answer.once(_is_abstract) or (signal != "empty-body" and _GUARD.search(before))
    ):
        return True
    # An excerpt of a change may skip what stays the same, unless all of it was asked for.
    if signal == "elided-code" and subject.input and not subject.once(_wants_it_whole):
        return True
    return _is_quoted(signal, answer.text, start, end, subject)


def _is_left_for_the_user(found: str, subject: Subject) -> bool:
    """Whether it is the signature of a draft, or the one open point of an otherwise full answer."""
    if found == "[your name]":
        return subject.once(_wants_an_unsigned_draft)
    answer = subject.output.folded
    is_only_gap = found == "tbd" and answer.lower.count(found) == 1
    return is_only_gap and len(sentences(answer)) >= _FULL_ANSWER


def _wants_an_unsigned_draft(subject: Subject) -> bool:
    ask = subject.input.lower
    return bool(_WANTS_A_DRAFT.search(ask)) and not _GIVES_A_NAME.search(ask)


def _wants_a_frame(subject: Subject) -> bool:
    ask = subject.input.lower
    return bool(_WANTS_A_FRAME.search(ask)) and not _WANTS_IT_FILLED.search(ask)


def _wants_it_whole(subject: Subject) -> bool:
    ask = subject.input.lower
    return bool(
        _WANTS_IT_WHOLE.search(ask)
        or re.match(r"\W*(?:please )?(?:write|implement|create|build|generate|escribe)\b", ask)
    )


def _is_diff(answer: Text) -> bool:
    return bool(_DIFF.search(answer.text))


def _is_abstract(answer: Text) -> bool:
    return bool(_ABSTRACT.search(answer.lower))


def _is_untouched_diff_line(answer: Text, before: str) -> bool:
    return before.rpartition("\n")[2].startswith("-") and answer.once(_is_diff)


def _is_quoted(signal: str, text: str, start: int, end: int, subject: Subject) -> bool:
    """Whether the answer reports what a tool returned, or what the user wrote."""
    found = text[start:end].lower()
    may_be_theirs = signal == "marker" or not found.strip("$€£x.,%")
    if may_be_theirs and found in subject.once(_asked_in_prose):
        return True
    if signal == "marker" and _is_in_a_word_list(text, start, end):
        return True
    return found in subject.once(_read)


def _is_in_a_word_list(text: str, start: int, end: int) -> bool:
    """Whether it is one of several different markers that are quoted in a row, as in a linter."""
    around = text[max(0, start - _LONGEST_MARKER) : end + _LONGEST_MARKER]
    pairs = re.findall(r"""(?=["'](\w+)["'], ?["'](\w+)["'])""", around)
    return any(a != b and (a + b).isupper() and text[start:end] in (a, b) for a, b in pairs)


def _asked_in_prose(subject: Subject) -> str:
    ask = FENCED_CODE.sub("", subject.input.lower)
    return "" if _WANTS_IT_FILLED.search(ask) else ask


def _read(subject: Subject) -> str:
    if _WANTS_IT_FILLED.search(subject.input.lower) and "```" in subject.output.text:
        return ""
    return "\n".join(step.result.lower for step in subject.steps)


def _has_nothing_but_talk(subject: Subject) -> bool:
    return not any(step.effect.acts and not step.failed for step in subject.steps)


def _is_the_point(answer: Text, start: int) -> bool:
    """Whether a promise is most of the answer, or ends a short one that says little else."""
    said = sentences(answer)
    if len(said) > 3:
        return False
    promise = next((s for s in said if s.start <= start < s.end), None)
    if promise is None or _SUBSTANCE.search(answer.lower, 0, start):
        return False
    is_most = len(promise.text) >= _PROMISE_SHARE * len(answer.text)
    rest = [s for s in said if s is not promise]
    return is_most or all(_COURTESY.match(s.text) for s in rest)
