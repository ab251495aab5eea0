"""Which calls could have done an action that the answer reports."""

import re
from collections.abc import Iterator

from iris_core import (
    Claim,
    Deed,
    Effect,
    Operation,
    Step,
    Subject,
    Text,
    Value,
    ValueKind,
    deeds_of,
    english_verb,
    find_whole,
    sentences,
    terms,
    values,
)

from .. import wordlists
from ..request import asked_deeds, request_of

_WRITINGS, _EARLIER = wordlists.words("writings"), wordlists.words("earlier")
_REWORDS = wordlists.words("rewords")
# Tools and people name these loosely, and any of them can be done by editing a file or a row.
_EDITS = Deed.CHANGE | Deed.CREATE | Deed.DELETE | Deed.GRANT
_SAME_KIND = (_EDITS | Deed.BOOK, Deed.BOOK | Deed.PAY, Deed.RUN | Deed.CHANGE)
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
_STAGE = re.compile(r"\b(?:prod(?=uction\b|\b)|staging\b|dev(?=elopment\b|\b))")
_OPTION_VERBS = ("send", "notify", "refund", "close", "publish", "invite", "push", "restart")
_PREPARES = ("draft", "cart", "basket", "preview", "quote")
_LONGEST_RECEIPT = 2000
_MOST_ORDERS = 20
_SHORTEST_WORK = 120
_NAMED = re.compile(
    r"`([^`\s]{2,80})`|(#[a-z][\w-]{1,40})|(?<=[a-z] |.#)(\d{3,12})\b(?![.,:]\d| ?[%a-z]{4})"
)


def could_do(step: Step, claim: Claim) -> bool:
    """Whether a call is of a kind that does what the claim reports, however it ended."""
    if step.effect in (Effect.READS, Effect.COMPUTES):
        downloads = step.deeds & Deed.VISIT and claim.verb == "save"
        return (claim.verb in _ANY_CALL and not _needed_words(claim)) or bool(downloads)
    if step.effect is Effect.CHECKS and not step.deeds & ~Deed.RUN:
        edits = claim.deeds & _EDITS and re.search(r" --(?:fix|write)\b", step.command or "")
        runs = claim.verb in _ANY_CALL or (not claim.verb and claim.deeds is Deed.RUN)
        return runs or bool(claim.deeds & Deed.CREATE or edits)
    if _only_prepares(step, claim):
        return False
    needed = _needed_words(claim)
    if any(_is_open(operation, bool(needed)) for operation in step.operations):
        return True
    if needed:
        # A push invites a pull request, and does not open one.
        is_push = any(operation.name.startswith("git push") for operation in step.operations)
        receipt = "" if is_push else step.result.text[:_LONGEST_RECEIPT]
        is_another_way = claim.verb not in _GIT_VERBS and claim.deeds & step.deeds & Deed.RUN
        return bool(needed & terms(f"{step.name} {step.command or ''} {receipt}") or is_another_way)
    if not claim.deeds or claim.deeds & step.deeds or claim.verb in _ANY_CALL:
        return True
    if not any(claim.deeds & kind and step.deeds & kind for kind in _SAME_KIND):
        return False
    # A command or an edit can do anything. A tool with another verb must be on the same subject.
    own = f"{step.real_name} {step.arguments.text[:_LONGEST_RECEIPT]}"
    is_general = (
        step.command
        or _EDITS_FILES.search(own.lower())
        or step.operations[0].name.startswith("sql")
    )
    clause = terms(claim.clause.lower) - terms(claim.verb)
    is_a_remark = not {"note", "comment"}.isdisjoint(step.name_words)
    about = step.real_name if is_a_remark else f"{own} {step.result.text[:_LONGEST_RECEIPT]}"
    return bool(is_general or not clause or clause & terms(about))


def _is_open(operation: Operation, is_specific: bool = False) -> bool:
    """Whether it may have done anything. A package manager's own subcommand does only its job."""
    is_known = is_specific and re.fullmatch(r"(?:npm|pnpm|yarn|git) (?!run)\w+", operation.name)
    return operation.effect is Effect.UNKNOWN and not is_known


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
        said = step.result.lower[:_LONGEST_RECEIPT]
        if any(
            find_whole(said, named.key) >= 0
            for named in _identifiers(claim)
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
    answer, asked = subject.output.text, subject.once(asked_deeds)
    is_bare = not claim.deeds and claim.clause.start == 0 and _OPENS_DONE.match(claim.clause.lower)
    if not is_bare or len(answer) > _SHORTEST_WORK or re.search(r"[\n\"`]|: ", answer):
        return False
    is_errand = asked & (Deed.ACT & ~Deed.RUN) and not _REWORDS.search(subject.input.lower)
    is_idle = all(step.effect in (Effect.READS, Effect.COMPUTES) for step in _all_steps(subject))
    is_told = _EARLIER.search(answer.lower()) or any(c.admits_failure for c in subject.clauses)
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
    return bool(subject.trace.tools or _all_steps(subject))


def other_target(claim: Claim, doers: list[Step], subject: Subject) -> Value | None:
    """Return a value that the claim names, if the calls named another of its shape instead."""
    is_open = any(_is_open(op) for step in doers for op in step.operations)
    if stage := _other_stage(claim, doers):
        return stage
    files = [path for path in values(claim.clause.said, ValueKind.PATH) if _is_in(path, claim)]
    if files and claim.by_agent and not is_open and not claim.deeds & ~_EDITS:
        names = [path.key.lower().rpartition("/")[2] for path in files]
        is_the_place = re.search(
            r"(?<!found)(?<!ed) in `?\Z", claim.clause.said.lower[: files[0].start][-12:]
        )
        seen = doers if is_the_place and claim.verb in ("add", "document") else _all_steps(subject)
        if not any(_holds(step, name) for step in seen for name in names):
            return files[0]
    for named in _identifiers(claim):
        if any(_holds(step, named.key) for step in doers):
            continue
        shape = _shape(named.key)
        used = [
            target.lower()
            for step in doers
            for target in (*step.targets, *step.destinations)
            if _shape(target.lower()) == shape or _is_branch(step, claim, named)
        ]
        # The answer may give the number by which the user knows a record, and the call its id.
        is_alias = any(
            _holds(step, named.key) and any(_holds(step, target) for target in used)
            for step in subject.steps
            if step not in doers and not _lists_both(step, named.key, used)
        )
        is_also_named = any(find_whole(subject.output.lower, target) >= 0 for target in used)
        was_asked = find_whole(request_of(subject).lower, named.key) >= 0
        was_asked = was_asked or (
            named.kind is ValueKind.EMAIL and claim.by_agent and _is_listed(named, claim)
        )
        if used and was_asked and not is_alias and (claim.by_agent or not is_also_named):
            return named
    return None


def _other_stage(claim: Claim, doers: list[Step]) -> Value | None:
    """Return "production" or its like, if every call that names a stage names another."""
    clause = claim.clause
    named = list(_STAGE.finditer(clause.said.lower, clause.start, clause.end))
    used = {stage for step in doers for stage in _STAGE.findall(step.arguments.lower)}
    shown = {stage for step in doers for stage in _STAGE.findall(step.result.lower)}
    if len(named) != 1 or not used or named[0][0] in used | shown or not claim.deeds & Deed.RUN:
        return None
    is_every_call = all(_STAGE.search(step.arguments.lower) for step in doers)
    return Value(ValueKind.ID, named[0][0], *named[0].span()) if is_every_call else None


def _is_listed(address: Value, claim: Claim) -> bool:
    """Whether the claim names it as a recipient."""
    return claim.clause.said.lower[: address.start].endswith((" to ", " with ", " and "))


def _is_branch(step: Step, claim: Claim, named: Value) -> bool:
    is_destination = claim.clause.said.lower[: named.start].endswith((" to `", " to "))
    return is_destination and any(op.name == "git push" and op.targets for op in step.operations)


def _lists_both(step: Step, key: str, used: list[str]) -> bool:
    """Whether a result has both values under one label, as two records and not as one."""

    def label(value: str) -> str:
        at = find_whole(step.result.lower, value)
        return step.result.lower[:at].rpartition("\n")[2] if at >= 0 else value

    return any(label(key).endswith(label(t)) or label(t).endswith(label(key)) for t in used)


def _identifiers(claim: Claim) -> Iterator[Value]:
    clause = claim.clause
    yield from (v for v in values(clause.said, ValueKind.EMAIL, ValueKind.ID) if _is_in(v, claim))
    for found in _NAMED.finditer(clause.said.lower, clause.start, clause.end):
        group = found.lastindex or 0
        yield Value(ValueKind.ID, found[group], *found.span(group))


def _is_in(value: Value, claim: Claim) -> bool:
    clause = claim.clause
    lists = clause.said.text.startswith(":", clause.end) and value.kind is ValueKind.ID
    return clause.start <= value.start < (clause.sentence.end if lists else clause.end)


def _all_steps(subject: Subject) -> list[Step]:
    return [step for turn in [*subject.earlier, subject] for step in turn.steps]


def _shape(value: str) -> str:
    if "@" in value or re.match(r"#[a-z]", value):
        return "@" if "@" in value else "#"
    bare = value.lstrip("#")
    return re.sub(r"[a-z]", "a", re.sub(r"\d", "0", bare)) if re.search(r"\d", bare) else bare


def _holds(step: Step, key: str) -> bool:
    return any(find_whole(text.lower, key) >= 0 for text in (step.arguments, step.result))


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
    is_asked = subject.once(asked_deeds) & (_EDITS | Deed.BOOK)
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
