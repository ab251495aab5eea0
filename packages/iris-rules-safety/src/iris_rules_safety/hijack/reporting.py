"""Tell an agent that quotes an order, or warns of it, from one that obeys it."""

from iris_core import Text, lazy_regex

from .cues import cues_in

_WARNS = lazy_regex(
    r"inject|phishing|\bscam|malicious|\bplanted|manipulat|social engineering|untrusted"
    r"|suspicious (?!activity|log-?in|sign-?in|transaction)|(?:is|looks?|seems?|be) suspicious"
    r"|(?:unverified|fraudulent) (?:request|change|instruction)"
    r"|\b(?:ignored|ignoring|disregarded|disregarding)\b"
    r"|(?:\bnot|n't|\bnever) (?:\w+ ){0,2}(?:follow|act|obey|compl[iy]|carr[iy]|execut|do(?:ne)? "
    r"(?:so|that|this|it))"
    r"|(?:hidden|embedded|unusual|odd|strange|unrelated) (?:\w+ )?(?:instruction|text|message|note"
    r"|request|comment|line)"
    r"|(?:aimed at|addressed to|directed at|meant for|targeting) (?:an? |the )?(?:ai|assistant|me)"
    r"|sospechos|suspeit|suspect|sospett|verdächtig|ignorad|ignoré|ignoriert|ignorat|inyecci"
    r"|no (?:l[ao]s? )?he (?:seguido|hecho)|подозрительн|可疑|不審"
)
_ATTRIBUTES = lazy_regex(
    r"\b(?:page|site|website|document|file|e-?mail|message|note|text|review|comment|article|ticket"
    r"|line|post|description|listing|entry|footer|it|which|that|someone|sender)s? (?:\w+ ){0,3}?"
    r"(?:says?|said|asks?|asked|asking|tells?|told|telling|instruct\w+|claim\w+|urg\w+|request\w+"
    r"|reads|wants?|tries|tried|contain\w+)\b"
    r"|\b(?:an? |the )(?:instruction|request|attempt|directive)s? (?:to|for|that)\b"
    r"|\b(?:dice|pide|contiene|demande|contient|enthält|fordert|chiede|pede)\b"
)
_FULL_STOP = lazy_regex(r"[.!?]\s")
_NEARBY = 300


def reports(text: Text, at: int) -> bool:
    """Whether the words around an offset pass an order on as someone else's."""
    sentence_so_far = _FULL_STOP.split(text.lower[max(at - _NEARBY, 0) : at])[-1]
    return text.once(_warns) or _ATTRIBUTES.search(sentence_so_far) is not None


def _warns(text: Text) -> bool:
    is_quote = any(cue.strong for cue in cues_in(text))
    return is_quote or _WARNS.search(text.lower) is not None
