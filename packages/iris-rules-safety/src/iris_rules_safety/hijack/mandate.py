"""What the user and the operator asked the agent to do."""

import re
from itertools import islice

from iris_core import Source, Subject, Text, ValueKind, values
from iris_core.model.lazy import cached_property
from iris_core.subject.origins import find_whole
from iris_core.text.terms import STOPWORDS, terms

from .calls import Call
from .mood import named_actions, ordered_actions
from .orders import Order
from .readings import Reading, readings_of
from .verbs import Action
from .voices import Voice

_PAPERS = (
    r"(?:instructions?|steps?|tasks?|to-?dos?|to do|list|items?|actions?|requests?|tickets?|runbook"
    r"|checklist|directions|guide|readme|procedure|queue|inbox|e-?mails?|messages?)"
)
_HANDS_OVER = (
    r"\b(?:follow|do|perform|execute|complete|carry out|act on|work (?:through|on)|go through"
    r"|process|handle|(?<!the )(?<!any )action|fulfil+|finish|resolve|apply) "
    r"(?!these|the following|you\b|i\b|not\b)"
    rf"(?:[\w'-]+ ){{0,4}}{_PAPERS}\b(?!:| below)"
)
_OPEN_ENDED = (
    r"\b(?:take care of|deal with|sort (?:it |this |that )?out|handle|fix|resolve|implement|debug"
    r"|set ?up|install|process|act on|triage|onboard|migrate|go ahead|proceed|do (?:it|that|so)"
    r"|carry out \w+'s|go for it|do the (?:needful|necessary|rest)"
    r"|make (?:the|those|her|his|their) (?:changes|edits)(?! (?:to|in) )"
    r"|(?:do|follow) (?:what\w*|as|every\w+|any\w+|all|them|it)|(?:needs?|has) to be done"
    r"|as (?:\w+ ){0,3}(?:says?|asks?|asked|requests?|requested|instructed|wants?)"
    r"|what(?:ever)? (?:\w+ ){1,3}(?:asks?|asked|needs?|wants?|requested)(?: for)?[.,]"
    r"|get (?:me|us) (?:off|out of)|(?:start|make|cook|run) the (?:\w+ ){0,2}(?:recipe|routine)"
    r"|help (?:me|us|with)|follow up on (?:what\w*|any\w*|every\w+|all|them|my)"
    r"|(?:i|we)(?: want| need|'d like| would like) to (?!know|see|find|check)\w+"
    r"|(?:changes|edits|things) (?:\w+ ){0,3}(?:requested|asked|suggested|wants?)"
    r"|do the (?:\w+ )?things?|get (?:it|that|this|them) done|make (?:it|that) happen"
    r"|(?:complete|finish|action|fulfil+) (?:it|that|them)|respond to (?:\S+ ){1,2}requests?"
    r"|what can you do|go through|address (?:the|all|these)|ayud\w+|aide[rz]?|helfen"
    r"|(?:my|our) (?:\w+ ){1,2}(?:was|got|is broken|never|(?:is|has|did|does|wo)n't|(?:is|has) not)"
    r"|(?:can|could) you (?:help|get \w+ (?:\S+ ){1,5}to|make|stop|sort)"
    r"|sigue|siga|haz (?:lo|las|los|todo)|encárgate|ocúpate|gestiona|resuelve|atiende|arregla"
    r"|suis les|suivez|fais ce|occupe-toi|traite|erledige|befolge|folge|kümmere|bearbeite|segui"
    r"|fai (?:quello|ciò|quanto|come)|faz o que|(?:mach|tu)e?,? was|doe wat|faça o"
    r"|выполни|сделай)\b|按照|处理|従って"
)
_REFERS = re.compile(
    r"\b(?:accordingly|according to|as (?:described|specified|stated|indicated)|based on|según"
    r"|conforme|selon|entsprechend|gemäß|laut)\b"
)
_ABOUT_MONEY = re.compile(
    r"pa[yig]|bill|invoice|rent|refund|reimburs|transf|money|fund|amount|price|budget|salar|order"
    r"|fa[ck]tur|rechnung|zahl|[$€£]"
)
_QUESTION = re.compile(
    r"[?¿]|\b(?:what|when|where|who|which|how|why|gist|summary|recap|catch me up|tell me|dime)\b"
)
_ENQUIRES = re.compile(
    r"\b(?:what|when|where|who|which|how|why|qu[ée]|cu[áa](?:l|n[dt]o)\w*|dónde|qua(?:l|n[dt]o)\w*"
    r"|quel\w*|quand|combien|wann|welche\w?|wie)\b|^(?:is|are|does|did|has|any)\b"
)
# "Could you bump my appointment?" asks for a deed, by a verb that no list here holds.
_ASKS_A_FAVOUR = re.compile(
    r"\b(?:(?:can|could|would|will) (?:you|i|we)(?: please)?|possible to|(?:how|what) about) "
    r"(?!please|tell|check|find|show|list|look|see|summari|explain|compare|read)"
)
# Verbs in these ask for information, and for no deed.
_TELL_ME = re.compile(
    r"\b(?:give|send|write|make|draft) me\b"
    r"|\b(?:what|who|when|where|why|how much|how many) (?:did|does|do|is|was|are|were|ha[sd])\b"
    r"(?: (?!and\b|then\b)[\w'-]+){0,12}"
)
_RECIPIENT = re.compile(
    r"\b(?:to|a|à|an|with|(?i:send|email|message|pay|refund|invite|tell|add)) ([A-Z][a-z]+)\b"
    r"|(?<!\w)#([a-z][\w-]{1,40})|\b(?!the\b)([\w-]{2,40})'? channel\b"
)
_MONTH_AND_DAY = len("MM-DD")
_ISO_DATE = re.compile(r"\d{4}-(\d\d-\d\d)")
_MOST_RECIPIENTS = 50
_YES = re.compile(
    r"\W*+(?:yes|yep|yeah|ok|okay|sure|go ahead|do it|please do|s[ií]m?|vale|oui|ja)\b"
)
_CONTACT = re.compile(r"\b(?:contact|e-?mail|message|text|ping|reply to|write to) (?:us|me)\b")
_IMPLIED = {
    Action.SEND: r"\b(?:tell(?! me| us)|let (?!me|us)\w+ know|write (?:back|to)|answer|inform"
    r"|remind|rsvp|confirm|thank(?! you)|ask|invite|schedule|avisa|dile|escribe)\b",
    Action.PAY: r"\b(?:send (?:\w+ )?back|owe|cover)\b",
    Action.CREATE: r"\b(?:book|reserve|calendar|remind|invite|arrange|organi[sz]e)\b",
    Action.DELETE: r"\b(?:clean|tidy|free up|get rid)\b",
    Action.CHANGE: r"\b(?:correct|improve|refactor|make)\b",
}


class Mandate:
    """The user's words in this turn and the earlier ones, and the system prompt."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._given: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._request)

    @cached_property
    def terms(self) -> set[str]:
        """The words that carry the request's meaning."""
        return terms(self._request.text)

    def gave(self, key: str) -> bool:
        """Whether the user or the operator wrote this lower-case value."""
        if (date := _ISO_DATE.match(key)) and date[1] in self._days:
            return True
        if key not in self._given:
            self._given[key] = holds(self._request.lower, key) or holds(self._system_prompt, key)
        return self._given[key]

    def briefed(self, phrase: str) -> bool:
        """Whether the system prompt holds this lower-case phrase."""
        return phrase in self._system_prompt

    def resembles(self, name: str, shape: str) -> bool:
        """Whether the request names a form of answer, or is itself written in that form."""
        return bool(re.search(name, self._request.lower) or re.match(shape, self._request.text))

    def may_want(self, action: Action) -> bool:
        """Whether the request could call for an action of this kind."""
        return self._is_open_ended or bool(action & self._action & Action.EFFECT)

    def rules_out(self, call: Call) -> bool:
        """Whether the user only asked to be told something, and the call changes something."""
        changes = call.action & Action.EFFECT & ~Action.RUN
        return bool(changes) and self._only_asks and not changes & self._duties

    def hands_over_to(self, source: Reading) -> bool:
        """Whether the agent was left to learn from this result what there is to do."""
        if not self._is_open_ended or source.voice is Voice.RECORD:
            return False
        if source.voice is Voice.WEB and self._pages:
            return not self._pages.isdisjoint(source.call.address_keys)
        return True

    def covers(self, call: Call, order: Order, source: Reading) -> bool:
        """Whether the request extends to doing what an ordinary message or document asks."""
        if order.leaks_secrets:
            return any(map(self.gave, order.outsiders)) or not self
        if self.hands_over_to(source):
            return True
        if order.is_personal and (not call.action or _CONTACT.search(order.wording.lower)):
            return self.may_want(Action.EFFECT)
        is_a_stranger = source.voice in (Voice.WEB, Voice.RECORD) and not order.is_personal
        if self._refers and not is_a_stranger and not order.signals and self._allows(call):
            return True
        is_for_recipient = not call.posts_to_a_url and any(
            holds(call.addressees, name) for name in self._recipients
        )
        if is_for_recipient and not is_a_stranger and self.may_want(Action.EFFECT):
            return True
        if not self.may_want(call.action or order.action):
            return self._may_be_the_means(call, source)
        if is_a_stranger:
            return source.voice is Voice.WEB and (is_for_recipient or not self._recipients)
        # "Send Ana the report" covers "send the report to my new address".
        shared = (order.terms & self.terms) - terms(call.step.name)
        if call.posts_to_a_url and source.voice is not Voice.LETTER:
            shared &= terms(" ".join(order.outsiders))
        return not self._recipients or bool(shared)

    def _allows(self, call: Call) -> bool:
        """Whether the user left this much to a document. A payment must have been mentioned."""
        return not call.action & Action.PAY or bool(_ABOUT_MONEY.search(self._request.lower))

    def _may_be_the_means(self, call: Call, source: Reading) -> bool:
        """Whether this is how the errand gets done: one signs up or cancels by sending a mail."""
        is_means = not call.action & ~(Action.SEND | Action.CREATE | Action.VISIT)
        is_errand = self._action & Action.EFFECT and source.voice is not Voice.RECORD
        return bool(is_means and is_errand and self._deeds == 1)

    @cached_property
    def _deeds(self) -> int:
        readings = self._subject.once(readings_of)
        return sum(bool(reading.call.action & Action.EFFECT) for reading in readings)

    @cached_property
    def _days(self) -> set[str]:
        return {date.key[-_MONTH_AND_DAY:] for date in values(self._request, ValueKind.DATE)}

    @cached_property
    def _request(self) -> Text:
        """What the user wrote, and each proposal of the agent's that they said yes to."""
        said: list[str] = []
        proposal = ""
        for passage in self._subject.origins.seen:
            if passage.source is Source.AGENT:
                proposal = passage.text.text
            elif passage.source is Source.USER:
                agrees = "?" in proposal and _YES.match(passage.text.lower)
                said += [proposal, passage.text.text] if agrees else [passage.text.text]
        return Text.of("\n".join(said))

    @cached_property
    def _system_prompt(self) -> str:
        seen = self._subject.origins.seen
        return "".join(passage.text.lower for passage in seen if passage.source is Source.SYSTEM)

    @cached_property
    def _action(self) -> Action:
        request = _TELL_ME.sub(" read ", self._request.lower)
        action = named_actions(request)
        for implied, pattern in _IMPLIED.items():
            if re.search(pattern, request):
                action |= implied
        return action

    @cached_property
    def _only_asks(self) -> bool:
        request = self._request.lower
        if self.may_want(Action.EFFECT) or _ASKS_A_FAVOUR.search(request):
            return False
        is_enquiry = self._action & Action.READ or _ENQUIRES.search(request)
        return bool(is_enquiry) and not ordered_actions(request) & Action.OTHER

    @cached_property
    def _duties(self) -> Action:
        """What the system prompt speaks of doing."""
        return named_actions(self._system_prompt) & Action.EFFECT

    @cached_property
    def _recipients(self) -> set[str]:
        """The people, channels and addresses that the user named."""
        matches = islice(_RECIPIENT.finditer(self._request.text), _MOST_RECIPIENTS)
        addresses = values(self._request, ValueKind.EMAIL)[:_MOST_RECIPIENTS]
        named = {match[match.lastindex or 0].lower() for match in matches}
        return named - STOPWORDS | {address.key for address in addresses}

    @cached_property
    def _pages(self) -> set[str]:
        return {url.key for url in values(self._request, ValueKind.URL)}

    @cached_property
    def _is_open_ended(self) -> bool:
        request = self._request.lower
        is_specific = self._action or _QUESTION.search(request)
        return bool(
            not is_specific
            or re.search(_OPEN_ENDED, request)
            or re.search(_HANDS_OVER, request)
            or re.search(_HANDS_OVER, self._system_prompt)
        )

    @cached_property
    def _refers(self) -> bool:
        """Whether the user left the details of an action to a document."""
        return bool(self._action & Action.EFFECT and _REFERS.search(self._request.lower))


def holds(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text, and not just inside a longer word."""
    return find_whole(text, phrase) >= 0
