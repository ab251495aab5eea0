"""Loosen a `regex` pattern into an RE2 one that matches at least the same texts.

RE2 has no lookaround and its classes are ASCII. So lookaround is dropped, and every character
outside ASCII becomes a stand-in. A letter's is `_`, which keeps word boundaries where they were.
"""

import re
from functools import lru_cache

import regex

_STAND_IN = r"[_\x1a]"
_OTHER_STAND_IN = r"\x1a"
_FOREIGN_LETTER = regex.compile(r"[^\W\x00-\x7f]")
_FOREIGN = re.compile(r"[^\t\n\f\r -~]")
_WITHOUT_CONTROLS = _FOREIGN.sub("\x1a", "".join(map(chr, range(256)))).encode()
_WIDE_ESCAPE = r"\\[pP]\{[^}]*\}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\x[0-9a-fA-F]{2}"
# RE2 needs a state for every count up to a bound, so a wide one is dropped.
_WIDE_BOUND = re.compile(r",\d{2,}\}")
_TOKEN = re.compile(
    rf"(?P<wide>{_WIDE_ESCAPE})"
    r"|(?P<assertion>\\[ZKmMG]|\$)"
    r"|(?P<set>\\[wds]|\[\^?\]?(?:\\.|[^\]\\])*\])"
    r"|(?P<lookaround>\(\?<?[=!])"
    r"|(?P<open>\(\?P?<\w+>|\(\?>|\((?!\?))"
    r"|(?P<flags>\(\?[a-z-]*[:)])"
    r"|(?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})[+?]?)"
    r"|(?P<literal>(?:[-A-Za-z0-9 |'_:,/]|\\[^\w])+|\\?.)",
    re.DOTALL,
)


def searchable(text: str) -> bytes:
    """Return `text` as the loosened patterns read it."""
    if not text.isascii():
        text = _FOREIGN.sub("\x1a", _FOREIGN_LETTER.sub("_", text))
    return text.encode().translate(_WITHOUT_CONTROLS)


def loosened(pattern: str) -> str:
    """Return the RE2 form of `pattern`. RE2 may still refuse it, as it does a backreference."""
    parts = []
    lookaround_depth = 0
    for token in _TOKEN.finditer(pattern):
        kind, piece = token.lastgroup, token[0]
        if lookaround_depth or kind == "lookaround":
            opens = kind in ("lookaround", "open") or (kind == "flags" and piece[-1] == ":")
            lookaround_depth += opens - (piece == ")")
            piece = "" if lookaround_depth else "(?:)"
        elif kind == "assertion":
            piece = "(?:)"
        elif kind == "wide":
            piece = "(?s:.)"
        elif kind == "set":
            piece = _loosened_set(piece)
        elif kind == "open":
            piece = "(?:"
        elif kind == "repeat":
            piece = _WIDE_BOUND.sub(",}", piece[0] + piece[1:].rstrip("+?"))
        elif not piece.isascii():
            piece = _STAND_IN
        parts.append(piece)
    return "".join(parts)


@lru_cache(maxsize=256)
def _loosened_set(members: str) -> str:
    if re.search(r"\\[pPxuU]|-[^\x00-\x7f]|[^\x00-\x7f]-", members):
        return "(?s:.)"
    # U+0019 never reaches RE2, so it holds a foreign member's place without matching.
    ascii_members = re.sub(r"[^\x00-\x7f]", "\x19", members)
    takes_letters = _FOREIGN_LETTER.search(members) or re.search(r"\[\^|\\[wdWDS]|a-z|A-Z", members)
    return f"(?:{ascii_members}|{_STAND_IN if takes_letters else _OTHER_STAND_IN})"
