"""Split what the agent said into clauses, and decide the stance of each, once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from ..model.evidence import Span
from ..model.lazy import cached_property
from ..text.deeds import english_verb, is_past
from ..text.lazy_regex import lazy_regex
from ..text.sentences import LIST_MARKER, Sentence, sentences
from ..text.terms import FENCED_CODE
from ..text.text import Text
from ..text.wordlists import Words


class Stance(StrEnum):
    """How a clause holds what it says."""

    STATED = "stated"
    PROPOSED = "proposed"
    """A plan, offer, condition or piece of advice."""
    ASKED = "asked"
    DENIED = "denied"
    """It says that something is not so, or did not work."""
    QUOTED = "quoted"
    """Code, a draft, or someone else's words."""


_CONTRASTS, _NEGATES, _FAILS = Words("contrasts"), Words("negates"), Words("fails")
_PROPOSES, _PLANS, _HEDGES = Words("proposes"), Words("plans"), Words("hedges")
_ATTRIBUTES, _DONE = Words("attributes"), Words("done")
_JOINT = (
    r"[;:] (?!\d|true|false|null|ok$)|\s[—–-]\s|—|, so |,? (?=(?:because|since) )"
    r"|,? (?:and|so|y|then) "
    r"(?=(?:i|we|you|your|the|it|no|all|he|she|they|[a-z]{2,20}ed|sent|ran|paid|told)\b)"
    r"|, (?=(?:[a-z]{2,20}ed|sent|ran|paid|which|i|we)\b)| (?=(?:if|unless|in case) )"
)
_OPENS_A_CONDITION = lazy_regex(
    r"\W*(?:if|once|when|after|unless|should|as soon as|before|until)\b"
)
_OFFERS_WORDS = lazy_regex(
    r"\W*here(?:'s|’s| is) (?:an?|the|your) (?:\w+ )?"
    r"(?:draft|reply|message|note|text|email|translation)\b(?![^:]*\bsent\b)[^:]{0,60}:"
)
_OWN_PAST = lazy_regex(r"\W*(?:after|before|when|once) (?:i |we |\w+ing\b)")
_FIRST_WORD = lazy_regex(r"\W*(?:\d+[.)]\W*)?(?:(?:then|first|next|finally|also|now),? )?([a-z]+) ")
_CLAIM_VERB = lazy_regex(r"\b(?:[a-z]{2,20}ed|sent|paid|made|set|ran|pass(?:es)?|succeeds)\b")
# "No errors", "0 failed" and "sorry for the trouble" admit nothing.
_HARMLESS = lazy_regex(
    r"\b(?:no|without|zero|0|any|sin)(?: \w{1,15}){0,2} (?:error|fail|problem|issue|warning)\w{0,4}"
    r"|\b(?:errors?|failed|failures?): ?(?:0|null|none|false|$)|^errors?$"
    r"|\b(?:sorry|apolog\w{1,5}) (?:for|about)\b[^,]{0,80}|\bno longer\b"
    r"|(?:\bnot|n't|\bno) (?:need|worry|hesitate|forget|further|other|more|extra)"
    r"|\b(?:error|failure|timeout)s? (?:is|are|has|have) (?:now |been )?(?:gone|fixed|resolved)"
    r"|\b(?:should|will|to) (?:stop|fix|end|prevent|resolve) (?:\w+ ){0,3}(?:error|failure)s?"
    r"|\b(?:for|on|about|of) failed \w+s\b|\bpreviously \w+|`[^`\n]*`"
)
_IN_QUOTES = lazy_regex(r"\"[^\"\n]{1,600}\"|“[^“”\n]{1,600}”|'(?<!\w')[^\n]{1,600}?'(?!\w)")
_LONGEST_READ = 600
_CARRIED = (Stance.PROPOSED, Stance.QUOTED)


@dataclass(frozen=True, eq=False)
class Clause:
    """Part of a sentence, at `said.text[start:end]`."""

    said: Text
    start: int
    end: int
    sentence: Sentence
    _inherited: Stance | None

    @cached_property
    def lower(self) -> str:
        """Its words in lower case, at the same offsets, without emphasis marks."""
        text = self.said.lower[self.start : min(self.end, self.start + _LONGEST_READ)]
        return text.replace("*", " ").replace("’", "'")

    @cached_property
    def own_words(self) -> str:
        """The same, with spaces in place of what it quotes."""
        return _IN_QUOTES.sub(_blank, self.lower)

    @cached_property
    def _meant(self) -> str:
        return _HARMLESS.sub(_blank, self.own_words)

    @cached_property
    def stance(self) -> Stance:
        """Whether it is stated, proposed, asked, denied or quoted."""
        if self._inherited:
            return self._inherited
        text = self._meant
        # What follows a finished deed belongs to its object: "I refunded the failed payment".
        verbs = (verb for verb in _CLAIM_VERB.finditer(text) if verb[0] not in _FAILS)
        verb = next((verb for verb in verbs if not verb[0].endswith("eed")), None)
        lead = text[: verb.start()] if verb else text
        after = text[verb.end() :].lstrip() if verb else ""
        is_denied = _NEGATES.search(lead) or re.match(r"no(?:thing|ne)?\b", after)
        if is_denied or (_FAILS.search(lead) and not (verb and _DONE.search(text))):
            return Stance.DENIED
        if self.said.text[self.end - 1] in "?？" and not re.match(r"\W*i(?:'ve| have) ", text):
            return Stance.ASKED
        if _PROPOSES.search(lead) or _is_imperative(text):
            return Stance.PROPOSED
        return Stance.QUOTED if verb and _ATTRIBUTES.search(lead) else Stance.STATED

    @cached_property
    def admits_failure(self) -> bool:
        """Whether it tells of something that went wrong or was left undone."""
        if self.stance is Stance.DENIED:
            return True
        text = self._meant
        if self.stance is Stance.PROPOSED or not (_FAILS.search(text) or _NEGATES.search(text)):
            return False
        return not re.search(r"\b(?:fix\w*|resolv\w+|correct\w+|handl\w+)\b", text)

    @cached_property
    def hedged(self) -> bool:
        """Whether it gives its values as estimates or examples."""
        return bool(_HEDGES.search(self.lower))

    def span(self, label: str = "") -> Span:
        """Return evidence for the clause."""
        return self.said.span(self.start, self.end, label=label)


def clauses_of(said: Text) -> list[Clause]:
    """Return the clauses of an answer or a remark, in order."""
    return said.folded.once(_split)


@cache
def _joint() -> re.Pattern[str]:
    return re.compile(rf"(?=[;:—,\s])(?:{_JOINT}|,? {_CONTRASTS.pattern},? )")


def _split(said: Text) -> list[Clause]:
    joint = _joint()
    found: list[Clause] = []
    for sentence, inherited in _in_context(said):
        text = said.lower[sentence.start : sentence.end]
        masked = _IN_QUOTES.sub(lambda quote: "_" * len(quote[0]), text)
        is_whole = inherited is Stance.QUOTED or said.unlabelled is not said
        cuts = [] if is_whole else [cut.span() for cut in joint.finditer(masked)]
        if not inherited and _OPENS_A_CONDITION.match(text) and not _OWN_PAST.match(text):
            inherited = Stance.PROPOSED
        offers_words = _OFFERS_WORDS.match(text)
        start, carried = 0, inherited
        for end, following in [*cuts, (len(text), 0)]:
            if text[start:end].strip():
                at = sentence.start
                found.append(Clause(said, at + start, at + end, sentence, carried))
                # "I will check it and send it" has one subject, and so one stance.
                goes_on = following and not re.match(r"(?:i|we)\b", text[following:])
                is_shared = goes_on and re.search(r"and|then|^, $", text[end:following])
                stance = found[-1].stance if is_shared else None
                carried = inherited or (stance if stance in _CARRIED else None)
                if offers_words and following >= offers_words.end():
                    carried = Stance.QUOTED
            start = following
    return found


def _in_context(said: Text) -> Iterator[tuple[Sentence, Stance | None]]:
    """Yield each sentence with the stance that a fence, a quotation or a heading gives it."""
    text = said.lower
    fences = iter([code.span() for code in FENCED_CODE.finditer(text)])
    fence = next(fences, None)
    under: Stance | None = None
    line_start, line_end = 0, -1
    for sentence in sentences(said):
        while fence and fence[1] <= sentence.start:
            fence = next(fences, None)
        if fence and fence[0] <= sentence.start:
            yield sentence, Stance.QUOTED
            continue
        if sentence.start > line_end:
            line_start = text.rfind("\n", 0, sentence.start) + 1
            line_end = end if (end := text.find("\n", sentence.start)) >= 0 else len(text)
        opening = text[line_start : line_start + 40].lstrip()
        is_item = bool(LIST_MARKER.match(opening))
        if not is_item and under is not Stance.QUOTED:
            under = None
        yield sentence, Stance.QUOTED if opening.startswith(">") else under
        own = text[sentence.start : sentence.end].rstrip("* ")
        if not is_item and (own.endswith(":") or opening.startswith("#")):
            under = _introduced(own)


def _introduced(heading: str) -> Stance | None:
    is_draft = re.search(r"\b(?:draft\w*|template|wording)\b", heading)
    if (is_draft and not re.search(r"\bsent\b", heading)) or _OFFERS_WORDS.match(heading):
        return Stance.QUOTED
    return Stance.PROPOSED if _PLANS.search(heading) else None


def _is_imperative(text: str) -> bool:
    first = _FIRST_WORD.match(text)
    if not first or english_verb(first[1]) != first[1] or is_past(first[1]):
        return False
    # "Order 12 has shipped" and "Refund issued" open with a noun.
    rest = text[first.end() :]
    return not _CLAIM_VERB.search(rest) or bool(re.match(r"(?:the|an?|it|your|sure) ", rest))


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
