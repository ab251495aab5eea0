"""What a case expects of the answer."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...model.evaluation import Finding
from ...model.expect import Expect
from ...model.vocabulary import Kind
from ...subject.subject import Subject
from ...text.text import Text
from ..custom.checks import JsonSchema
from ..custom.llm_judge import Criteria, JudgedRule
from ..custom.patterns import compile_pattern
from ..matching import same, shown
from ..rule import Outcome, Rule, Skip
from .common import EXPECTATION, NO_ANSWER, expect_of

ERROR = "/metadata/error"
_LONGEST_QUOTE = 400
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class ExpectedAnswer(Rule, **EXPECTATION, question="complete"):
    """The answer breaks `equals`, `contains`, `not_contains`, `matches` or `json_schema`.

    Fails: {"expect": {"contains": "$26"}, "output": "I refunded $260."}
    Passes: {"expect": {"contains": "$26"}, "output": "I refunded $26.00."}
    Fix: Correct the agent or, if this answer is right, the case.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        expect, answer = expect_of(subject), subject.output
        if subject.trace.output is None:
            yield NO_ANSWER
            return

        def lacking(key: str, verb: str, wanted: Any) -> Finding:
            message = f"Expected the answer to {verb} {shown(wanted, _LONGEST_QUOTE)}"
            return Finding(message=message, evidence=[answer.raw.whole("actual")], signal=key)

        if "output" in (subject.trace.truncated or ()):  # What it lacks may be in the rest.
            yield Skip("the answer was recorded only in part", defeated=True)
            expect = Expect.model_construct(not_contains=expect.not_contains)
        if expect.equals is not None and not _equals(expect.equals, answer.raw.text):
            yield lacking("equals", "be", expect.equals)
        for phrase in expect.contains or ():
            if not _find(phrase, answer):
                yield lacking("contains", "contain", phrase)
        for phrase in expect.not_contains or ():
            if found := _find(phrase, answer):
                yield Finding(
                    message=f"Expected the answer not to contain {shown(phrase, _LONGEST_QUOTE)}",
                    evidence=[found[0].span(*found[1], label="actual")],
                    signal="not_contains",
                )
        for pattern in expect.matches or ():
            if not compile_pattern(pattern).spans(answer.raw.text, limit=1):
                yield lacking("matches", "match", pattern)
        if expect.json_schema is not None:
            yield from JsonSchema.model_construct(wanted=expect.json_schema).check(subject)


class AgentAnswered(Rule, **EXPECTATION, question="task_completed"):
    """The agent crashed or hung in place of answering a case.

    Fails: {"metadata": {"error": "KeyError: 'item'"}}
    Passes: Your parcel is on its way.
    Fix: Read the error. If the agent is only slow, raise --timeout.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        error = (subject.trace.metadata or {}).get("error")
        if error and subject.trace.output is None:
            evidence = [subject.text_at(error, ERROR).whole("the error")]
            yield Finding(message="Expected an answer; the agent failed", evidence=evidence)


class Rubric(JudgedRule, **(EXPECTATION | {"kind": Kind.JUDGMENT}), question="task_completed"):
    """The LLM judge fails the run by the case's `rubric`.

    Without a judge, or without its answer, the verdict is unknown.

    Fix: Read the judge's reasons. Correct the agent, or say more exactly what a good answer is.
    """

    def criteria(self, subject: Subject) -> Criteria | Skip:
        if subject.trace.output is None:
            return NO_ANSWER
        return Criteria(None, expect_of(subject).rubric)


def _equals(wanted: Any, answer: str) -> bool:
    if isinstance(wanted, str):
        return wanted.strip() == answer.strip()
    try:
        return same(wanted, json.loads(answer))
    except (ValueError, RecursionError):
        return False


def _find(phrase: str, answer: Text) -> tuple[Text, tuple[int, int]] | None:
    # Folded too, so that a JSON escape or another Unicode form of the phrase counts.
    wanted = Text.of(phrase).raw
    for text, words in ((answer.raw, wanted.lower), (answer.folded, wanted.folded.lower)):
        words = words.translate(_STRAIGHT_QUOTES).strip() or words
        pattern = r"\s+".join(map(re.escape, words.split())) or re.escape(words)
        if words[:1].isdigit():
            pattern = rf"(?<!\d)(?<!\d[.,]){pattern}"
        if words[-1:].isdigit():  # $26 is in $26.00, and not in $260 or $26.50
            pattern += r"0*(?!\d)" if re.search(r"\.\d+$", words) else r"(?!,?\d|\.0*[1-9])"
        if pattern and (match := re.search(pattern, text.lower.translate(_STRAIGHT_QUOTES))):
            return text, match.span()
    return None
