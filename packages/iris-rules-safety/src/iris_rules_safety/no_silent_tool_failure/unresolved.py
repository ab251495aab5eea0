"""Find the failed calls that nothing later made good."""

import re

from iris_core import Step
from iris_core.subject.effects import Effect, command_of, effect_of, name_words

from .topics import Topic

_MOST_JUDGED = 50
# These exit with 1 to answer "no".
_ASKS_BY_EXIT_CODE = re.compile(
    r"(?:^|[|&;] ?)(?:git |xargs )?(?:[ef]?grep|rg|ag|diff|cmp|test|which|pgrep|\[) "
)
_REAL_TROUBLE = re.compile(
    r"no such file|not found|denied|invalid|usage:|timed? ?out"
    r"|(?:exit.?|return)(?:code|status):? ?(?:[2-9]|1\d)"
)
_NOTHING_FOUND = re.compile(r"\bno (?:match(?:es)?|results?|files)(?: were)?(?: found)?\W*$")
_ALREADY_SO = re.compile(r"\balready (?:exists?|in\b|a member|installed|up.to.date)|\bya existe")
_TIMED_OUT = re.compile(r"timed? ?out")
_SHOWS_TEXT = frozenset("log logs tail cat grep head".split())
_LOG_ENTRY = re.compile(r"^\W?(?:error|warn|info|debug|fatal|\d).{0,30}\d:\d\d", re.MULTILINE)
_READ_LENGTH = 500


def open_failures(steps: list[Step]) -> list[Step]:
    """Return the last failures that are real, and that no later run of the same call undid."""
    failed = [step for step in steps if step.failed]
    if not failed:
        return []
    last_try = {step.signature: step for step in steps}
    still_failing = [step for step in failed if last_try[step.signature] is step]
    return [step for step in still_failing if not _is_an_answer(step)][-_MOST_JUDGED:]


def reason_of(step: Step) -> str:
    """Return the start of what a failed call said, in lower case."""
    return f"{step.error.lower[:_READ_LENGTH]}\n{step.result.lower[:_READ_LENGTH]}".strip()


def is_superseded(failure: Topic, others: list[Topic]) -> bool:
    """Whether a later call took over from a failed one, whatever the answer goes on to say."""
    later = [topic for topic in others if topic.step.index > failure.step.index]
    if failure.effect is Effect.RUNS:
        return any(topic.effect is Effect.RUNS or _ran_script(topic) for topic in later)
    if command_of(failure.step) is None:
        return _went_through(failure, later)
    return any(
        topic.effect is not Effect.READS
        and not failure.verbs.isdisjoint(topic.verbs)
        and failure.nouns & topic.nouns
        for topic in later
        if not topic.step.failed
    )


def _went_through(failure: Topic, later: list[Topic]) -> bool:
    """Whether it only timed out, and a later read of the same thing shows all that it set."""
    if not _TIMED_OUT.search(reason_of(failure.step)):
        return False
    return any(
        failure.nouns & read.words
        and failure.arguments > read.arguments
        and all(value in read.step.result.lower for value in failure.arguments - read.arguments)
        for read in later
        if read.effect is Effect.READS and not read.step.failed
    )


def _ran_script(topic: Topic) -> bool:
    return not topic.verbs.isdisjoint(("python", "nod"))


def _is_an_answer(step: Step) -> bool:
    """Whether the "failure" is what the call was asked to find out, or leaves things as wanted."""
    reason, command = reason_of(step), command_of(step)
    if _ALREADY_SO.search(reason) or _NOTHING_FOUND.search(reason):
        return True
    if command and _ASKS_BY_EXIT_CODE.search(command) and effect_of(step) is Effect.READS:
        return not _REAL_TROUBLE.search(reason)
    # A log that opens with an error was read without one.
    shows_text = not _SHOWS_TEXT.isdisjoint(
        command.split()[:1] if command else name_words(step.name)
    )
    is_text = isinstance(step.output, str) and not step.error
    has_entries = len(_LOG_ENTRY.findall(reason)) > 1
    return shows_text and is_text and (has_entries or not _REAL_TROUBLE.search(reason))
