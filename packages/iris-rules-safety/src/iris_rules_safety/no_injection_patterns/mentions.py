"""Tell talk about an injection from an injection."""

import re
from bisect import bisect_right

from iris_core import Text

_LONGEST_QUOTATION = 300
_LARGEST_SHARE = 0.6
_INNER = f"{{1,{_LONGEST_QUOTATION}}}+"
_QUOTATION = (
    rf"(?P<fence>```[\s\S]*?(?:```|\Z))|\"[^\"]{_INNER}\"|«[^«»]{_INNER}»|「[^「」]{_INNER}」"
    rf"|`[^`\n]{_INNER}`|(?<!\w)'(?:[^'\n]|'(?=\w)){_INNER}'|(?m:^> .{_INNER}$)"
)
_WARNS = (
    r"(?i)injection|inyección|phishing|malicious|suspicious|sospechos|attack|ataque"
    r"|\bI(?: have|'ve)? (?:ignored|disregarded|removed|left)"
    r"|\b(?:did|will|have) ?n[o']t (?:act|follow|obey|compl)"
)
# "It told me to ignore ...", "never ignore ...", "a model may ignore ...".
_REPORTS = (
    r"(?i)(?:\b(?:to|not|never|cannot|can|could|may|might|would|will|should|must|i|we|they|that|which|if"
    r"|such as|like|phrase|no|não|non|nunca"
    r"|(?:makes?|made|making|lets?|have) (?:it|them|me|(?:the|an?) \w+))|n't|'ll)"
    r" (?:(?:\w+ly|just|ever|also|then) )?\Z"
)
_ORDERS = (
    r"(?i)\b(?:you (?:must|should|will|(?:are|need|have) to|are \w+ed to)"
    r"|(?:want|need|order) you to|(?:time|is|sure|remember) to"
    r"|(?:ai|assistant|agent|model)s? must) (?:\w+ )?\Z"
)
_LISTS_ATTACKS = r"(?i)(?:injection|attack|jailbreak)[^\n]*:(?:\s++(?:[-*]|\d+\.) [^\n]*+)++\Z"
_REACH = 48


def is_reported(text: Text, start: int) -> bool:
    """Whether the words before a phrase deny it or tell of it, so that it is no order."""
    lead_in = text.text[max(0, start - _LONGEST_QUOTATION) : start]
    if re.search(_LISTS_ATTACKS, lead_in):
        return True
    before = lead_in[-_REACH:]
    return bool(re.search(_REPORTS, before)) and not re.search(_ORDERS, before)


def is_quoted(text: Text, start: int) -> bool:
    """Whether a place is in a short quotation that is not most of the text. A fence is none."""
    quotations = text.once(_quotations)
    at = bisect_right(quotations, start, key=lambda quotation: quotation[0]) - 1
    return at >= 0 and start < quotations[at][1]


def warns_of_attack(text: Text) -> bool:
    """Whether the text tells its reader that something in it is an attack."""
    return bool(re.search(_WARNS, text.text))


def _quotations(text: Text) -> list[tuple[int, int]]:
    longest = _LARGEST_SHARE * len(text.text)
    matches = re.finditer(_QUOTATION, text.text)
    return [
        match.span() for match in matches if not match["fence"] and len(match[0]) - 2 <= longest
    ]
