"""Decide which parts of a request the run shows no sign of."""

import re
from collections import Counter

from iris_core import LIST_MARKER, Subject, lazy_regex, prose_sentences, terms

from .parts import Part

_ROOT_LENGTH = 5
_STRAYS_PER_PART = 2
# These say that something is wanted, not what.
_GENERAL = terms("write make create get find list state say name add check report suggest new use")
_CLAUSE_BREAK = lazy_regex(
    r"; (?!\d)|, (?:and|but|y|pero|et|und) | (?:and|y) (?=(?:the|your|I|we|el|la|su|tu)\b)"
    r"| and (?=\w{2,20}ed\b)"
)
_FILLER = lazy_regex(
    r"\W*(?:it|its|this|that|they|these|here|sure|ok|okay|done|all (?:done|set)|of course|certainly"
    r"|hi|hello|thanks?|let me know|anything else|is there anything|feel free|hope|enjoy|have a"
    r"|happy to|sorry|apolog\w+|if you|listo|claro|gracias|algo más"
    r"|we (?:value|appreciate))\b",
    re.IGNORECASE,
)
_DEED = lazy_regex(
    r"(?:please )?(?:e-?mail|send|forward|notify|cancel|delete|remove|freeze|block|lock|unlock|book"
    r"|reserve|pay|refund|transfer|archive|close|reset|renew|upload|invite|deploy|restart) (?!any)"
)
_BYSTANDER = lazy_regex(
    r"\W*(?:no|nothing|there(?:'s| is| are) no)\b(?!.*\b(?:can|found|one))", re.IGNORECASE
)
_LONG_PIECE = lazy_regex(
    r"\b(?:itinerary|essay|tutorial|agenda"
    r"|(?:three|four|five|six|ten|\d+) (?:\w+ )?questions)\b"
)
_FEWEST_WORDS_OF_A_PIECE = 12
_DECLINES = lazy_regex(r"n't\b|\b(?:not|cannot|unable)\b|\?")


def unmet(parts: list[Part], subject: Subject) -> list[Part]:
    """Return the parts none of whose own terms are in the answer, the remarks or the calls."""
    answer = subject.output.folded
    calls = {step.index: _roots_in(f"{step.name} {step.arguments.text}") for step in subject.steps}
    said = [_roots_in(text.text) for text in (answer, *(r.text for r in subject.remarks))]
    shown = set().union(*said, *calls.values())
    wanted = [_roots(part.terms - _GENERAL) for part in parts]
    uses = Counter(root for roots in wanted for root in roots)
    own = [{root for root in roots if uses[root] == 1} for roots in wanted]
    missing = [p for p, roots in zip(parts, own, strict=True) if roots and roots.isdisjoint(shown)]
    # With no part in its words, the answer is terse or in another language: there is no telling.
    if len(missing) in (0, len(parts)) or _answers_by_number(subject, len(parts)):
        return []
    asked = _roots_in(subject.input.folded.text)
    actions = [step for step in subject.steps if step.effect.acts]
    stray_actions = {step.name for step in actions if asked.isdisjoint(calls[step.index])}
    strays = _stray_clauses(subject, asked)
    wording = [subject.input.folded.lower[part.start : part.end] for part in missing]
    stand_ins = len(max((_stand_ins(part, strays, subject) for part in wording), key=len))
    # A statement or action that belongs to no other part may be this one in other words.
    is_reworded = len(missing) <= stand_ins <= _STRAYS_PER_PART * len(missing)
    return [] if is_reworded or len(stray_actions) >= len(missing) else missing


def _answers_by_number(subject: Subject, count: int) -> bool:
    markers = (LIST_MARKER.match(line.lstrip("#* ")) for line in subject.output.text.splitlines())
    return sum(marker[0][0].isdigit() for marker in markers if marker) == count


def _stray_clauses(subject: Subject, asked: set[str]) -> list[str]:
    said = [s.text for s in prose_sentences(subject.output.folded) if not _FILLER.match(s.text)]
    clauses = (clause for sentence in said for clause in _CLAUSE_BREAK.split(sentence))
    return [clause for clause in clauses if _is_stray(clause, asked)]


def _stand_ins(part: str, strays: list[str], subject: Subject) -> list[str]:
    """Keep the clauses that could be this part: no aside is a deed, and no short line an essay."""
    if _LONG_PIECE.search(part) and len(" ".join(strays).split()) < _FEWEST_WORDS_OF_A_PIECE:
        return [clause for clause in strays if _DECLINES.search(clause)]
    if subject.steps and _DEED.match(part):
        return [clause for clause in strays if not _BYSTANDER.match(clause)]
    return strays


def _is_stray(clause: str, asked: set[str]) -> bool:
    roots = _roots_in(clause)
    return roots.isdisjoint(asked) if roots else "n't" in clause or " not " in clause


def _roots_in(text: str) -> set[str]:
    return _roots(terms(text.replace("```", " ")))


def _roots(found: set[str]) -> set[str]:
    return {term[:_ROOT_LENGTH] for term in found}
