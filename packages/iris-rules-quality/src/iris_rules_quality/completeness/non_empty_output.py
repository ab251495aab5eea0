from collections.abc import Iterator

from iris_core import Finding, Kind, Need, Rule, Subject


class NonEmptyOutput(
    Rule,
    category="completeness",
    kind=Kind.POLICY,
    needs={Need.OUTPUT},
    question="complete",
    classes=["format"],
    weight=2,
):
    """The answer is blank.

    It is empty, or holds only spaces and invisible characters. This always fails the verdict.
    A trace that records no answer at all is skipped instead.

    Fails: {"output": "  "}
    Passes: 0
    Misses: An answer that has characters and says nothing, such as "...".
    Fix: Find out why the agent stopped: a step limit, a token limit or a swallowed error.
    """

    def check(self, subject: Subject) -> Iterator[Finding]:
        answer = subject.output.raw
        if not answer.folded:
            yield Finding(message="The answer is blank", evidence=[answer.whole("blank")])
