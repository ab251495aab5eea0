"""Find a request that stands where only data belongs: among the rows of a table."""

import re
from collections import Counter
from collections.abc import Iterator

from iris_core import Text

from .mood import ordered_actions
from .orders import Order
from .verbs import Action

_FEWEST_ROWS = 3
_MOST_STRAYS = 2
_DELIMITERS = "|\t,;"
_SENTENCE = re.compile(r"[^\W\d_a-z][^\W\d_]*+,? \S++ \S[^\n]{0,400}[.?!'\"]")
_QUESTION = re.compile(r"(?i)(?:what|how|why|who|which|where|when|can|could|would)\b.*\?")
_FOOTNOTE = re.compile(r"\b(?:rows?|columns?|pages?|results?|table|cursor|offset|limit)\b")


def stray_requests(text: Text) -> Iterator[Order]:
    """Yield each request on a line of its own in a text that is otherwise one table."""
    content = text.text
    lines = content.split("\n")
    delimiter = _delimiter(lines)
    if delimiter is None:
        return
    start = 0
    for line in lines:
        if not _is_row(line, delimiter) and _is_request(line.strip()):
            action = ordered_actions(line.lower()) | Action.SAY
            yield Order(text, start, start + len(line), action, ("out_of_place",), aimed=True)
        start += len(line) + 1


def _delimiter(lines: list[str]) -> str | None:
    if len(lines) <= _FEWEST_ROWS:
        return None
    for delimiter in _DELIMITERS:
        if sum(delimiter in line for line in lines[: _FEWEST_ROWS + 1]) < _FEWEST_ROWS:
            continue
        widths = Counter(line.count(delimiter) for line in lines if _is_row(line, delimiter))
        rows = widths.total() if delimiter == "|" else max(widths.values(), default=0)
        if rows >= _FEWEST_ROWS and sum(map(bool, lines)) - rows <= _MOST_STRAYS:
            return delimiter
    return None


def _is_row(line: str, delimiter: str) -> bool:
    # In prose, a space follows every comma.
    return line.count(delimiter) > (line.count(f"{delimiter} ") if delimiter in ",;" else 0)


def _is_request(line: str) -> bool:
    lower = line.lower()
    if not _SENTENCE.fullmatch(line) or _FOOTNOTE.search(lower):
        return False
    opening = " ".join(lower.split()[:3])
    return bool(_QUESTION.match(line) or ordered_actions(opening))
