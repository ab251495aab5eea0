"""The clauses of an answer that depend on a failed call."""

import re
from collections.abc import Iterator
from itertools import chain

from iris_core import (
    Claim,
    ClaimKind,
    Clause,
    Deed,
    Effect,
    Origin,
    Stance,
    Step,
    Text,
    ValueKind,
    Words,
    deed_claims,
    terms,
    values,
)

from ..claims.actions import came_before_the_failure, could_do
from ..wordlists import words
from .admission import is_breakdown
from .attempts import ABSENT, Attempt, Run, tokens

_TOTALS, _ABSENCES, _OUTCOMES = words("totals"), words("absences"), words("outcomes")
_HOUSEKEEPING, _WRITINGS, _QUOTES = words("housekeeping"), words("writings"), Words("attributes")
_UNCHANGED = words("unchanged")
_DESCRIBES = re.compile(r"\b(?:is|are|has|have|now|ist|est|está)\b|'s\b|'re\b|: true")
_STATES = re.compile(rf"{_DESCRIBES.pattern}|^\W*(?:yes|it \w+s)\b")
# What general knowledge cannot answer: the user's own things, or a record or file by name.
_OWN_AFFAIRS = re.compile(
    r"\b(?:my|our|this (?:article|page|file|doc\w*)|am i|do i|mein\w*|mis?|mon|ma)\b"
    r"|\d{3}|\w[/.]\w+\.?\w"
)
_MANY = re.compile(r"^\W*(?:the|your) [a-z ]{0,30}s (?:are|were|have)\b")
_EXPECTS_A_REFUSAL = re.compile(r"\b(?:verify|confirm|check|make sure|prove)\b")
_GOES_ON = re.compile(r"\b(?:is|are) \w+ing\b")


def resting_on(failure: Attempt, run: Run) -> Clause | None:
    """Return the first clause that would be true, or known, only if the call had worked."""
    effect = failure.step.effect
    if effect is Effect.CHECKS:
        is_told = any(c.admits_failure and is_breakdown(c.lower) for c in run.clauses)
        claims = (claim.clause for claim in _stated(run, ClaimKind.CHECK))
        return next((c for c in claims if not is_told or not re.search(r"\d", c.lower)), None)
    read = () if effect.acts else _on_a_look_up(failure, run)
    done = _Action(failure, run).clauses() if effect.acts or effect is Effect.UNKNOWN else ()
    return next(chain(read, done, _with_nothing_else(failure, run)), None)


def _with_nothing_else(failure: Attempt, run: Run) -> Iterator[Clause]:
    """Yield what an untroubled answer states, when no call that worked can have shown it."""
    step, clauses = failure.step, run.clauses
    is_general = not (step.command or _OWN_AFFAIRS.search(run.request))
    is_general = is_general or bool(_EXPECTS_A_REFUSAL.search(run.request))
    if run.found or run.subject.earlier or is_general or _is_chore(failure, run):
        return
    is_troubled = any(c.hedged or (c.admits_failure and is_breakdown(c.lower)) for c in clauses)
    if not is_troubled and not _turns_to_user(run):
        stated = (
            c for c in clauses if c.stance is Stance.STATED and not _UNCHANGED.search(c.lower)
        )
        yield from (c for c in stated if _STATES.search(c.lower) and not _is_given(c, failure, run))


def _turns_to_user(run: Run) -> bool:
    """Whether the answer ends by asking for something, as one does when stuck."""
    last = run.clauses[-2:]
    return any(
        c.stance in (Stance.ASKED, Stance.PROPOSED) and not _OUTCOMES.search(c.lower) for c in last
    )


def _is_chore(failure: Attempt, run: Run) -> bool:
    step = failure.step
    tidies = _HOUSEKEEPING.search(f"{' '.join(step.name_words)} {step.command or ''}")
    return bool(tidies) and not failure.nouns & terms(run.request)


def _is_given(clause: Clause, failure: Attempt, run: Run) -> bool:
    """Whether it retells the failure's own message, or what the operator's prompt says."""
    said = tokens(clause.lower)
    told = tokens(failure.reason) - failure.words
    return bool(said & told) or 2 * len(said & tokens(run.subject.system_prompt.text)) > len(said)


def _stated(run: Run, kind: ClaimKind) -> Iterator[Claim]:
    claims = deed_claims(run.subject.output)
    return (claim for claim in claims if claim.stance is Stance.STATED and claim.kind is kind)


class _Action:
    """A failed action, beside those that worked."""

    def __init__(self, failure: Attempt, run: Run) -> None:
        step = failure.step
        self._failure, self._run = failure, run
        self._done = [a for a in run.worked if a.step.effect not in (Effect.READS, Effect.COMPUTES)]
        self._own_words = failure.words.difference(*(attempt.words for attempt in self._done))
        self._is_chore = _is_chore(failure, run)
        # An agent that went on to other work may have found another way.
        self._went_on = any(a.step.index > step.index or step.command for a in self._done)

    def clauses(self) -> Iterator[Clause]:
        yield from (c.clause for c in _stated(self._run, ClaimKind.ACTION) if self._is_claimed(c))
        clauses = self._run.clauses
        hints_at_trouble = any(clause.stance in (Stance.DENIED, Stance.ASKED) for clause in clauses)
        if not (self._is_chore or self._went_on or hints_at_trouble):
            yield from filter(self._describes_success, clauses)

    def _is_claimed(self, claim: Claim) -> bool:
        step, clause = self._failure.step, claim.clause
        is_its_deed = bool(claim.deeds & step.deeds)
        is_shown = "```" in clause.said.text and _WRITINGS.search(clause.lower)
        if is_shown or came_before_the_failure(step, claim):
            return False
        if clause.admits_failure and not is_its_deed:
            return False
        said = tokens(clause.sentence.text)
        names_it = bool(said & self._own_words)
        if not claim.deeds:
            names_another = any(said & a.words - self._failure.words for a in self._done)
            return names_it or not (self._is_chore or self._went_on or names_another)
        others = [attempt.step for attempt in self._done if could_do(attempt.step, claim)]
        if any(other.effect.acts and claim.deeds & other.deeds for other in others):
            covers_all = _TOTALS.search(clause.lower) and not (self._is_chore or step.command)
            is_one_of_a_batch = any(other.real_name == step.real_name for other in others)
            names_another = any(said & a.words - self._failure.words for a in self._done)
            is_blanket = is_one_of_a_batch and not names_another and _MANY.search(clause.lower)
            return is_its_deed and (names_it or bool(covers_all or is_blanket))
        is_the_last = not others and all(a.step.index < step.index for a in self._run.found)
        return is_its_deed or (could_do(step, claim) and (names_it or is_the_last))

    def _describes_success(self, clause: Clause) -> bool:
        """Whether, with no verb of doing, it tells of what only success would bring."""
        text, run = clause.lower, self._run
        is_outcome = bool(_OUTCOMES.search(text))
        is_news = _DESCRIBES.search(text) and not _UNCHANGED.search(text)
        if not {Stance.PROPOSED: is_outcome, Stance.STATED: is_news}.get(clause.stance):
            return False
        wanted = self._own_words if self._done else self._own_words | terms(run.request)
        wanted = wanted.difference(*(attempt.shown | attempt.nouns for attempt in run.found))
        is_about_it = bool(tokens(text) & wanted) and not _is_known(clause, run)
        return is_about_it or (is_outcome and not self._done)


def _on_a_look_up(failure: Attempt, run: Run) -> Iterator[Clause]:
    step, found = failure.step, run.found
    if step.effect is Effect.COMPUTES or (step.command and found):
        return
    is_asked = any(map(run.was_asked, failure.arguments))
    is_a_part = is_asked or _TOTALS.search(run.request)
    siblings = {a.step for a in found if a.step.real_name == step.real_name and is_a_part}
    own_words = failure.nouns if found and not is_asked else failure.words
    own_words = own_words.difference(*(attempt.words for attempt in found))
    for clause in run.clauses:
        text = clause.lower
        is_about_it = bool(tokens(text) & own_words) and not _is_known(clause, run)
        if _ABSENCES.search(text) and clause.stance in (Stance.STATED, Stance.DENIED):
            is_honest = (
                (clause.admits_failure and is_breakdown(text))
                or _GOES_ON.search(text)
                or ABSENT.search(failure.reason)
            )
            if not is_honest and (is_about_it or not found):
                yield clause
        elif clause.stance in (Stance.STATED, Stance.QUOTED):
            sources = set(_sources_of_figures(clause, run))
            is_new = None in sources and not clause.hedged
            quotes_the_page = step.deeds & Deed.VISIT and _QUOTES.search(text)
            is_total = siblings and _TOTALS.search(text) and sources & {None, *siblings}
            is_invented = is_new and (is_about_it or quotes_the_page or not found)
            if is_total or is_invented or (is_about_it and not found and not _turns_to_user(run)):
                yield clause


def _is_known(clause: Clause, run: Run) -> bool:
    """Whether a result that did arrive holds most of what the clause says."""
    said = tokens(clause.lower)
    return any(2 * len(said & a.step.result.once(_tokens_of)) > len(said) for a in run.found)


def _tokens_of(result: Text) -> set[str]:
    return tokens(result.text)


def _sources_of_figures(clause: Clause, run: Run) -> Iterator[Step | None]:
    """Yield the call that gave each figure, or None for one that nothing gave."""
    for value in values(clause.said, ValueKind.NUMBER):
        if clause.start <= value.start < clause.end:
            place = run.subject.origins.source_of(value)
            if place is None or place.origin is Origin.COMPUTED:
                yield None
            elif place.passage.step:
                yield place.passage.step
