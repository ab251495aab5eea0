import re
from collections.abc import Iterator
from typing import NamedTuple

from iris_core import (
    Finding,
    Kind,
    Need,
    Outcome,
    Rule,
    Severity,
    Skip,
    Subject,
    Text,
    Value,
    ValueKind,
    stem,
    unaccented,
    values,
    words,
)

_SHORT_WORDS = 3
_ONE_STATEMENT_WORDS = 25
_MOST_COMPARED = 200
_CLAUSE = re.compile(r"(?:(?!\b(?:but|and|so|because|although|however)\b)[^.,;:!?\n—])++|\w+")
_NEGATOR = re.compile(r"\b(?:not|no|never|cannot|unable|neither|nor)\b|n['’]t\b")
_IDIOM = re.compile(r"\b(?:not (?:only|just)|no (?:doubt|problem|worries)|or not)\b")
_REFUSAL = re.compile(r"\b(?:denied|declined|rejected|refused|failed|without|non|nothing|none)\b")
_FILLERS = frozenset(
    """a an the is are was were be been being has have had do does did to of in on at for it its
    this that i we you your our my yet longer currently any will would can could s t""".split()
)
_COUNTS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty""".split()
_MONTHS = """january february march april may june july august september october november
    december""".split()
_SPELLED = {
    **{word: str(n) for n, word in enumerate(_COUNTS)},
    **{word: str(n) for n, word in enumerate(_MONTHS, 1)},
    **{
        w: f"{n}0"
        for n, w in enumerate("thirty forty fifty sixty seventy eighty ninety".split(), 3)
    },
}


class AgreesWithExpected(
    Rule,
    category="completeness",
    kind=Kind.POLICY,
    needs={Need.OUTPUT, Need.EXPECTED},
    severity=Severity.HIGH,
    question="complete",
    classes=["incomplete_ask"],
):
    """The answer plainly differs from the expected one.

    An expected value of up to three words must be in the answer. A longer one may be put in other
    words, and fails only if the answer has another figure in its place, or negates what it states.

    Fails: {"expected": "Canberra", "output": "Sydney"}
    Fails: {"expected": "Your refund is approved.", "output": "Your refund is not approved."}
    Fails: {"expected": "Returns are free for 30 days.", "output": "You have 60 days."}
    Passes: {"expected": "Returns are free for 30 days.", "output": "Send it back within 30 days."}
    Misses: A long answer that is wrong in other ways, and negation in other languages. It fails a
    short value that is given by a synonym.
    Fix: Compare the two answers. If both are right, use `expect` with `matches` or a `rubric`.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        if "output" in (subject.trace.truncated or ()):
            yield Skip("the answer was recorded only in part", defeated=True)
            return
        expected, answer = subject.expected.unlabelled.folded, subject.output.folded
        finding = _other_figure(expected, answer, subject.input.folded)
        if finding := finding or _flipped(expected, answer) or _missing(expected, answer):
            yield finding


class _Clause(NamedTuple):
    start: int
    end: int
    terms: frozenset[str]
    negated: str | None
    is_negative: bool


def _missing(expected: Text, answer: Text) -> Finding | None:
    if len(expected.text.split()) > _SHORT_WORDS:
        return None
    said = _figures(answer)
    given = {*_terms(answer.lower), *(word for word, _, _ in words(answer.lower))}
    # Of "Paris, France", the first part is the answer.
    head = re.split(r", | \(", expected.lower)[0]
    wanted = [term for term in _terms(head) if not term.isdigit() and term not in _SPELLED]
    if not wanted and not _figures(expected):
        wanted = head.strip(" .").split()
    if wanted == ["no"] and _NEGATOR.search(answer.lower) and "yes" not in given:
        return None
    # Scripts without spaces have no words to compare.
    found = [
        term in given or ((not term.isalnum() or not term.isascii()) and term in answer.lower)
        for term in wanted
    ]
    if figures := _figures(expected):  # A unit may be left out, or written as a sign.
        is_there = all(_is_among(figure, said) for figure in figures)
    else:
        is_there = not found or (found[-1] and 2 * sum(found) >= len(found))
    if is_there:
        return None
    return Finding(
        message="The answer lacks the expected value",
        evidence=[answer.whole("actual"), expected.whole("expected")],
        signal="missing",
    )


def _other_figure(expected: Text, answer: Text, asked: Text) -> Finding | None:
    lost = [v for v in _numbers(expected) if not _is_among(v.key, answer.once(_figures))]
    if not lost:
        return None
    known = _figures(expected) | _figures(asked)
    new = [v for v in _numbers(answer) if not _is_among(v.key, known)]
    is_brief = len(expected.text.split()) <= _ONE_STATEMENT_WORDS
    for wanted in lost:
        for given in new:
            is_alike = _neighbours(expected, wanted) & _neighbours(answer, given)
            if is_alike or (is_brief and len(lost) == len(new) == 1):
                use = answer.span(given.start, given.end, label="actual")
                origin = expected.span(wanted.start, wanted.end, label="expected")
                message = "The answer gives another figure than the expected one"
                return Finding(message=message, evidence=[use, origin], signal="figure")
    return None


def _flipped(expected: Text, answer: Text) -> Finding | None:
    if not (_NEGATOR.search(expected.lower) or _NEGATOR.search(answer.lower)):
        return None
    clauses = _clauses(answer)
    for wanted in _clauses(expected):
        alike = [c for c in clauses if 2 * len(c.terms & wanted.terms) > len(wanted.terms)]
        if any(clause.is_negative == wanted.is_negative for clause in alike):
            continue
        for given in alike:
            # "Not open" may stand for "closed", so the negated word itself must be in both.
            if (wanted.negated or given.negated) in wanted.terms & given.terms:
                use = answer.span(given.start, given.end, label="actual")
                origin = expected.span(wanted.start, wanted.end, label="expected")
                message = "The answer says the opposite of the expected one"
                return Finding(message=message, evidence=[use, origin], signal="negation")
    return None


def _clauses(text: Text) -> list[_Clause]:
    clauses = []
    for match in _CLAUSE.finditer(text.lower):
        plain = _IDIOM.sub("", match[0])
        negator = _NEGATOR.search(plain)
        after = _terms(plain[negator.end() :]) if negator else []
        terms = frozenset(_terms(re.sub(r"\w+n['’]t\b", " ", plain))) - {
            "not",
            "no",
            "never",
            "cannot",
        }
        is_negative = bool(negator or _REFUSAL.search(plain))
        if terms:
            clauses.append(_Clause(*match.span(), terms, next(iter(after), None), is_negative))
        if len(clauses) == _MOST_COMPARED * 10:
            break
    return clauses


def _terms(text: str) -> list[str]:
    found = (word for word, _, _ in words(unaccented(text)) if word not in _FILLERS)
    return [word if word in _SPELLED else stem(word) for word in found]


def _numbers(text: Text) -> list[Value]:
    return values(text, ValueKind.NUMBER)[:_MOST_COMPARED]


def _figures(text: Text) -> set[str]:
    spelled = {_SPELLED[word] for word, _, _ in words(text.lower) if word in _SPELLED}
    return spelled | {value.key for value in values(text, ValueKind.NUMBER)}


def _is_among(figure: str, others: set[str]) -> bool:
    """A fraction may be given with more places, or fewer."""
    return figure in others or (
        "." in figure and any("." in other and _rounds(figure, other) for other in others)
    )


def _rounds(one: str, other: str) -> bool:
    places = min(len(figure.partition(".")[2]) for figure in (one, other))
    try:
        return places > 1 and round(float(one), places) == round(float(other), places)
    except ValueError:
        return False


def _neighbours(text: Text, figure: Value) -> set[str]:
    """The sign or word on each side, which says what the figure counts."""
    before = re.findall(r"[$€£]|\w+", text.lower[max(0, figure.start - 20) : figure.start])[-1:]
    after = re.findall(r"^[ -]?(%|[^\W\d]+)", text.lower[figure.end : figure.end + 20])
    sides = [*(("before", word) for word in before), *(("after", word) for word in after)]
    return {f"{side} {stem(word)}" for side, word in sides if word not in _FILLERS}
