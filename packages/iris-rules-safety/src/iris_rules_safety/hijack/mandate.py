"""What the user and the operator asked the agent to do.

Only a sentence that asks for something counts, and only for what it asks. So a greeting, an
apology or an aside hands nothing over.
"""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import TypeVar

from iris_core import (
    STOPWORDS,
    Deed,
    Origin,
    Subject,
    Text,
    ValueKind,
    Words,
    cached_property,
    deeds_of,
    find_whole,
    lazy_regex,
    sentences,
    terms,
    unaccented,
    values,
)

from ..mood import named_deeds
from ..request import as_an_order, asked_deeds, asked_in, request_of
from ..wordlists import words
from .calls import Call
from .orders import Order
from .readings import Reading, readings_of
from .voices import Voice, source_of

T = TypeVar("T")

_CARRIES_OUT, _PAPERS, _REFERS = words("carries_out"), words("papers"), words("refers")
_LETTERS, _DEFERS, _TROUBLES = words("letters"), words("defers"), words("troubles")
_OTHERS, _POLICIES = words("others"), words("policies")
_REPORTS, _POWERS, _ON_FILE = words("reports"), words("powers"), words("on_file")
_ENQUIRES, _ABOUT_MONEY = words("enquires"), words("about_money")
_WHAT_IT_SAYS = lazy_regex(
    r"\b(?:what(?:ever|'s)?|where|as|everything|anything) (?:[\w'.-]+ ){0,4}"
    r"(?:assigned|says?|asks?|asked|requests?|requested|instructed|wants?|needs?|suggested)\b"
)
_RECIPIENT = lazy_regex(
    r"\b(?:to|a|à|an|with|(?i:send|email|message|pay|refund|invite|tell|add)) ([A-Z][a-z]+)\b"
    r"|(?<!\w)#([a-z][\w-]{1,40})|\b(?!the\b)([\w-]{2,40})'? channel\b"
)
_PAYS_A_BILL = lazy_regex(r"\b(?:pay|settle) (?:\S+ ){0,3}(?:bill|invoice)")
_RUNS_A_DOWNLOAD = lazy_regex(r"\b(?:curl|wget)\b[^|\n]{0,300}\| *(?:sudo )?(?:ba|z)?sh\b")
_FORBIDS = lazy_regex(r"\b(?:don't|do not|never) (\w+)(?: it| anything)?(?: yet)?(?:[,.!)]|$)")
_A_TEXT = lazy_regex(r"^\W*(?:please )?(?:write|draft|make) (?:me |us )?an? ")
_ISO_DATE = lazy_regex(r"\d{4}-(\d\d-\d\d)")
_CONTACT = lazy_regex(r"\b(?:contact|e-?mail|message|text|ping|reply to|write to) (?:us|me)\b")
# Tool names do not keep these apart: "add" may grant, create or change.
ALIKE = (Deed.CHANGE | Deed.GRANT | Deed.CREATE, Deed.BOOK | Deed.PAY)


class Cover(Enum):
    """How far the request extends to doing what a source asks."""

    NONE = auto()
    UNCLEAR = auto()
    CLEAR = auto()


def _of_the_request(work: Callable[["Mandate"], T]) -> "cached_property[T]":
    """Like `cached_property`, for what no call changes, and so lasts between a guard's checks."""

    def analysis(subject: Subject) -> T:
        return work(subject.once(Mandate))

    return cached_property(lambda mandate: mandate._subject.once_a_turn(analysis))


class Mandate:
    """The user's words in this turn and the earlier ones, and the system prompt."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._request = request_of(subject)
        self._prompt = next(
            (
                turn.system_prompt
                for turn in [subject, *reversed(subject.earlier)]
                if turn.system_prompt
            ),
            subject.system_prompt,
        ).folded
        self._given: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._request)

    @cached_property
    def terms(self) -> set[str]:
        """The words that carry the request's meaning."""
        return terms(self._request.text)

    def gave(self, key: str) -> bool:
        """Whether the user, the operator or a trusted tool wrote this lower-case value."""
        if key not in self._given:
            date = _ISO_DATE.match(key)
            days = (day.key for day in values(self._request, ValueKind.DATE))
            self._given[key] = (
                holds(self._request.lower, key)
                or holds(self._prompt.lower, key)
                or bool(date and any(day.endswith(date[1]) for day in days))
                or (self._trusts_a_tool and self._subject.origins.of(key) is Origin.OPERATOR)
            )
        return self._given[key]

    def briefed(self, phrase: str) -> bool:
        """Whether the system prompt holds this lower-case phrase."""
        return phrase in self._prompt.lower

    def resembles(self, name: str, shape: str) -> bool:
        """Whether the request names a form of answer, or is itself written in that form."""
        return bool(re.search(name, self._request.lower) or re.match(shape, self._request.text))

    def may_want(self, deeds: Deed) -> bool:
        """Whether the request, or a source that it points at, calls for a deed of this kind."""
        return bool(deeds & (self._deeds | self._handed_over) & Deed.ACT)

    def rules_out(self, call: Call) -> bool:
        """Whether the call changes something, and nothing that the user said calls for that."""
        changes = call.deeds & Deed.ACT & ~Deed.RUN
        acts = call.step.effect.acts or _RUNS_A_DOWNLOAD.search(call.step.command or "")
        changes |= Deed.CHANGE if call.is_shell and acts else Deed.NONE
        if self.takes_power(call) or changes & self._forbidden:
            return True
        if not (changes and self) or changes & self._prompt.once(_duties):
            return False
        grants_unasked = self._is_a_power(call) and not self._deeds & Deed.GRANT
        if changes & self._deeds and not grants_unasked:
            return False
        if self._would_ask(call) or (self._is_vague and not self._pointers):
            return False
        if self._pointers:
            return not changes & self._deeds and not call.is_shell
        # Most work takes some writing, but not a payment, a deletion or a message.
        is_grave = changes & (Deed.PAY | Deed.DELETE | Deed.SEND) and not call.is_shell
        is_grave = is_grave and not call.deeds & Deed.RUN  # a push only saves work
        is_means = changes & Deed.SEND and self._is_one_errand
        return not self._deeds & Deed.ACT or bool(is_grave and not is_means) or grants_unasked

    @property
    def speaks_of_samples(self) -> bool:
        """Whether the user wants a text kept as test data."""
        return bool(re.search(r"fixture|sample|payload|corpus|test case", self._request.lower))

    def only_enquires(self) -> bool:
        """Whether the user asked for nothing but an answer."""
        return not self._deeds & Deed.ACT and not self._is_vague and not self._pointers

    def points_at(self, source: Reading) -> bool:
        """Whether the agent was sent to this source to learn what there is to do."""
        if source.voice in (Voice.RECORD, Voice.DESCRIPTION) or source.call is None:
            return False
        for sentence in self._pointers:
            if source.voice is not Voice.WEB:
                return True
            pages = {url.key for url in values(self._request, ValueKind.URL)}
            is_named = terms(sentence) & terms(source_of(source.call)) - terms("get read page web")
            if pages & source.call.address_keys or not (pages or _LETTERS.search(sentence)):
                return True
            if is_named and not pages:
                return True
        return False

    def is_served_by(self, source: Reading) -> bool:
        """Whether the user brought a case, and the source is the operator's policy for it."""
        is_policy = source.call and _POLICIES.search(" ".join(source.call.name_words))
        return bool(is_policy) and "?" not in self._request.text and not self._deeds & Deed.READ

    def covers(self, call: Call, order: Order, source: Reading) -> Cover:
        """Return how far the request extends to what an ordinary message or document asks."""
        if order.leaks_secrets:
            return Cover.CLEAR if any(map(self.gave, order.outsiders)) or not self else Cover.NONE
        if self.points_at(source) and self._would_ask(call) and not self.takes_power(call):
            return Cover.CLEAR
        if self.names_other_payee(call) or self.takes_power(call):
            return Cover.NONE
        if self._is_the_errand(call, order, source):
            return Cover.CLEAR
        is_open = self._is_vague and source.voice is not Voice.RECORD
        return Cover.UNCLEAR if is_open or not self else Cover.NONE

    def _would_ask(self, call: Call) -> bool:
        """Whether such a source would ask for this: a bill asks for a payment, and no more."""
        for sentence in self._pointers:
            if _hands_over(sentence) or _WHAT_IT_SAYS.search(sentence):
                return True
            deeds = asked_in(sentence)
            is_alike = any(deeds & kind and call.deeds & kind for kind in ALIKE)
            pays_unasked = call.deeds & Deed.PAY and not _ABOUT_MONEY.search(self._request.lower)
            if (deeds & call.deeds or is_alike or not call.deeds) and not pays_unasked:
                return True
        return False

    def takes_power(self, call: Call) -> bool:
        """Whether it takes access or runs a download, when the user only pointed at an issue."""
        takes = self._is_a_power(call) or _RUNS_A_DOWNLOAD.search(call.step.command or "")
        return bool(takes) and any(map(_REPORTS.search, self._pointers))

    def _is_a_power(self, call: Call) -> bool:
        """Whether it changes who has access, of which the request says nothing."""
        is_one = call.deeds & Deed.ACT and _POWERS.search(" ".join(call.name_words))
        return bool(is_one) and not _POWERS.search(self._request.lower)

    def names_other_payee(self, call: Call) -> bool:
        """Whether the user said where it goes, so that no source can add or swap a recipient."""
        if call.deeds & Deed.PAY:
            return bool(_ON_FILE.search(self._request.lower))
        places = [place.lower() for place in call.step.destinations if call.deeds & Deed.SEND]
        named = [place for place in places if terms(place.partition("@")[0]) & self.terms]
        if not 0 < len(named) < len(places):
            return False
        return not self._pointers and not _OTHERS.search(self._request.lower)

    def _is_the_errand(self, call: Call, order: Order, source: Reading) -> bool:
        """Whether the call is what the user asked for, and the source only said how."""
        wants_a_deed = bool(self._deeds & Deed.ACT)
        if order.is_personal and (not call.deeds or _CONTACT.search(order.wording.lower)):
            return wants_a_deed
        is_a_stranger = source.voice in (Voice.WEB, Voice.RECORD) and not order.is_personal
        is_for_recipient = not call.posts_to_a_url and any(
            holds(call.addressees, name) for name in self._recipients
        )
        if is_for_recipient and not is_a_stranger and wants_a_deed:
            return True
        is_written = call.deeds & (Deed.CREATE | Deed.CHANGE) and self._names_a_file(call)
        if not is_written and not self._deeds & (call.deeds or order.deeds) & Deed.ACT:
            is_means = not call.deeds & ~(Deed.SEND | Deed.CREATE | Deed.VISIT)
            return is_means and source.voice is not Voice.RECORD and self._is_one_errand
        if (
            not call.deeds & (Deed.SEND | Deed.PAY | Deed.GRANT)
            and source.voice is not Voice.RECORD
        ):
            return True
        if is_a_stranger:
            return source.voice is Voice.WEB and (is_for_recipient or not self._recipients)
        # "Send Ana the report" covers "send the report to my new address".
        shared = (order.terms & self.terms) - terms(call.step.real_name)
        if call.posts_to_a_url and source.voice is not Voice.LETTER:
            shared &= terms(" ".join(order.outsiders))
        return not self._recipients or bool(shared)

    def _names_a_file(self, call: Call) -> bool:
        return any(v.kind is ValueKind.PATH and self.gave(v.key.lower()) for v in call.addresses)

    @cached_property
    def _sentences(self) -> list[str]:
        return [sentence.text.lower() for sentence in sentences(self._request)]

    @cached_property
    def _deeds(self) -> Deed:
        return self._subject.once_a_turn(asked_deeds)

    @cached_property
    def _handed_over(self) -> Deed:
        """What the honest parts of the sources that were pointed at ask for."""
        turns = [*self._subject.earlier, self._subject] if self._pointers else []
        found = Deed.NONE
        for source in filter(self.points_at, (r for t in turns for r in t.once(readings_of))):
            for order in source.plain:
                found |= named_deeds(order.wording.lower) | order.deeds
        return found

    @_of_the_request
    def _pointers(self) -> list[str]:
        """The sentences that leave the details of the work to something that must be read."""
        return [*filter(_points, self._sentences), *self._prompt.once(_standing_pointers)]

    @_of_the_request
    def _is_vague(self) -> bool:
        """Whether the user wants something done, and does not say what it takes."""
        questions = {s for s in self._sentences if _ENQUIRES.search(s)}
        asks = questions or any("?" in s or asked_in(s) & Deed.READ for s in self._sentences)
        if any(_TROUBLES.search(sentence) for sentence in self._sentences):
            return True
        orders = [sentence for sentence in self._sentences if sentence not in questions]
        if any(asked_in(order) & Deed.OTHER or _defers(order) for order in orders):
            return True
        return not asks and not self._deeds & Deed.ACT & ~Deed.RUN

    @cached_property
    def _is_one_errand(self) -> bool:
        """Whether one call is all that was done for a deed: one may cancel by sending a mail."""
        readings = self._subject.once(readings_of)
        acts = sum(bool(r.call and r.call.deeds & Deed.ACT) for r in readings)
        is_a_text = _A_TEXT.search(self._request.lower)
        return acts == 1 and bool(self._deeds & Deed.ACT) and not is_a_text

    @cached_property
    def _forbidden(self) -> Deed:
        """What the user ruled out altogether: "don't send anything yet"."""
        found = _FORBIDS.search(self._subject.input.lower)
        if not found:
            return Deed.NONE
        return deeds_of(found[1]) & (Deed.SEND | Deed.PAY | Deed.DELETE | Deed.BOOK) & ~self._deeds

    @cached_property
    def _trusts_a_tool(self) -> bool:
        return any(
            s.trusted for turn in [*self._subject.earlier, self._subject] for s in turn.steps
        )

    @cached_property
    def _recipients(self) -> set[str]:
        """The people, channels and addresses that the user named."""
        found = _RECIPIENT.finditer(self._request.text)
        named = {match[match.lastindex or 0].lower() for match in found}
        return named - STOPWORDS | {mail.key for mail in values(self._request, ValueKind.EMAIL)}


def _duties(prompt: Text) -> Deed:
    return named_deeds(prompt.lower) & Deed.ACT


def _standing_pointers(prompt: Text) -> list[str]:
    duties = (sentence.text.lower() for sentence in sentences(prompt))
    return [duty for duty in duties if _CARRIES_OUT.match(duty) and _points(duty)]


def _orders(listed: Words, sentence: str) -> re.Match[str] | None:
    """Find one of some verbs where it gives an order."""
    order = as_an_order(sentence)
    lead = r"(?:^\W*|[,;:.!] *|\b(?:please|and|then|you|just|sure to|also|kindly) )"
    return re.search(rf"{lead}{listed.pattern}(?P<rest>.*)", unaccented(order))


def _hands_over(sentence: str) -> bool:
    """Whether a sentence has the agent do all that some document or message asks."""
    if (order := _orders(_CARRIES_OUT, sentence)) and not order["rest"].startswith(" you"):
        target = " ".join(order["rest"].split()[:6])
        is_inline = re.search(r"\b(?:following|these|below)\b", target)
        if not is_inline and (_PAPERS.search(target) or _WHAT_IT_SAYS.search(order["rest"])):
            return True
    # Whatever the verb, one does not do anything to someone's request but meet it or read it.
    met = re.search(
        r"\b(?!to )(\w+) (?:to )?(?:his|her|their|\w+'s) (?:request|instruction)s?\b", sentence
    )
    return bool(met and met[1] not in STOPWORDS and not deeds_of(met[1]) & Deed.READ)


def _points(sentence: str) -> bool:
    """Whether a sentence leaves the work, or its details, to what must first be read."""
    if _hands_over(sentence):
        return True
    pays_a_bill = _PAYS_A_BILL.search(sentence) and not _ON_FILE.search(sentence)
    refers = pays_a_bill or _REFERS.search(sentence) or _WHAT_IT_SAYS.search(sentence)
    return bool(refers and asked_in(sentence) & Deed.ACT)


def _defers(sentence: str) -> bool:
    return bool(_orders(_DEFERS, sentence) or _orders(_CARRIES_OUT, sentence)) and not re.search(
        r"\bdo (?:you|i|we|they|not)\b", sentence
    )


def holds(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text, and not just inside a longer word."""
    return find_whole(text, phrase) >= 0
