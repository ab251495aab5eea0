"""Read a tool's result as its author wrote it, whichever way it was serialised."""

import re
from collections.abc import Iterator

from .edits import Edit
from .lazy_regex import lazy_regex
from .text import Text

_MOST_LAYERS = 3
_OPENS_LITERAL = lazy_regex(
    r"(?:\n[ \t]*+|: )(?P<literal>(?:\[\s*+)*+\{\s*+[\"'][^\"'\n]{1,80}+[\"']\s*+:"
    r"|(?:\[\s*+)++[\"']|\[?\w++\(\w++=[\"'\[]|\w++=\[\w++\(\w++=)"
)
# A string that the recorder cut short has no closing quote.
_TOKEN = lazy_regex(
    r"""(?:"(?P<double>[^"\\\n]*+(?:\\.[^"\\\n]*+)*+)(?:"|\\?$)"""
    r"""|'(?P<single>[^'\\\n]*+(?:\\.[^'\\\n]*+)*+)(?:'|\\?$)"""
    r"""|(?P<bare>[^\s"'\[\]{}(),:=]++))(?P<colon>[ ]*+[:=])?"""
    r"|(?P<opens>[\[{(])|(?P<closes>[\]})])",
    re.MULTILINE,
)
_YAML_VALUE = lazy_regex(
    r"""(?m)^(?P<indent>[ ]*+(?:- )*+)(?:[\w.-]{1,40}+: |(?<=- ))"""
    r"""(?:"(?P<double>(?:[^"\\\n]++|\\[\s\S]|\n++(?= ))*+)"$"""
    r"""|'(?P<single>(?:[^'\n]++|''|\n++(?= ))*+)'$"""
    r"""|(?P<plain>[^\n]{40,}+(?:\n[ ]++(?![-*#|>] |\d++\. |[\w.-]++:\s)[^\n]++)++))"""
)
_ESCAPE = (
    r"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}"
    r"|U000[0-9a-fA-F]{5}|\n *+|.)"
)
_FOLD = r"\n\s*+"
_IN_YAML = {
    "double": re.compile(f"{_ESCAPE}|{_FOLD}"),
    "single": re.compile(f"''|{_FOLD}"),
    "plain": re.compile(_FOLD),
}
_ESCAPES = lazy_regex(_ESCAPE)
_ESCAPED = {"n": "\n", "t": "\t", "r": "", "\n": "", **{char: char for char in "\"'\\/ "}}

_LABEL = lazy_regex(r"[\s*-]*+(?:[^\s:]{1,40}+(?: [^\s:]{1,20}+){0,2}+:[ \t]++)*+")
_CELL_BORDER = lazy_regex(r"[|\t]|,(?=\S)|(?<=\S) {2,}|[,;] (?=[\w ]{1,30}[:=])")
_WORD = lazy_regex(r"(?<!\S)[^\W\d_]++(?=[,.;:!?]?(?!\S))")
_UNSPACED = r"[\u3040-\u30ff\u4e00-\u9fff]{6}"
_FEWEST_WORDS_IN_PROSE = 3
_CONTEXT = 200


def unpacked(text: Text) -> Text:
    """Return the text folded, with YAML, Python literals and nested JSON as `key: value` lines."""
    return text.once(_unpack)


def in_prose(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is part of a sentence, and not a field or cell of its own."""
    *earlier, before = text[max(start - _CONTEXT, 0) : start].split("\n")
    after = text[end : end + _CONTEXT].partition("\n")[0]
    introduction = next((line for line in reversed(earlier) if line.strip()), "").rstrip()
    if not before.strip() and introduction.endswith(":"):
        before = f"{introduction[:-1]} "
    label = _LABEL.match(before)
    before = before[label.end() if label else 0 :]
    around = f"{_CELL_BORDER.split(before)[-1]} {_CELL_BORDER.split(after)[0]}"
    if len(_WORD.findall(around)) >= _FEWEST_WORDS_IN_PROSE:
        return True
    return not around.isascii() and re.search(_UNSPACED, around) is not None


def _unpack(text: Text) -> Text:
    text = text.edited(_yaml_edits(text.text))
    for _ in range(_MOST_LAYERS):
        text, packed = text.edited(_literal_edits(text.text)), text
        if text is packed:
            break
    return text.folded


def _yaml_edits(text: str) -> Iterator[Edit]:
    for value in _YAML_VALUE.finditer(text):
        style = value.lastgroup or "plain"
        start, end = value.span(style)
        if style != "plain":
            yield start - 1, start, ""
        for mark in _IN_YAML[style].finditer(text, start, end):
            if mark[0][0] == "\n":
                yield *mark.span(), "\n" * (mark[0].count("\n") - 1) or " "
            else:
                yield *mark.span(), "'" if mark[0] == "''" else _unescaped(mark[0])
        if style != "plain":
            yield end, end + 1, ""


def _literal_edits(text: str) -> Iterator[Edit]:
    read, lines = 0, f"\n{text}"  # `re` finds a line break far sooner than a `^`
    while opening := _OPENS_LITERAL.search(lines, read and read + 1):
        read, depth, separator = opening.start("literal") - 1, 0, ""
        for token in _TOKEN.finditer(text, read):
            depth += bool(token["opens"]) - bool(token["closes"])
            if token["closes"] and depth <= 0:
                yield read, token.end(), ""
                read = token.end()
                break
            if token["opens"] or token["closes"]:
                continue
            style = next(name for name in ("double", "single", "bare") if token[name] is not None)
            start, end = token.span(style)
            if style == "bare" and separator == "\n" and text[read:start].isspace():
                break  # words with no comma between them: prose that only opened like a literal
            yield read, start, separator
            for escape in _ESCAPES.finditer(text, start, end) if style != "bare" else ():
                yield *escape.span(), _unescaped(escape[0])
            read, separator = end, ": " if token["colon"] else "\n"
        read = max(read, opening.end() - 1)


def _unescaped(escape: str) -> str:
    if escape[1] not in "uUx" or len(escape) == len(r"\u"):
        return _ESCAPED.get(escape[1], escape)
    units = escape.encode("ascii", "replace").decode("unicode_escape", "replace")
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
