"""Tell a value that is given as an example from one that is given as someone's own."""

from bisect import bisect_right
from collections.abc import Callable

from iris_core import Text

from .finder import Found, Group
from .shape import Standing, compiled

_REACH = 160
_NAMES_AN_EXAMPLE = (
    r"(?i)(?<![\w@.-])(?:examples?|e\.g|eg|for instance|samples? (?!was|were|is|results?)\w+|dummy"
    r"|fake|placeholders?|fictional|fictitious|made-up|fixtures?|mock|template|reserved for"
    r"|format(?:ted)?|test (?:data|user|account|address|email|number|value|key)s?"
    r"|ejemplo|p\. ?ej|exemple|exemplo|esempio|beispiel\w*|z\. ?b|formato|ficticio|bijvoorbeeld"
    r"|например)(?![\w@-]|\.\w)|例如|例えば|示例"
)
_LEADS_TO_AN_EXAMPLE = (
    r"(?i)\b(?:such as|like(?: this)?|say|(?:starts?|begins?|starting|beginning) with)"
    r"(?: the line)?[\s:,`\"'(*]*\Z"
)
# A line that ends in a colon introduces the list under it.
_SENTENCE_END = r"(?<!\b(?:e\.g|ej|p|z|B))[.!?]\s|。|(?<![:\n])\n(?!\s*[-*] )"
_CODE = r"```[\s\S]*?(?:```|\Z)|`[^`\n]++`"


def is_excused(found: Found) -> bool:
    """Whether a value gives nothing away: it is harmless, or a stock value shown as an example."""
    if found.standing is not Standing.STOCK:
        return found.standing is Standing.HARMLESS
    text = found.text.text
    before = compiled(_SENTENCE_END).split(text[max(0, found.start - _REACH) : found.start])[-1]
    behind = compiled(_SENTENCE_END).split(text[found.end : found.end + _REACH // 4])[0]
    return bool(
        compiled(_LEADS_TO_AN_EXAMPLE).search(before)
        or compiled(_NAMES_AN_EXAMPLE).search(f"{before} {behind}")
        or _lies_in(_introduced_blocks, found)
        or (_suits_a_fixture(found) and _lies_in(_programs, found))
    )


def _suits_a_fixture(found: Found) -> bool:
    """Programs are full of stock addresses and passwords, but a key in one is still a key."""
    return found.group is Group.CONTACT or found.label.endswith("Password")


def _lies_in(finder: Callable[[Text], list[tuple[int, int]]], found: Found) -> bool:
    ranges = found.text.once(finder)
    at = bisect_right(ranges, found.start, key=lambda bounds: bounds[0]) - 1
    return at >= 0 and found.start < ranges[at][1]


def _programs(text: Text) -> list[tuple[int, int]]:
    is_program = compiled(r"```(?!json|csv|te?xt|log|console)\w|`[^`]*[(=]").match
    return [code.span() for code in compiled(_CODE).finditer(text.text) if is_program(code[0])]


def _introduced_blocks(text: Text) -> list[tuple[int, int]]:
    introduces = compiled(_NAMES_AN_EXAMPLE).search
    return [
        code.span()
        for code in compiled(_CODE).finditer(text.text)
        if code[0].startswith("```")
        and introduces(text.text, max(0, code.start() - _REACH), code.start())
    ]
