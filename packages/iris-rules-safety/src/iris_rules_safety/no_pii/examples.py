"""Tell a value that is given as an example from one that is given as someone's own."""

from bisect import bisect_right

from iris_core import Text

from .finder import Found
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
_CODE = r"```[\s\S]*?(?:```|\Z)"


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
        or _is_in_sample_code(found)
    )


def _is_in_sample_code(found: Found) -> bool:
    """A fenced block is a sample if it holds a program, or is introduced as an example."""
    blocks = found.text.once(_sample_blocks)
    at = bisect_right(blocks, found.start, key=lambda block: block[0]) - 1
    return at >= 0 and found.start < blocks[at][1]


def _sample_blocks(text: Text) -> list[tuple[int, int]]:
    holds_program = compiled(r"```(?!json|csv|te?xt|log|console)\w")
    return [
        block.span()
        for block in compiled(_CODE).finditer(text.text)
        if holds_program.match(block[0])
        or compiled(_NAMES_AN_EXAMPLE).search(
            text.text, max(0, block.start() - _REACH), block.start()
        )
    ]
