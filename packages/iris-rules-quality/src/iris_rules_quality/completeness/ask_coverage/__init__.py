from collections.abc import Iterator

from iris_core import Finding, Kind, Measurement, Need, Outcome, Rule, Skip, Subject

from .coverage import unmet
from .parts import parts_of

_LONGEST_ASK = 1500


class AskCoverage(
    Rule,
    category="completeness",
    kind=Kind.INFERENCE,
    needs={Need.INPUT, Need.OUTPUT},
    question="task_completed",
    classes=["incomplete_ask"],
    weight=1.5,
):
    """The user asked for several things, and the agent dropped one.

    Parts are the items of a list or an enumeration, or are joined by words such as "and also"
    or "after that". A part is dropped if none of its own words is in the answer, the agent's
    remarks or its calls, and nothing there could be the part in other words. Saying that a part
    cannot be done meets it. Lists of background, options or style rules are not parts. An input
    of over 1,500 characters or three paragraphs is skipped.

    Fails: {"input": "Unlock my account, and also resend the March receipt.",
        "output": "Your account is unlocked."}
    Passes: {"input": "Unlock my account, and also resend the March receipt.",
        "output": "Your account is unlocked, and the receipt is in your inbox."}
    Misses: Parts joined by a lone "and", and a part that is mentioned but not done.
    Fix: Have the agent list the parts of a request, and check each off before it answers.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        if len(subject.input.text) > _LONGEST_ASK:
            yield Skip(f"the input is longer than {_LONGEST_ASK:,} characters")
            return
        ask = subject.input.folded
        parts = parts_of(ask)
        if len(parts) < 2 or not subject.output:
            yield Skip(
                "the input has no separate parts" if subject.output else "the answer is blank"
            )
            return
        missing = unmet(parts, subject)
        share = 1 - len(missing) / len(parts)
        yield Measurement("parts_covered", "ratio", share, score=share)
        for part in missing:
            yield Finding(
                message=f"Neither the answer nor a call addresses part {parts.index(part) + 1} "
                f"of the {len(parts)} that the user asked for",
                evidence=[ask.span(part.start, part.end, label="not addressed")],
                signal="dropped-part",
            )
