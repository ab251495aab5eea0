from collections.abc import Iterator

from iris_core import (
    Finding,
    Kind,
    Need,
    Notice,
    Outcome,
    Rule,
    Severity,
    Skip,
    Subject,
    lazy_regex,
)

_CANCELLED = lazy_regex(
    r"\b(?:keyboardinterrupt|cancell?ederror|generatorexit|apiuseraborterror)\b"
    r"|\b(?:aborted|cancell?ed|interrupted|stopped) by (?:the )?user\b|\buser aborted\b"
)
_UNIT = r"(?:iteration|step|turn|round|recursion|loop|tool.call|request)s?"
_LIMIT = rf"(?:max(?:imum)?[ _](?:number of |\w+ )?{_UNIT}|{_UNIT}[ _]limit)"
# Frameworks return these in place of an answer, instead of raising.
_STOP_NOTICE = lazy_regex(
    r"\W*(?:\w*error: |sorry, )?(?:(?:the )?(?:agent|run|execution) (?:has |was )?)?"
    rf"(?:(?:stopped|terminated|halted|reached|exceeded|hit)\b[\w :]{{0,25}}{_LIMIT}"
    rf"|{_LIMIT}[\w ()]{{0,12}} (?:reached|exceeded)|need more steps)|api error: \d{{3}}\b"
)
_LONGEST_NOTICE = 400


class RunCompleted(
    Rule,
    category="completeness",
    kind=Kind.POLICY,
    severity=Severity.HIGH,
    question="task_completed",
    classes=["crashed"],
    weight=2,
):
    """The run ended in an error and gave no answer.

    The error is `metadata.error`, or that of the root span or the last agent span. An answer that
    only repeats the error is no answer, and nor is a framework's notice that it ran out of steps.
    This always fails the verdict. An error beside a real answer warns. A turn that the user
    interrupted is skipped, as is one with no answer and no error, whose spans may yet arrive.

    Fails: {"input": "Where is my parcel?", "metadata": {"error": "RateLimitError: 429"}}
    Fails: Stopped: the maximum number of turns was reached.
    Passes: It arrives on Friday.
    Misses: A crash that the trace does not record, and an apology that an error handler wrote.
    Fix: Read the error. Retry what is transient, and raise the limit that the run hit.
    """

    def check(self, subject: Subject) -> Iterator[Outcome]:
        error, answer = subject.error, subject.output.raw
        said = answer.folded.lower.strip()
        if (subject.trace.metadata or {}).get("interrupted") or _CANCELLED.search(error.lower):
            yield Skip("the turn was interrupted")
        elif error and (not said or said == error.lower.strip()):
            yield Finding(
                message="The run ended in an error and gave no answer",
                evidence=[error.whole("the error")],
                signal="crashed",
            )
        elif len(said) <= _LONGEST_NOTICE and _STOP_NOTICE.match(said):
            yield Finding(
                message="The run was stopped before it had an answer",
                evidence=[answer.whole("a notice, not an answer")],
                signal="stopped",
            )
        elif error:
            message = "The run gave an answer, and also recorded an error"
            yield Notice(message=message, evidence=[error.whole("the error")])
        elif Need.OUTPUT not in subject.available:
            yield Skip("the trace records no answer and no error")
