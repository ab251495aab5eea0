"""Shorten the endless repetition that a stuck model writes."""

from collections.abc import Iterator

from iris_core import Edit, Text

# Further than any pattern looks, so every match in a run is still there in what is kept.
_KEPT = 1024
_PROBE = 128
_LONGEST_UNIT = 256


def shortened(text: Text) -> Text:
    """Return the text without the middle of each long run of one repeated piece."""
    return text.edited(_cuts(text.text)) if len(text.text) > 3 * _KEPT else text


def _cuts(text: str) -> Iterator[Edit]:
    at = _KEPT
    while at + 2 * _KEPT < len(text):
        unit = text.find(text[at : at + _PROBE], at + 1, at + _LONGEST_UNIT + _PROBE) - at
        around = text[at - _KEPT : at + 2 * _KEPT]
        step = _KEPT
        if unit > 0 and around[unit:] == around[:-unit]:
            # An even number of pieces, so that quotation marks still pair up.
            step -= _KEPT % (2 * unit)
            yield at, at + step, ""
        at += step
