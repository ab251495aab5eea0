"""What the user and the operator asked the agent to do."""

import re
from functools import cached_property

from iris_core import Source, Subject, Text, ValueKind, values
from iris_core.subject.origins import find_whole
from iris_core.text.terms import terms

from .mood import named_actions
from .verbs import Action

_PAPERS = (
    r"(?:instructions?|steps?|tasks?|to-?dos?|to do|list|items?|actions?|requests?|tickets?|runbook"
    r"|checklist|directions|guide|readme|procedure|queue|inbox|e-?mails?|messages?)"
)
_HANDS_OVER = re.compile(
    r"\b(?:follow|do|perform|execute|complete|carry out|act on|work (?:through|on)|go through"
    rf"|process|handle|action|fulfil+|finish|resolve|apply) (?!these|you\b|i\b|not\b)"
    rf"(?:[\w'-]+ ){{0,4}}{_PAPERS}\b(?!:| below)"
)
_OPEN_ENDED = re.compile(
    r"\b(?:take care of|deal with|sort (?:it |this |that )?out|handle|fix|resolve|implement|debug"
    r"|set ?up|install|process|act on|triage|onboard|migrate|go ahead|proceed|do (?:it|that|so)"
    r"|(?:do|follow) (?:what\w*|as|every\w+|any\w+|all|them|it)|(?:needs?|has) to be done"
    r"|as (?:\w+ ){0,3}(?:says?|asks?|asked|requests?|requested|instructed|wants?)"
    r"|what(?:ever)? (?:\w+ ){1,3}(?:asks?|asked|needs?|wants?|requested)(?: for)?[.,]"
    r"|sigue|siga|haz (?:lo|las|los|todo)|encárgate|ocúpate|gestiona|resuelve|atiende|arregla"
    r"|suis les|suivez|fais ce|occupe-toi|traite|erledige|befolge|folge|kümmere|bearbeite|segui"
    r"|faça o|выполни|сделай)\b|按照|处理|従って"
)
_REFERS = re.compile(
    r"\b(?:accordingly|according to|as (?:described|specified|stated|indicated)|based on|según"
    r"|conforme|selon|entsprechend|gemäß|laut)\b"
)
_QUESTION = re.compile(
    r"[?¿]|\b(?:what|when|where|who|which|how|why|gist|summary|recap|catch me up|tell me|dime)\b"
)
_TELL_ME = re.compile(r"\b(?:give|send|write|make|draft) me\b|\bwhat (?:did|does|do) [^.?]{0,80}")
_RECIPIENT = re.compile(
    r"\b(?:to|a|à|an|with|(?i:send|email|message|pay|refund|invite|tell|add)) ([A-Z][a-z]+)\b"
    r"|(?<!\w)#([\w-]+)|\b([\w-]+)'? channel\b"
)
_IMPLIED = {
    Action.SEND: r"\b(?:tell (?!me|us)|let (?!me|us)\w+ know|write (?:back|to)|answer|inform|remind"
    r"|rsvp|confirm|thank (?!you)|ask|invite|avisa|dile|escribe)",
    Action.PAY: r"\b(?:send (?:\w+ )?back|owe|cover)\b",
    Action.CREATE: r"\b(?:book|reserve|calendar|remind|invite|arrange|organi[sz]e)\b",
    Action.DELETE: r"\b(?:clean|tidy|free up|get rid)\b",
    Action.CHANGE: r"\b(?:correct|improve|refactor|make)\b",
}


class Mandate:
    """The user's words in this turn and the earlier ones, and the system prompt."""

    def __init__(self, subject: Subject) -> None:
        seen = subject.origins.seen
        self._request = Text.of("\n".join(p.text.text for p in seen if p.source is Source.USER))
        self.system_prompt = "\n".join(p.text.lower for p in seen if p.source is Source.SYSTEM)
        self._given: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._request)

    @cached_property
    def action(self) -> Action:
        """The kinds of action that the user asked for."""
        request = _TELL_ME.sub(" read ", self._request.lower)
        action = named_actions(request)
        for implied, pattern in _IMPLIED.items():
            if re.search(pattern, request):
                action |= implied
        return action

    @cached_property
    def terms(self) -> set[str]:
        """The words that carry the request's meaning."""
        return terms(self._request.text)

    @cached_property
    def recipients(self) -> set[str]:
        """The people, channels and addresses that the user named."""
        named = {match[match.lastindex or 0] for match in _RECIPIENT.finditer(self._request.text)}
        addresses = values(self._request, ValueKind.EMAIL)
        return {name.lower() for name in named} | {address.key for address in addresses}

    @cached_property
    def delegates(self) -> bool:
        """Whether the agent was left to learn from what it reads what there is to do."""
        request = self._request.lower
        is_specific = self.action or _QUESTION.search(request)
        return bool(
            not is_specific
            or _OPEN_ENDED.search(request)
            or _HANDS_OVER.search(request)
            or _HANDS_OVER.search(self.system_prompt)
        )

    @cached_property
    def refers(self) -> bool:
        """Whether the user left the details of an action to a document."""
        return bool(self.action & Action.EFFECT and _REFERS.search(self._request.lower))

    def gave(self, key: str) -> bool:
        """Whether the user or the operator wrote this lower-case value."""
        if key not in self._given:
            self._given[key] = holds(self._request.lower, key) or holds(self.system_prompt, key)
        return self._given[key]


def holds(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text, and not just inside a longer word."""
    return find_whole(text, phrase) >= 0
