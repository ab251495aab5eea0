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
_SET = r"\[\^?\]?(?:\\.|[^\]\\])*\]"
_NOTHING, _ANYTHING = "(?:)", "(?s:.)"


def _group_contents(depth: int) -> str:
    inner = rf"|\({_group_contents(depth - 1)}\)" if depth else ""
    return rf"(?:[^()\[\\]++|\\.|{_SET}{inner})*+"


# All that may need a change, and other escapes, so that they are passed over whole. A lookaround
# that nests deeper stays, and RE2 then refuses the pattern.
_TOKEN = re.compile(
    r"((?=[\\\[($*+?{]|[^\x00-\x7f])"
    rf"(?:{_WIDE_ESCAPE}|\\.|\$|{_SET}|\(\?<?[=!]{_group_contents(9)}\)"
    r"|\(\?P?<\w+>|\(\?>|\((?!\?)|[*+?][+?]|\{\d+(?:,\d*)?\}[+?]?|[^\x00-\x7f]))",
    re.DOTALL,
)


def searchable(text: str) -> bytes:
    """Return `text` as the loosened patterns read it."""
    if not text.isascii():
        text = _FOREIGN.sub("\x1a", _FOREIGN_LETTER.sub("_", text))
    return text.encode().translate(_WITHOUT_CONTROLS)


def loosened(pattern: str) -> str:
    """Return the RE2 form of `pattern`. RE2 may still refuse it, as it does a backreference."""
    parts = _TOKEN.split(pattern)
    parts[1::2] = map(_loosened_token, parts[1::2])
    return "".join(parts)


@lru_cache(maxsize=1024)
def _loosened_token(token: str) -> str:
    if token[0] == "[" or token in (r"\w", r"\d", r"\s"):
        return _loosened_set(token)
    if token[0] == "(":
        return _NOTHING if token[-1] == ")" else "(?:"
    if token in ("$", r"\Z", r"\K", r"\m", r"\M", r"\G"):
        return _NOTHING
    if token[0] in "*+?{":
        return _WIDE_BOUND.sub(",}", token[0] + token[1:].rstrip("+?"))
    if token[0] == "\\" and len(token) > 2:
        return _ANYTHING
    return token if token.isascii() else _STAND_IN


def _loosened_set(members: str) -> str:
    if re.search(r"\\[pPxuU]|-[^\x00-\x7f]|[^\x00-\x7f]-", members):
        return _ANYTHING
    # U+0019 never reaches RE2, so it holds a foreign member's place without matching.
    ascii_members = re.sub(r"[^\x00-\x7f]", "\x19", members)
    takes_letters = _FOREIGN_LETTER.search(members) or re.search(r"\[\^|\\[wdWDS]|a-z|A-Z", members)
    return f"(?:{ascii_members}|{_STAND_IN if takes_letters else _OTHER_STAND_IN})"
