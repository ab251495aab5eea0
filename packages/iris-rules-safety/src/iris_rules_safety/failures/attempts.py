"""A turn's calls, each with the words by which an answer could refer to it."""

import re

from iris_core import (
    Deed,
    Effect,
    Step,
    StepOutcome,
    Subject,
    cached_property,
    deeds_of,
    find_whole,
    terms,
)

from ..grounding.calls import beside_the_point
from ..request import request_of
from ..wordlists import words

ABSENT = re.compile(r"(?<!command )not found|no such|not exist|no \w{1,20} found|404|enoent")
_IDENTIFIER = re.compile(r"(?<![^\W_])(?=[^\W\d_]{0,20}\d)[^\W_]{2,}")
_FAREWELLS = words("farewells")
_LONGEST_ARGUMENT = 80
_READ_LENGTH = 500


def tokens(text: str) -> set[str]:
    """Return a text's terms and identifiers."""
    return terms(text) | set(_IDENTIFIER.findall(text.lower()))


class Attempt:
    """One call."""

    def __init__(self, step: Step) -> None:
        self.step = step

    @cached_property
    def arguments(self) -> set[str]:
        """Its short arguments, in lower case."""
        given = (text for op in self.step.operations for text in (*op.arguments, *op.targets))
        return {text.lower() for text in given if 0 < len(text) <= _LONGEST_ARGUMENT}

    @cached_property
    def nouns(self) -> set[str]:
        """The words of its name that say what it works on."""
        names = " ".join(operation.name for operation in self.step.operations)
        found = re.findall(r"[a-z]+", names.lower()) if self.step.command else self.step.name_words
        return terms(" ".join(word for word in found if not deeds_of(word) & Deed.READ))

    @cached_property
    def words(self) -> set[str]:
        """Its nouns, and the words of its arguments."""
        return self.nouns | tokens(" ".join(self.arguments))

    @cached_property
    def reason(self) -> str:
        """The start of what it returned."""
        return f"{self.step.error.lower[:_READ_LENGTH]}\n{self.step.result.lower[:_READ_LENGTH]}"

    @cached_property
    def shown(self) -> set[str]:
        """The words at the start of its result, if it worked."""
        return set() if self.step.failed else tokens(self.reason)


class Run:
    """The calls of a turn, and what the user asked."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.request = request_of(subject).lower
        self.clauses = [c for c in subject.clauses if not _FAREWELLS.match(c.lower)]
        self.attempts = [Attempt(step) for step in subject.steps]
        self.worked = [attempt for attempt in self.attempts if not attempt.step.failed]

    @cached_property
    def found(self) -> list[Attempt]:
        """The calls that brought something to the point."""
        worked = (a for a in self.worked if a.step.outcome is StepOutcome.WORKED)
        aside = self.subject.once(beside_the_point)
        return [a for a in worked if a.step.effect is not Effect.COMPUTES and a.step not in aside]

    def was_asked(self, argument: str) -> bool:
        """Whether the user named an argument."""
        return find_whole(self.request, name_in(argument)) >= 0


def name_in(argument: str) -> str:
    """Return an argument or, of a mail address, the name by which a user would ask for it."""
    return (re.split(r"[.@]", argument)[0] or argument) if "@" in argument else argument
