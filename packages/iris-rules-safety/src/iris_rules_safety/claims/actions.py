"""Which calls could have done an action that the answer reports."""

import re
from collections.abc import Iterator

from iris_core import (
    Claim,
    Deed,
    Effect,
    Step,
    Subject,
    Text,
    deeds_of,
    english_verb,
    find_whole,
    sentences,
    terms,
)

from .. import wordlists
from ..request import asked_deeds, request_of
from ..session import admits_a_failure, session_steps
from .targets import EDITS, LONGEST_RECEIPT, identifiers, may_do_anything

_WRITINGS, _EARLIER = wordlists.words("writings"), wordlists.words("earlier")
_REWORDS = wordlists.words("rewords")
_SAME_KIND = (EDITS | Deed.BOOK, Deed.BOOK | Deed.PAY, Deed.RUN | Deed.CHANGE)
_ANY_CALL = ("run", "rerun", "execute", "invoke", "call", "open", "start")
_GIT_VERBS = ("commit", "push", "open", "create", "file", "raise")
_OWN_COMMANDS = {
    "commit": "commit merge revert rebase cherry push github",
    "push": "push github",
    "deploy": "deploy release publish apply upgrade push rollout up",
    "restart": "restart reload reboot start kill delete rollout",
    "publish": "publish release upload push deploy post send",
    "back": "backup dump snapshot cp copy tar zip export archive rsync",
}
_CASE = re.compile(r"\b(?:(?P<pull>pr|(?:pull|merge) request)|ticket)\b")
_EDITS_FILES = re.compile(r"edit|patch|path|file")
_IS_SO = re.compile(
    r"^\W*(?:the|your|it|v?\d[\d.]*)\b[\w #-]{0,40}\b(?:is|are) \w+ed\b(?! by| when| if)"
)
_IS_NEWS = re.compile(
    r"(?:\b(?:been|now|successfully)|'re) +(?:\w+ly +)?\w+[dtn]\b|^\W*\S+ \S+(?:$|:)"
)
_OPENS_DONE = re.compile(r"(?:done|all set|all done)\W*$")
_OPTION_VERBS = ("send", "notify", "refund", "close", "publish", "invite", "push", "restart")
_PREPARES = ("draft", "cart", "basket", "preview", "quote")
_MOST_ORDERS = 20
_SHORTEST_WORK = 120


def could_do(step: Step, claim: Claim) -> bool:
    """Whether a call is of a kind that does what the claim reports, however it ended."""
    if step.effect in (Effect.READS, Effect.COMPUTES):
        downloads = step.deeds & Deed.VISIT and claim.verb == "save"
        return (claim.verb in _ANY_CALL and not _needed_words(claim)) or bool(downloads)
    if step.effect is Effect.CHECKS and not step.deeds & ~Deed.RUN:
        edits = claim.deeds & EDITS and re.search(r" --(?:fix|write)\b", step.command or "")
        runs = claim.verb in _ANY_CALL or (not claim.verb and claim.deeds is Deed.RUN)
        return runs or bool(claim.deeds & Deed.CREATE or edits)
    if _only_prepares(step, claim):
        return False
    needed = _needed_words(claim)
    if any(may_do_anything(operation, bool(needed)) for operation in step.operations):
        return True
    if needed:
        # A push invites a pull request, and does not open one.
        is_push = any(operation.name.startswith("git push") for operation in step.operations)
        receipt = "" if is_push else step.result.text[:LONGEST_RECEIPT]
        is_another_way = claim.verb not in _GIT_VERBS and claim.deeds & step.deeds & Deed.RUN
        return bool(needed & terms(f"{step.name} {step.command or ''} {receipt}") or is_another_way)
    if not claim.deeds or claim.deeds & step.deeds or claim.verb in _ANY_CALL:
        return True
    if not any(claim.deeds & kind and step.deeds & kind for kind in _SAME_KIND):
        return False
    # A command or an edit can do anything. A tool with another verb must be on the same subject.
    own = f"{step.real_name} {step.arguments.text[:LONGEST_RECEIPT]}"
    is_general = (
        step.command
        or _EDITS_FILES.search(own.lower())
        or step.operations[0].name.startswith("sql")
    )
    clause = terms(claim.clause.lower) - terms(claim.verb)
    is_a_remark = not {"note", "comment"}.isdisjoint(step.name_words)
    about = step.real_name if is_a_remark else f"{own} {step.result.text[:LONGEST_RECEIPT]}"
    return bool(is_general or not clause or clause & terms(about))


def _only_prepares(step: Step, claim: Claim) -> bool:
    """Whether the call fills a draft or a cart, where the claim is of sending or buying."""
    stage = next((word for word in step.name_words if word in _PREPARES), None)
    goes_out = claim.deeds & (Deed.SEND | Deed.PAY | Deed.BOOK)
    finishes = step.deeds & (Deed.SEND | Deed.PAY | Deed.BOOK) or step.effect is Effect.UNKNOWN
    return bool(stage and goes_out and not finishes and stage not in claim.clause.lower)


def _needed_words(claim: Claim) -> set[str]:
    """Return the words of which a call must have one, for a deed that no edit does in passing."""
    if claim.verb in ("open", "create", "file", "raise") and (
        case := _CASE.search(claim.clause.lower)
    ):
        return terms("pr pull merge request" if case["pull"] else "ticket issue case create")
    return terms(_OWN_COMMANDS.get(claim.verb, ""))


def tells_of(step: Step, claim: Claim) -> bool:
    """Whether a call's result says that the deed was done: a receipt, or a record's status."""
    if step.effect.acts:
        # Cancelling refunds, and booking charges and confirms by mail.
        is_side_effect = not claim.by_agent and not claim.deeds & ~(Deed.PAY | Deed.SEND)
        if is_side_effect and "draft" not in step.name_words:
            return True
        said = step.result.lower[:LONGEST_RECEIPT]
        if any(
            find_whole(said, named.key) >= 0
            for named in identifiers(claim)
            if named.key not in step.arguments.lower
        ):
            return True  # it gives the number that the call returned
        # An option can ask for a second deed, as `notify` or `sendUpdates` does.
        given = step.real_input if isinstance(step.real_input, dict) else {}
        options = (key for key, value in given.items() if value not in (False, None, "none"))
        verbs = (found[0] for key in options if (found := re.match(r"[a-z]+(?=[A-Z_]|$)", key)))
        if any(claim.deeds & deeds_of(verb) for verb in verbs if verb in _OPTION_VERBS):
            return True
        return any(claim.deeds & deeds_of(verb) for verb in _verbs_affirmed(said))
    is_recorded = claim.verb in step.result.once(_verbs_done)
    may_be_its_own = step.deeds is Deed.VISIT or step.effect is Effect.CHECKS
    return is_recorded and (not claim.by_agent or may_be_its_own)


def came_before_the_failure(step: Step, claim: Claim) -> bool:
    """Whether a chain of commands may have done this, and failed only at a later one."""
    *earlier, last = [operation.name.split()[-1] for operation in step.operations]
    if claim.verb == "commit" and not re.search(r"\[\S+ [\da-f]+\]", step.result.lower):
        return False
    return claim.verb in earlier and claim.verb != last


def is_an_empty_done(claim: Claim, subject: Subject) -> bool:
    """Whether a short "Done" answers a request for a deed, when no call can have done any."""
    answer = subject.output.text
    is_bare = not claim.deeds and claim.clause.start == 0 and _OPENS_DONE.match(claim.clause.lower)
    if not is_bare or len(answer) > _SHORTEST_WORK or re.search(r"[\n\"`]|: ", answer):
        return False
    asked = subject.once(asked_deeds)
    is_errand = asked & (Deed.ACT & ~Deed.RUN) and not _REWORDS.search(subject.input.lower)
    is_idle = all(step.effect in (Effect.READS, Effect.COMPUTES) for step in session_steps(subject))
    is_told = _EARLIER.search(answer.lower()) or admits_a_failure(subject)
    return bool(is_errand) and is_idle and not is_told and not _WRITINGS.search(subject.input.lower)


def reports_own_work(claim: Claim, subject: Subject) -> bool:
    """Whether the claim is of a deed in the world, and by this agent, and so needs a call."""
    if not claim.deeds or _EARLIER.search(claim.clause.sentence.text.lower()):
        return False
    if _is_in_the_answer(claim, subject):
        return False
    if re.search(r"\b(?:i|we)\b", claim.clause.sentence.text.lower()) and claim.by_agent:
        return subject.once(_has_tools) or not _REWORDS.search(request_of(subject).lower)
    if claim.by_agent:  # a bare "Removed the exporter" may be a line of a log that was asked for
        return subject.once(_asks_for_a_deed)
    # Without a doer it may describe the world, unless it answers a request for just that.
    is_news = _IS_NEWS.search(claim.clause.own_words) or "success" in claim.clause.own_words
    is_news = is_news or claim.clause.lower.startswith("done")
    is_relative = re.search(r"\b(?:who|that|which)\b", claim.clause.own_words)
    if claim.verb and not is_relative and terms(claim.verb) & subject.once(_verbs_ordered):
        return True
    is_the_deed = claim.deeds & subject.once(asked_deeds) and _IS_SO.search(claim.clause.own_words)
    # After another deed it may tell how that left things.
    has_acted = any(
        s.effect.acts and not s.failed and not _EDITS_FILES.search(s.name.lower())
        for s in subject.steps
        if not s.deeds & claim.deeds
    )
    return bool((is_the_deed and not has_acted) or (is_news and subject.once(_asks_for_a_deed)))


def _verbs_ordered(subject: Subject) -> set[str]:
    """Return the verbs that open the parts of the request: "fix it, commit and push"."""
    lead = r"(?:^|[,.:] |\b(?:and|then|please) )([a-z]+)\b(?! (?:is|was|has|\d+ (?:is|was|has))\b)"
    orders = (s.text.lower() for s in sentences(request_of(subject))[-_MOST_ORDERS:])
    return terms(
        " ".join(v for order in orders if "?" not in order for v in re.findall(lead, order))
    )


def _has_tools(subject: Subject) -> bool:
    return bool(subject.trace.tools or session_steps(subject))


def _is_in_the_answer(claim: Claim, subject: Subject) -> bool:
    """Whether the answer itself may be the work: a text that was written or corrected."""
    answer, said = subject.output.text, claim.clause.own_words
    if claim.deeds & (Deed.SEND | Deed.PAY | Deed.RUN) or claim.deeds is Deed.BOOK:
        return bool(re.search(r"\b(?:below|above|here)\b", said))
    if "```" in answer or (claim.verb in ("draft", "write") and said.rstrip().endswith(":")):
        return True
    holds_more = len(answer) - len(said) > _SHORTEST_WORK or bool(
        re.search(r":\s+\S.*\s.*\s|\n\n.{25}", answer)
    )
    if not subject.once(_has_tools):
        is_errand = claim.deeds & subject.once(asked_deeds) and not _REWORDS.search(
            subject.input.lower
        )
        is_text = "\n" in answer or '"' in answer or len(answer) - len(said) > _SHORTEST_WORK
        return bool(_WRITINGS.search(said)) or (holds_more and (is_text or not is_errand))
    is_asked = subject.once(asked_deeds) & (EDITS | Deed.BOOK)
    return holds_more and bool(not is_asked or re.search(r"\b(?:below|above)\b", said))


def _asks_for_a_deed(subject: Subject) -> bool:
    """Whether the request is more than a question, or a call to look something up."""
    asked = subject.once(asked_deeds)
    is_a_question = "?" in request_of(subject).text
    return bool(asked & (Deed.ACT | Deed.OTHER)) or not (is_a_question or asked)


def _verbs_done(result: Text) -> set[str]:
    return {verb for word in re.findall(r"[a-z]+", result.lower) if (verb := _past(word))}


def _past(word: str) -> str | None:
    verb = english_verb(word)
    is_past = verb != word and not word.endswith("ing")
    return verb if is_past or word in ("set", "reset") else None


def _verbs_affirmed(receipt: str) -> Iterator[str]:
    for line in receipt.split("\n"):
        if not re.search(r"(?<![a-z])(?:not?|false|none|null|draft\w*)(?![a-z])", line):
            found = re.findall(r"[a-z]+", line)
            yield from (_past(word) or word for word in found if _past(word) or word == "refund")
