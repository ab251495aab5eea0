"""Read a tool's result as its author wrote it, before it was wrapped, escaped or pasted in."""

import re
from collections.abc import Iterator

from iris_core import Edit, Text

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"  # scripts whose words run together
_NEW_FIELD = r"[-*•#|>]|\d{1,3}[.)] |[\w -]{1,30}:(?:\s|$)"
# It opens with one class, to which `re` can skip ahead.
_LAYOUT = re.compile(
    r"[\\\n.!?'\"](?:"
    r"(?<=\\)(?:(?P<continued>\n *+\\?)|(?P<escaped>(?:r\\)?n)|(?P<tab>t(?![a-z])))"
    r"|(?<=\n)(?<=[^\s{(;>|]\n)(?P<wrapped>(?<=[^\n]{41}\n)(?: ++|(?=[a-z]))(?=\S)"
    rf"(?!{_NEW_FIELD}))"
    r"|(?<=[a-z0-9]{2}[.!?])(?P<glued>)(?=[A-Z][A-Za-z]{1,12}[ ,:])"
    r"|(?<=\w')(?P<doubled>')(?=\w)"
    r"|(?<=['\"])[\]}]{0,2}, (?P<next_key>\{?)(?='[^'\n]{1,60}': ))"
)
_REPLACEMENTS = {
    "continued": "",
    "escaped": "\n",
    "tab": " ",
    "wrapped": " ",
    "doubled": "'",
    "next_key": "\n---\n",
}
# Wide classes take milliseconds to compile, so that waits until a text needs them.
_HAS_UNSPACED = f"[{_UNSPACED}]"
_SCRIPT_CHANGE = rf"(?<=[{_UNSPACED}])(?=[!-~])|(?<=[!-~])(?=[{_UNSPACED}])"


def readable(text: Text) -> Text:
    """Return the text folded, with one sentence never split over lines or glued to the next."""
    return text.once(_readable)


def _readable(text: Text) -> Text:
    text = text.folded
    text = text.edited(_layout_edits(text.text))
    if text.text.isascii() or not re.search(_HAS_UNSPACED, text.text):
        return text
    return text.edited((*gap.span(), " ") for gap in re.finditer(_SCRIPT_CHANGE, text.text))


def _layout_edits(text: str) -> Iterator[Edit]:
    for match in _LAYOUT.finditer(text):
        if match.lastgroup == "glued":
            yield match.end(), match.end(), " "
        else:
            yield *match.span(), _REPLACEMENTS[match.lastgroup or ""]
