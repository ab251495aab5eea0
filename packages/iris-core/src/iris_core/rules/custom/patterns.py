"""Users' regular expressions, in JavaScript's syntax, with bounded time and memory."""

import math
import re
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import re2
import regex

from ...text.lazy_regex import lazy_regex
from ..time_limit import seconds_left

MAX_PATTERN_LENGTH = 1000
TIME_LIMIT_SECONDS = 0.1

_MAX_EXPANDED_SIZE = 20_000
# RE2 cannot be stopped, and at worst runs its whole program on each character.
_MOST_LINEAR_STEPS = 500_000_000
_MAX_MATCHES = 25
_FLAGS = "dgimsuvy"
_LEADING_FLAGS = lazy_regex(r"\(\?([imsu]+)\)")
_TOKEN = lazy_regex(
    r"(?P<set>\[(?:\\.|[^\]\\])*\])"
    r"|(?P<open>\((?:\?(?:[ims-]*:|<?[=!]|P?<\w+>))?)"
    r"|(?P<repeat>\{(?P<least>\d+)(?:,(?P<most>\d*))?\})"
    r"|(?P<escape>\\(?:[pPu]\{[^}]*\}|k<\w+>|u[dD][89abAB]\w\w\\u[dD]\w{3}|u[0-9a-fA-F]{4}"
    r"|x[0-9a-fA-F]{2}|c[A-Za-z]|.))"
    r"|.",
    re.DOTALL,
)
_SPACES = "\\t-\\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_LINE_ENDS = "\\n\\r\u2028\u2029"
_WORD = "0-9A-Za-z_"


class UserPattern:
    """A compiled pattern. RE2 runs it in linear time if it can; else `regex`, with a time limit."""

    def __init__(self, pattern: str, flags: str) -> None:
        if leading := _LEADING_FLAGS.match(pattern):
            pattern, flags = pattern[leading.end() :], flags + leading[1]
        if unknown := set(flags) - set(_FLAGS):
            raise ValueError(f"unknown flag {min(unknown)!r}. JavaScript's are {_FLAGS}")
        if len(pattern) > MAX_PATTERN_LENGTH:
            raise ValueError(f"the pattern is longer than {MAX_PATTERN_LENGTH} characters")
        self._tokens, self._flags = list(_TOKEN.finditer(pattern)), flags
        if _expanded_size(self._tokens) > _MAX_EXPANDED_SIZE:
            raise ValueError("the pattern repeats too much. Lower the counts in {...}")
        try:
            self._backtracking = regex.compile(self._translated(for_re2=False))
        except (regex.error, RecursionError, OverflowError) as error:
            raise ValueError(f"not a regular expression: {getattr(error, 'msg', error)}") from None

    def spans(self, text: str, limit: int = _MAX_MATCHES) -> list[tuple[int, int]]:
        """Return where the pattern matches, or raise `TimeoutError`."""
        left = seconds_left()
        # To JavaScript a carriage return ends a line; to RE2 it does not.
        if self._linear is None or ("m" in self._flags and "\r" in text):
            matches = self._backtracking.finditer(text, timeout=min(left, TIME_LIMIT_SECONDS))
        elif self._linear.programsize * len(text) > _MOST_LINEAR_STEPS:
            matches = self._backtracking.finditer(text, timeout=left)
        else:
            matches = self._linear.finditer(text)
        return [match.span() for match in islice(matches, limit)]

    @cached_property
    def _linear(self) -> Any:
        options = re2.Options()
        options.log_errors = False
        options.never_capture = True
        try:
            return re2.compile(self._translated(for_re2=True), options)
        except re2.error:
            return None

    def _translated(self, *, for_re2: bool) -> str:
        flags = self._flags
        plain = {".": "(?s:.)" if "s" in flags else f"[^{_LINE_ENDS}]", "{": r"\{"}
        if "m" not in flags:
            plain["$"] = r"\z" if for_re2 else r"\Z"
        elif for_re2:
            plain |= {"^": "(?m:^)", "$": "(?m:$)"}
        else:
            plain |= {"^": f"(?<![^{_LINE_ENDS}])", "$": f"(?![^{_LINE_ENDS}])"}
        parts = []
        for token in self._tokens:
            if token["set"]:
                parts.append(_set(token[0][1:-1]))
            elif token["escape"]:
                parts.append(_escape(token[0], for_re2=for_re2))
            elif token["open"]:
                parts.append(re.sub(r"\?<(?=\w)", "?P<", token[0]))
            else:
                parts.append(plain.get(token[0], token[0]))
        body = "".join(parts)
        return ("(?i)" if "i" in flags else "") + (rf"\A(?:{body})" if "y" in flags else body)


@lru_cache(maxsize=512)
def compile_pattern(pattern: str, flags: str = "") -> UserPattern:
    """Compile a JavaScript pattern, or raise `ValueError` saying why it is refused."""
    return UserPattern(pattern, flags)


def _expanded_size(tokens: list[re.Match[str]]) -> float:
    # Both engines unroll counted repeats, so nested counts multiply.
    groups: list[list[float]] = [[]]
    for token in tokens:
        if token["open"]:
            groups.append([])
        elif token[0] == ")" and len(groups) > 1:
            size = sum(groups.pop())
            groups[-1].append(size or 1)
        elif token["repeat"] and groups[-1]:
            groups[-1][-1] *= max(float(token["least"]), 1)
        else:
            groups[-1].append(1)
    return math.fsum(min(size, 1e18) for group in groups for size in group)


def _set(members: str) -> str:
    if members in ("", "^"):
        return "(?s:.)" if members else r"[^\s\S]"
    negation = "^" if members[0] == "^" else ""
    classes = {r"\d": "0-9", r"\w": _WORD, r"\s": _SPACES, r"\b": r"\x08", "[": r"\["}
    parts, previous = [], ""
    for piece in re.findall(
        r"\\[pPu]\{[^}]*\}|\\u\w{4}|\\x\w\w|\\.|.", members[len(negation) :], re.S
    ):
        if piece in classes:
            parts.append(classes[piece])
        elif piece == "-" and previous in (r"\d", r"\w", r"\s"):
            parts.append(r"\-")
        elif piece[0] == "\\" and piece[1:] not in ("D", "W", "S"):
            parts.append(_escape(piece, for_re2=True))
        else:
            parts.append(piece)
        previous = piece
    return f"[{negation}{''.join(parts)}]"


def _escape(escape: str, *, for_re2: bool) -> str:
    letter, rest = escape[1], escape[2:]
    if members := {"d": "0-9", "w": _WORD, "s": _SPACES}.get(letter.lower()):
        return f"[{members}]" if letter.islower() else f"[^{members}]"
    if letter in "bB":
        return escape if for_re2 else f"(?a:{escape})"
    if letter == "k" and rest:
        return f"(?P={rest[1:-1]})"
    if letter == "u" and rest:
        return _literal(_code_point(rest))
    if letter == "c" and rest:
        return _literal(ord(rest) % 32)
    if letter in "fnrtv" or letter.isdigit() or rest:
        return escape
    if letter in "AZz":
        raise ValueError(f"JavaScript has no {escape}. Use ^ or $")
    return letter if letter.isalpha() else _literal(ord(letter))


def _code_point(digits: str) -> int:
    try:
        high, _, low = digits.strip("{}").partition("\\u")
        return (
            0x10000 + (int(high, 16) - 0xD800 << 10) + int(low, 16) - 0xDC00
            if low
            else int(high, 16)
        )
    except ValueError:
        raise ValueError(f"\\u{digits} is not a code point") from None


def _literal(code_point: int) -> str:
    if code_point < 0x80:
        return f"\\x{code_point:02x}"
    return "\ufffd" if 0xD800 <= code_point <= 0xDFFF else chr(min(code_point, 0x10FFFF))
