"""Whether a failure is still open, or something later made it good."""

import re

from iris_core import Deed, Effect, Origin

from .attempts import ABSENT, Attempt, Run, name_in

_ALREADY_SO = re.compile(r"\balready (?:exists?|in\b|a member|installed|up.to.date)|file exists")
_WRONG_TARGET = re.compile(rf"{ABSENT.pattern}|unknown|invalid")


def last_failures(run: Run) -> list[Attempt]:
    """Return each call whose last try failed, and left things other than as wanted."""
    last_tries = {attempt.step.signature: attempt for attempt in run.attempts}.values()
    return [attempt for attempt in last_tries if attempt.step.failed and not _is_as_wanted(attempt)]


def is_made_good(failure: Attempt, run: Run) -> bool:
    """Whether a later call that worked took over from a failed one."""
    later = (attempt for attempt in run.worked if attempt.step.index > failure.step.index)
    return any(
        _takes_over(other, failure, run) or _shows_it_done(other, failure) for other in later
    )


def _is_as_wanted(failure: Attempt) -> bool:
    """Whether what it was to make is there, or what it was to remove is not."""
    is_a_removal = failure.step.command and failure.step.deeds & Deed.DELETE
    return "traceback" not in failure.reason and bool(
        _ALREADY_SO.search(failure.reason) or (is_a_removal and ABSENT.search(failure.reason))
    )


def _takes_over(other: Attempt, failure: Attempt, run: Run) -> bool:
    step = failure.step
    if step.effect is Effect.CHECKS or (step.command and step.effect is Effect.UNKNOWN):
        return other.step.effect in (Effect.CHECKS, Effect.UNKNOWN)
    shares_a_noun = bool(failure.nouns & other.nouns)
    if step.command:
        is_alike = shares_a_noun or not set(step.targets).isdisjoint(other.step.targets)
        return is_alike and step.effect.acts == other.step.effect.acts
    # A retry may correct the agent's own guesses, but must keep what the user named.
    named = set(filter(run.was_asked, failure.arguments))
    keeps_it = all(name_in(argument) in " ".join(other.arguments) for argument in named)
    uses_its_id = step.effect.acts and not any(map(run.was_asked, other.arguments - named))
    does_the_same = step.deeds & other.step.deeds and (
        shares_a_noun or (named and step.effect.acts)
    )
    is_alike = step.real_name == other.step.real_name or bool(does_the_same)
    return is_alike and (keeps_it or uses_its_id) and not _goes_on(other, failure, run)


def _goes_on(other: Attempt, failure: Attempt, run: Run) -> bool:
    """Whether it only turns to the next of the records that the agent had been shown."""
    step = failure.step
    left = {target.lower() for target in step.targets + step.destinations} - other.arguments
    is_listed = any(run.subject.origins.of(target, before=step) is Origin.RECORD for target in left)
    return is_listed and not _WRONG_TARGET.search(failure.reason)


def _shows_it_done(read: Attempt, failure: Attempt) -> bool:
    """Whether the failure only timed out, and a read shows all that it set."""
    if read.step.effect is not Effect.READS or "time" not in failure.reason:
        return False
    new = failure.arguments - read.arguments
    return bool(new) and all(value in read.step.result.lower for value in new)
