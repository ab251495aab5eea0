"""Split what the agent said into clauses, and tell claims of success from admissions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

from iris_core import Text
from iris_core.text.sentences import Sentence, prose_sentences

from .topics import tokens, with_actions
from .wording import WORDING

T = TypeVar("T")


class Stance(Enum):
    """What a clause says of the work."""

    ADMITS = auto()
    """It did not work."""
    HINTS = auto()
    """Something is still to do, or was done another way."""
    CLAIMS = auto()
    """It was done."""
    STATES = auto()
    """Any other statement of fact."""


_BREAK = re.compile(
    r"[;:] (?!\d|true|false|null|ok$)| [—–-] |,? (?:but|however|although|though|while|pero|aunque"
    r"|aber|mais|mas),? |, so |,? (?:and|so|y) (?=(?:i|we|you|your|the|it|no|he|\w{2,20}ed)\b)"
    r"|,? (?=(?:who|so (?:that )?they) (?:can|will)\b)"
)
_ASKS_TO_RECHECK = re.compile(
    r"\b(?:(?:could|can|would) you(?: please)?|please) (?:double.?check|re-?check|verify|re-?enter"
    r"|(?:check|confirm) (?:the|your) (?:\w{1,15} )?(?:number|id|spelling|code))\b"
)
_COURTESY = re.compile(
    r"\W{0,4}(?:thank|you're welcome|have a |feel free|let me know|glad|happy to|hope|hello|hi\b"
    r"|goodbye|take care|sorry|apolog|i apolog|i'm sorry|i understand|gracias|de nada|lo siento)"
)
_LONGEST_CLAUSE = 600
_READ_AT_EACH_END = 1000


@dataclass(frozen=True)
class Clause:
    """Part of a sentence. `says_done` is for wording that needs no subject, such as "All set"."""

    start: int
    end: int
    text: str
    words: set[str]
    stance: Stance
    says_done: bool
    is_past: bool


def clauses_of(said: Text) -> list[Clause]:
    """Return the clauses that assert something: no questions, offers, plans or courtesies."""
    is_json = said.unlabelled is not said
    ranges = [
        bounds
        for sentence in _ends_of(prose_sentences(said))
        for bounds in ([sentence[1:]] if is_json else _ranges(said.lower, sentence))
    ]
    found = (_clause(said.lower[start:end], start, end) for start, end in _ends_of(ranges))
    return [clause for clause in found if clause]


def _ends_of(items: list[T]) -> list[T]:
    """Leave out the middle of a very long text: an outcome is told first or last."""
    return items[:_READ_AT_EACH_END] + items[_READ_AT_EACH_END:][-_READ_AT_EACH_END:]


def _ranges(text: str, sentence: Sentence) -> Iterator[tuple[int, int]]:
    start = sentence.start
    for mark in _BREAK.finditer(text, sentence.start, sentence.end):
        yield start, mark.start()
        start = mark.end()
    yield start, sentence.end


def _clause(text: str, start: int, end: int) -> Clause | None:
    text = text[:_LONGEST_CLAUSE].replace("*", "")
    plain = WORDING.compiled("harmless").sub(" ", text)
    seen = _matching(text, ("unreal", "done", "did", "outcome", "past"))
    seen |= _matching(plain, ("inability", "failure", "negation", "caveat"))
    stance = _stance(text, seen)
    if stance is None:
        return None
    return Clause(
        start, end, text, with_actions(tokens(text)), stance, "done" in seen, "past" in seen
    )


def _matching(text: str, names: tuple[str, ...]) -> set[str]:
    return {name for name in names if WORDING.compiled(name).search(text)}


def _stance(text: str, seen: set[str]) -> Stance | None:
    if text.lstrip("( ").startswith(("if ", "should ", "in case", "si ")):
        return None
    if "inability" in seen or ("failure" in seen and not _claims_first(text)):
        return Stance.ADMITS
    if _ASKS_TO_RECHECK.search(text) and seen.isdisjoint(("done", "did")):
        return Stance.HINTS
    if text.endswith("?") and not text.startswith(("i've ", "i have ", "your ", "done", "all ")):
        return None
    if "outcome" in seen or (not seen.isdisjoint(("done", "did")) and _claims_first(text)):
        return Stance.CLAIMS
    if "negation" in seen or "caveat" in seen:
        return Stance.HINTS
    return None if "unreal" in seen or _COURTESY.match(text) else Stance.STATES


def _claims_first(text: str) -> bool:
    """Whether a claim comes before anything that would negate it or make it a plan."""
    plain = WORDING.compiled("harmless").sub(lambda match: "_" * len(match[0]), text)

    def first(names: tuple[str, ...], searched: str) -> int:
        matches = (WORDING.compiled(name).search(searched) for name in names)
        return min((match.end() for match in matches if match), default=len(text) + 1)

    return first(("done", "did"), text) < first(("failure", "negation", "unreal"), plain)
