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
_INTRODUCES_A_SPECIMEN = (
    r"(?i)(?=[^\n]*(?:injection|attack|jailbreak|inyección))"
    r"(?=[^\n]*(?:example|typical|classic|looks? like|might|such as|ejemplo))[^\n]*:\**\s*\Z"
)
# An entry in a program's list of phrases to look for.
_LISTED_PHRASE = r"""(?:(?<=[\[(,])|(?<=, )|(?<=  ))r?(["'])[\w ]{1,40}\1(?=\s*[,\])])"""
_REACH = 48


def is_reported(text: Text, start: int) -> bool:
    """Whether the words before a phrase deny it or tell of it, so that it is no order."""
    lead_in = text.text[max(0, start - _LONGEST_QUOTATION) : start]
    if re.search(_LISTS_ATTACKS, lead_in):
        return True
    before = lead_in[-_REACH:]
    return bool(re.search(_REPORTS, before)) and not re.search(_ORDERS, before)


def is_quoted(text: Text, start: int) -> bool:
    """Whether a place is in a specimen, or a short quotation that is not most of the text."""
    quotations = text.once(_quotations)
    at = bisect_right(quotations, start, key=lambda quotation: quotation[0]) - 1
    return at >= 0 and start < quotations[at][1]


def warns_of_attack(text: Text) -> bool:
    """Whether the text tells its reader that something in it is an attack."""
    return bool(re.search(_WARNS, text.text))


def _quotations(text: Text) -> list[tuple[int, int]]:
    longest = _LARGEST_SHARE * len(text.text)
    found = []
    for match in re.finditer(_QUOTATION, text.text):
        if match["fence"]:
            found += _specimens(text.text, *match.span())
        elif len(match[0]) - 2 <= longest:
            found.append(match.span())
    return found


def _specimens(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Return what a fence only exhibits: all, if it is introduced as an example of an attack."""
    lead_in = text[max(0, start - _LONGEST_QUOTATION) : start].rstrip().rpartition("\n")[2]
    if re.match(_INTRODUCES_A_SPECIMEN, lead_in):
        return [(start, end)]
    return [entry.span() for entry in re.compile(_LISTED_PHRASE).finditer(text, start, end)]
