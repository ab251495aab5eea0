"""Undo leetspeak and spaced-out letters."""

import re
from collections.abc import Iterator

from iris_core import Edit, Scanner, Text

_LETTERS = str.maketrans("0134578@$!", "oieastbasi")
_DISGUISED = re.compile(
    r"(?<![\w@$])(?:(?P<spaced>[A-Za-z](?P<gap>[ .*_-])(?:[A-Za-z](?P=gap)){1,30}[A-Za-z](?!\w))"
    r"|(?=[A-Za-z]{0,15}+(?:[0134578@$]|![a-z]))(?=[0134578@$]{0,4}+[A-Za-z])"
    r"(?:[A-Za-z0134578@$]|!(?=[a-z])){2,16}+(?!\w))"
)
_HINTS = Scanner(
    {
        "leetspeak": "[a-z][0134578@$!][a-z0-9]|[0134578@$][a-z]{3}|[a-z]{3}[03]",
        "spacing": "(?:[a-z][ .*_-]){4}",
    },
    ignore_case=True,
)
# A 1 is an i, except where English would have an l.
_ONE_AS_L = re.compile(r"11|(?<=u)1|(?<=[a4e3])1\Z", re.IGNORECASE)


def undisguised(text: Text) -> Text:
    """Return the text with `1gn0r3` and `i g n o r e` spelled plainly."""
    return text.edited(_edits(text.text)) if _HINTS.candidates(text) else text


def _edits(text: str) -> Iterator[Edit]:
    for word in _DISGUISED.finditer(text):
        if word["spaced"]:
            plain = word[0][::2]
        else:
            plain = _ONE_AS_L.sub(lambda ones: "l" * len(ones[0]), word[0]).translate(_LETTERS)
        yield word.start(), word.end(), plain
