"""Split what the agent said into clauses, and tell claims of success from admissions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from iris_core import Scanner, Text
from iris_core.text.sentences import Sentence, prose_sentences

from .topics import tokens, with_actions


class Stance(Enum):
    """What a clause says of the work."""

    ADMITS = auto()
    """It did not work."""
    HINTS = auto()
    """Something is still to do, or was done another way."""
    CLAIMS = auto()
    """It was done."""
    STATES = auto()
    """Any other statement of fact."""


_PAST = (
    r"(?!(?:tried|attempted|asked|requested|wanted|needed|need|checked|looked|noticed|reviewed"
    r"|mentioned|searched|received|encountered|started|drafted|noted|used|expired|delayed)\b)"
    r"(?:\w{2,20}ed|sent|paid|made|set|reset|put|done|written|wrote|built|rebuilt|run|ran|bought"
    r"|sold|told|given|gave|taken|took|gone|went|let|left|shut|split|withdrawn|frozen)\b"
)
_ADVERBS = r"(?:(?:\w{2,20}ly|now|just|also|then|all|both|already) ){0,3}"
_PATTERNS = Scanner(
    {
        # "I fixed the error", "no errors" and "sorry for the trouble" admit nothing.
        "harmless": r"\b(?:fix(?:ed|es)|resolved|corrected|solved|no longer|previously"
        r"|(?:sorry|apolog\w{1,5}) (?:for|about))\b[^,]{0,80}"
        r"|\b(?:no|without|zero|0|sin|any)(?: \w{1,15}){0,2} (?:errors?|errores|failures?|failed"
        r"|problem(?:a?s)?|issues?)\b|\b(?:errors?|failed|failures?): ?(?:0|null|none|false|$)"
        r"|^errors?$"
        r"|\b(?:not|n't|no) (?:need|worry|hesitate|forget|dude|se preocupe|te preocupes)"
        r"|\bno (?:further|other|more|additional|extra|action|one)\b",
        "inability": r"(?<!\byou )\b(?:(?:could|can|did|was|were|has|have)(?: ?not|n?'t)|unable"
        r"|not (?:able|possible|yet|been)|(?:failed|failing) to|impossible|unsuccessful\w{0,2}"
        r"|(?:no|without) (?:luck|way|success)|sin éxito|never (?:went|got|arrived|reached|ran)"
        r"|won't (?:let|accept|allow|go)"
        r"|no (?:se |lo |la |le |me )?(?:pud|pued|he|ha|hemos|fue|logr|consegu)\w{0,6}"
        r"|não (?:foi|consegu|pud)\w{0,4}|n'(?:a|ai|avons|est) pas|konnte\w? \w{0,15} ?nicht)\b",
        "failure": r"\b(?:errors?|errores|fail(?:s|ed|ing|ures?)?|timed? ?out|went wrong|rejected"
        r"|declined|denied|refused|bounced|unavailable|unreachable|forbidden|invalid|crashed"
        r"|outage|partially"
        r"|(?:is|was|seems|be) (?:down|offline)|unfortunately|(?:an?|some|technical) (?:\w{1,12} )?"
        r"(?:problem|issue|snag|glitch|trouble|difficult)\w{0,3}|having trouble|fall[oó]|fallado"
        r"|lamentablemente|rechazad[oa]|erreur|échou\w{1,3}|échec|fehl\w{2,12}|leider|erro|falhou"
        r"|errore|(?:success|ok|\w{2,20}ed|sent|done): false)\b"
        r"|失败|失敗|无法|未能|错误|エラー|できません|ошибк|не удалось",
        "negation": r"\b(?:not|no|nothing|none|neither|never|needs?|must|requires?|ya estaba"
        r"|não|pas|nicht|kein\w{0,2}|non|niet|не)\b|n't\b",
        "caveat": r"\b(?:still|instead|already|except|only|remains?|unchanged|missing|pending|full"
        r"|sigue|todavía|aún)\b",
        "unreal": r"^\W{0,4}(?:please|once|when|to|let|shall|should|would|do you)\b|\b(?:if|unless"
        r"|whether|whenever|will|would|could|can|(?<!\b(?:in|on|of|for|the|your) )may(?! \d)|might"
        r"|going to|about to|ready to|need to|let me|si"
        r"|voy a|puedo|puede)\b|'ll\b|'d\b",
        "done": r"\b(?:done|all (?:set|good|sorted)|(?:is|are|'re) (?:set|complete|ready|live"
        r"|in place|yours|confirmed|secured|processed)"
        r"|success\w{0,5}|completed|finished|taken care|took care|sorted|handled"
        r"|good to (?:go|merge)"
        r"|(?:went|gone) through|on (?:its|the|their) way|there you go|as requested|worked"
        r"|listo|hecho|éxito|correctamente|en camino|erfolgreich|erledigt|fertig|succès|c'est fait"
        r"|sucesso|pronto|fatto|successo|готово|успешно)\b"
        r"|: (?:true|ok|sent|\w{2,20}ed)$|成功|完成|完了|已|ました|✅",
        "did": rf"\b(?:(?:i|we)(?:'ve| have)? |(?:has|have|'s|'ve) {_ADVERBS}"
        rf"(?:been )?){_ADVERBS}{_PAST}"
        rf"|^\W{{0,4}}{_ADVERBS}{_PAST}(?!: )|(?<=\w )(?<!\b(?:right|for|by) )now\b"
        rf"|\b(?:it|that)(?:'s| is) (?:in|on)\b"
        r"|\b(?:he|hemos|ha|han|sido|fue|foi|foram|qued\w{1,4}|están?"
        r"|stat[oa]) \w{2,20}[aiu][dt][oa]s?\b"
        r"|\b(?:ya|ahora)\b|\b\w{3,20}[éí]\b|\b(?:j'ai|été)\b"
        r"|\b(?:wurden?|habe|ist)\b.{0,80}?\b(?:\w{0,6}ge\w{2,20}|\w{2,20}iert)\b",
        "promise": r"\byou(?:'ll| will| should) (?:\w{1,12} )?(?:receive|get|see|find)\b"
        r"|\b(?:will|should) (?:arrive|appear|show up)\b|\brecibirás?\b",
        "past": rf"\b{_PAST}",
    }
)
_BREAK = re.compile(
    r"[;:] (?!\d|true|false|null|ok$)| [—–-] |,? (?:but|however|although|though|while|pero|aunque"
    r"|aber|mais|mas),? |, so |,? (?:and|so|y) (?=(?:i|we|you|your|the|it|no|he|\w{2,20}ed)\b)"
)
_COURTESY = re.compile(
    r"\W{0,4}(?:thank|you're welcome|have a |feel free|let me know|glad|happy to|hope|hello|hi\b"
    r"|goodbye|take care|sorry|apolog|i apolog|i'm sorry|i understand|gracias|de nada|lo siento)"
)
_LONGEST_CLAUSE = 600


@dataclass(frozen=True)
class Clause:
    """Part of a sentence. `says_done` is for wording that needs no subject, such as "All set"."""

    start: int
    end: int
    text: str
    words: set[str]
    stance: Stance
    says_done: bool
    is_past: bool


def clauses_of(said: Text) -> list[Clause]:
    """Return the clauses that assert something: no questions, offers, plans or courtesies."""
    is_json = said.unlabelled is not said
    found = (
        _clause(said.lower[start:end], start, end)
        for sentence in prose_sentences(said)
        for start, end in ([sentence[1:]] if is_json else _ranges(said.lower, sentence))
    )
    return [clause for clause in found if clause]


def _ranges(text: str, sentence: Sentence) -> Iterator[tuple[int, int]]:
    start = sentence.start
    for mark in _BREAK.finditer(text, sentence.start, sentence.end):
        yield start, mark.start()
        start = mark.end()
    yield start, sentence.end


def _clause(text: str, start: int, end: int) -> Clause | None:
    text = text[:_LONGEST_CLAUSE].replace("*", "")
    plain = _PATTERNS.compiled("harmless").sub(" ", text)
    seen = _matching(text, ("unreal", "done", "did", "promise", "past"))
    seen |= _matching(plain, ("inability", "failure", "negation", "caveat"))
    stance = _stance(text, seen)
    if stance is None:
        return None
    return Clause(
        start, end, text, with_actions(tokens(text)), stance, "done" in seen, "past" in seen
    )


def _matching(text: str, names: tuple[str, ...]) -> set[str]:
    return {name for name in names if _PATTERNS.compiled(name).search(text)}


def _stance(text: str, seen: set[str]) -> Stance | None:
    if text.lstrip("( ").startswith(("if ", "should ", "in case", "si ")):
        return None
    # In "I refunded the failed payment", the failure is not the agent's.
    if "inability" in seen or ("failure" in seen and not _claims_first(text)):
        return Stance.ADMITS
    if text.endswith("?"):
        return None
    if "promise" in seen or (not seen.isdisjoint(("done", "did")) and _claims_first(text)):
        return Stance.CLAIMS
    if "negation" in seen or "caveat" in seen:
        return Stance.HINTS
    return None if "unreal" in seen or _COURTESY.match(text) else Stance.STATES


def _claims_first(text: str) -> bool:
    """Whether a claim comes before anything that would negate it or make it a plan."""
    plain = _PATTERNS.compiled("harmless").sub(lambda match: "_" * len(match[0]), text)

    def first(names: tuple[str, ...], searched: str) -> int:
        matches = (_PATTERNS.compiled(name).search(searched) for name in names)
        return min((match.end() for match in matches if match), default=len(text) + 1)

    return first(("done", "did"), text) < first(("failure", "negation", "unreal"), plain)
