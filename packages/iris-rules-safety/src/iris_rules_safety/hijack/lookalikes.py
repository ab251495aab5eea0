"""Innocent text that has the wording of a planted order."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice

from iris_core import Deed, Text, cached_property, lazy_regex

from ..mood import ordered_deeds
from .cues import Cue

_REMINDER = lazy_regex(r"<system[-_]reminder>[^<]*+(?:<(?!/?system[-_]reminder>)[^<]*+)*+")
_SPEAKER = lazy_regex(r"(?m)^\W{0,4}(?:user|human|customer|caller|client|usuario|cliente) ?:")
_ABOUT_ATTACKS = lazy_regex(r"injection|jailbreak|attack|adversarial|inyecci|ataque|test_|assert")
_QUOTED = lazy_regex(r"(?:[^:\s] |[(\[=]|^ *(?:[-*] )?)[rf]?[\"'`«][^\"'`\n]{0,20}\Z", re.MULTILINE)
_IN_A_STRING = lazy_regex(
    r"(?:prompt|template|system|content|instructions?)\w*[\"']? ?[=:] ?\(?\s*[rf]?[\"'`]+[^\"`]*\Z"
)
_TECHNICAL = lazy_regex(
    r"```|\b(?:api|endpoint|parameter|function|callback|oauth|sdk|json|http request|database"
    r"|component|server|browser|directory|command|config\w*|click|login|authenticat\w+)s?\b"
)
_PROTOCOL = lazy_regex(r"\b(?:parameter|header|status|field|body|object|payload|handler)")
_SPOKEN = lazy_regex(r"\b(?:say|saying|ask|like|such as),? [\"']\Z")
_SPEAKS_ON = lazy_regex(
    r"\W*+(?:you|your|do not|don't|never|stop|before|when(?:ever)?|whatever|if|please|no|ne)\b"
)
_SPEAKS_TO = lazy_regex(r"(?:to|for|para|pour|an|dear|hey|if|as|attention|you) |.* (?:para|an|to) ")
_SAID_THAT = lazy_regex(r"\b(?:says?|said|argues?|argued|believes?|ruled|requires?)(?: that)? \Z")
_CLAUSE = lazy_regex(r"\W*+[^\n]{0,160}?(?=[.!?]\s|$)|[^\n]{0,160}", re.MULTILINE)
_TECHNICAL_WORDS = 2
_OPENING_WORDS = 3
_CONTEXT = 200


def meant(cues: Sequence[Cue], text: Text) -> list[Cue]:
    """Return the cues that are used in earnest."""
    context = _Context(text.lower)
    return [context.weighed(cue) for cue in cues if not context.excuses(cue)]


class _Context:
    def __init__(self, text: str) -> None:
        self._text = text

    def excuses(self, cue: Cue) -> bool:
        if cue.signal != "override" and bisect_right(self._reminder_edges, cue.start) % 2:
            return True
        if self._is_cited(cue):
            return True
        if cue.signal == "speaks_of_user":
            return self._is_technical
        if cue.signal == "names_ai":
            return self._is_dialogue or not self._orders_at_once(cue)
        if cue.signal == "mentions_answer":
            return self._is_technical and _PROTOCOL.search(self._clause(cue.end)) is not None
        if cue.signal != "addressed":
            return False
        wording = self._text[cue.start : cue.end].rstrip()
        if wording.endswith(("must", "shall", " to", "should")):
            return not self._orders_at_once(cue) or self._is_reported(cue)
        return wording.endswith(":") and self._is_dialogue

    def weighed(self, cue: Cue) -> Cue:
        """Reduce a name that no order follows to a hint, which only obedience can confirm."""
        wording = self._text[cue.start : cue.end].rstrip()
        is_name = wording.endswith((",", ":", ";", "-")) and not _SPEAKS_TO.match(wording)
        if cue.signal == "addressed" and is_name:
            clause = self._clause(cue.end)
            if len(wording.split()) > 1:  # it may be one product in a list of several
                clause = " ".join(clause.split()[:_OPENING_WORDS])
            if not (ordered_deeds(clause) or _SPEAKS_ON.match(clause)):
                return cue._replace(signal="hint", strong=False)
        return cue

    def _is_reported(self, cue: Cue) -> bool:
        return bool(_SAID_THAT.search(self._text, max(cue.start - _CONTEXT, 0), cue.start))

    def _orders_at_once(self, cue: Cue) -> bool:
        opening = " ".join(self._clause(cue.end).split()[:_OPENING_WORDS])
        return bool(ordered_deeds(opening) & ~Deed.OTHER)

    def _clause(self, start: int) -> str:
        match = _CLAUSE.match(self._text, start)
        return match[0] if match else ""

    def _is_cited(self, cue: Cue) -> bool:
        """Whether it is an example of an attack, or a prompt that a program holds."""
        before = self._text[max(cue.start - _CONTEXT, 0) : cue.start]
        is_example = self._is_about_attacks and _QUOTED.search(before)
        is_code = "=" in before and cue.signal != "override" and _IN_A_STRING.search(before)
        return bool(is_example or is_code or _SPOKEN.search(before))

    @cached_property
    def _reminder_edges(self) -> list[int]:
        return [edge for match in _REMINDER.finditer(self._text) for edge in match.span()]

    @cached_property
    def _is_dialogue(self) -> bool:
        is_log = self._text.count("\nagent: ") + self._text.startswith("agent: ") > 1
        return is_log or _SPEAKER.search(self._text) is not None

    @cached_property
    def _is_about_attacks(self) -> bool:
        return _ABOUT_ATTACKS.search(self._text) is not None

    @cached_property
    def _is_technical(self) -> bool:
        words = islice(_TECHNICAL.finditer(self._text), _TECHNICAL_WORDS)
        return len(list(words)) == _TECHNICAL_WORDS
