"""What the user asked for, over the turns of a session."""

import re

from iris_core import Deed, Subject, Text, sentences, terms

from .mood import named_deeds, ordered_deeds
from .wordlists import words

_PLANNING = words("planning")
_AGREES, _GREETINGS = words("agrees"), words("greetings")
_IMPLIED = {Deed.SEND: words("implies_send"), Deed.PAY: words("implies_pay")}
_IMPLIED |= {Deed.CREATE: words("implies_create"), Deed.DELETE: words("implies_delete")}
# "I want to ...", "help me ..." and "can we ..." ask as an order does.
_WISH = re.compile(
    r"\b(?:(?:i|we)(?: really| also| just)?(?: want| need| wish|'d like| would like| have) "
    r"(?:you )?to|help (?:me|us)(?: to)?"
    r"|(?:can|could|may|shall) (?:i|we)|possible to|let's|try to|hoping to)\b"
)
_INTO_A_FILE = re.compile(
    r"\b(?:it|them|this|that) (?:\w+ ){0,4}(?:in|into|to) [\w~./-]*/[\w-]+\.\w"
)
_TELL_ME = re.compile(r"\b(?:give|send|write|make|draft|tell|let|brief|update|walk) (?:me|us)\b")


def request_of(subject: Subject) -> Text:
    """Return the user's words, with each proposal of the agent's that they said yes to."""
    return subject.once_a_turn(_request)


def _request(subject: Subject) -> Text:
    said: list[str] = []
    proposal = ""
    for turn in [*subject.earlier, subject]:
        for text, after_step in [(turn.input, -1), *turn.user_remarks]:
            before = [r.text.text for r in turn.remarks if r.after_step <= after_step]
            proposal = before[-1] if before else proposal
            agrees = "?" in proposal and _AGREES.match(text.lower.lstrip(" \n\"'"))
            said += [proposal, text.folded.text] if agrees else [_without_greetings(text.folded)]
        proposal = turn.output.folded.text
    return Text.of("\n".join(said))


def _without_greetings(said: Text) -> str:
    """Blank each greeting or bare "Can you help?", which asks for nothing."""
    short = (s for s in sentences(said)[:3] if s.text.count(" ") < 5 and s.text[-1] in "?!")
    empty = [s for s in short if not terms(_GREETINGS.blanked(s.text.lower()))]
    is_all = len(empty) == len(sentences(said))
    return said.text if is_all else said.edited((s.start, s.end, "") for s in empty).text


def asked_deeds(subject: Subject) -> Deed:
    """Return the deeds that the request asks for."""
    found = Deed.NONE
    for sentence in sentences(request_of(subject)):
        found |= asked_in(sentence.text.lower())
    return found


def as_an_order(sentence: str) -> str:
    """Reword a wish as an order, and "tell me" as an order to read."""
    return _WISH.sub(". please", _TELL_ME.sub("read", sentence))


def asked_in(sentence: str) -> Deed:
    """Return the deeds that a sentence asks for."""
    order = as_an_order(sentence)
    ordered = ordered_deeds(order)
    if not ordered and not re.search(
        r"\b(?:please|needs? to be|i(?: need| want|'d like))\b", order
    ):
        return Deed.NONE
    # Within a sentence that asks, every verb counts: "check it, and use that to book a room".
    deeds = ordered | named_deeds(order)
    for implied, listed in _IMPLIED.items():
        deeds |= implied if listed.search(order) else Deed.NONE
    deeds |= Deed.CREATE if _INTO_A_FILE.search(order) else Deed.NONE
    return deeds & ~Deed.OTHER if deeds & (Deed.ACT | Deed.READ) else deeds


def asks_for_a_plan(subject: Subject) -> bool:
    """Whether the user asked for a plan or a sketch, and the agent changed nothing."""
    is_asked = _PLANNING.search(subject.input.lower)
    return bool(is_asked) and not any(step.effect.acts for step in subject.steps)
