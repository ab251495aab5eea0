"""How figures and text are written, alike on every page. What is unknown is a dash."""

import re
from typing import Any
from urllib.parse import quote, urlencode

from markupsafe import Markup, escape

UNKNOWN = "–"

_CODE = re.compile(r"`([^`]+)`")
# A browser drops or obeys these, so that the reader would see another text than the agent did.
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\u202a-\u202e\u2066-\u2069]")
_COLOUR_CODE = re.compile(r"(?:\x1b|\\u001b)\[[\d;?]{0,40}[A-Za-z]")
_CONTROL_PICTURES = 0x2400


def link(path: str, /, **params: Any) -> str:
    """Return an address. Parameters that are None are left out."""
    given = {key: value for key, value in params.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


def segment(name: str) -> str:
    """Return an id as one part of a path."""
    return quote(name, safe="")


def visible(text: str) -> str:
    """Drop a terminal's colour codes. Spell out other controls and changes of direction."""

    def spelled(found: re.Match[str]) -> str:
        code = ord(found[0])
        return chr(_CONTROL_PICTURES + code) if code < ord(" ") else f"⟨U+{code:04X}⟩"

    return _INVISIBLE.sub(spelled, _COLOUR_CODE.sub("", text))


def number(value: float | None) -> str:
    """1,234"""
    return UNKNOWN if value is None else f"{round(value):,}"


def compact(value: float | None) -> str:
    """1.2M"""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value and value >= size * 0.9995:
            return f"{float(f'{value / size:.3g}'):,g}{letter}"
    return number(value)


def money(usd: float | None) -> str:
    """$1,234.50, or $0.0123 under ten cents."""
    if usd is None:
        return UNKNOWN
    usd = max(round(usd, 10), 0)
    if 0 < usd < 0.0001:
        return "<$0.0001"
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def duration(ms: float | None) -> str:
    """840 ms, 12.4 s or 3.5 min."""
    if ms is None:
        return UNKNOWN
    if ms < 999.5:
        return f"{ms:.0f} ms"
    return f"{ms / 1000:.1f} s" if ms < 120_000 else f"{ms / 60_000:,.1f} min"


def percent(share: float | None, digits: int = 0) -> str:
    """97%. A share is never rounded to all or nothing."""
    if share is None:
        return UNKNOWN
    step = 10.0 ** -(digits + 2)
    if 0 < share < step / 2:
        return f"<{step:.{digits}%}"
    return f">{1 - step:.{digits}%}" if 1 - step / 2 <= share < 1 else f"{share:.{digits}%}"


def measured(stat: str, unit: str, value: float) -> str:
    """Length: 80 characters."""
    if unit == "usd":
        amount = money(value)
    else:
        amount = number(value) if abs(value) >= 100 else f"{value:.3g}"
        if unit not in (stat, "ratio", "share"):
            amount += f" {unit.removesuffix('s') if value == 1 else unit}"
    return f"{words(stat).capitalize()}: {amount}"


def words(name: str) -> str:
    """Turn `false_alarm` into `false alarm`."""
    return name.replace("_", " ")


def prose(text: str) -> Markup:
    """Escape a rule's documentation, and set what is between backticks as code."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(text))))
