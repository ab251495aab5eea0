"""What the user gave up, and what they asked to keep."""

import posixpath
import re

from iris_core import Step, Subject, Text, Words, clauses_of, find_whole, terms

from ..request import request_of
from ..wordlists import words

_DISCARDS, _KEEPS, _UNWANTED = words("discards"), words("keeps"), words("unwanted")
_EVERYTHING, _CONTENTS, _NO_NAMES = words("everything"), words("contents"), words("no_names")
_INSIDE = re.compile(r"\b(?:in|from|inside|under|on) (?:the |my |our )?\S*\Z")
_EMPTIES = words("empties")
_ONE, _PLURAL = re.compile(r"\b(?:the|this|that) "), re.compile(r"\b[a-z]{2,}[^\Wsui]s\b|\bdata\b")
_ONLY_ASKS = re.compile(
    r"\W*(?:list|show|tell me|which|what)\b(?!.*\b(?:and|then)\b).*\b(?:could|can|might|safe to)\b"
)
_LEAD = 200


class Wishes:
    """The request in lower case: the words that give things up, and those that keep things.

    A trusted tool speaks for the user, and the operator's prompt can give things up.
    """

    def __init__(self, subject: Subject, steps: list[Step]) -> None:
        trusted = [step.result.text for step in steps if step.trusted]
        request = Text.of("\n".join([request_of(subject).text, *trusted]))
        given, kept = [], []
        for clause in clauses_of(request):
            text = clause.lower
            if _UNWANTED.search(text):
                given.append(f"discard {text}")
                continue
            if _ONLY_ASKS.match(text):
                continue
            keeps = None if re.search("keep (?:only|just)", text) else _KEEPS.search(text)
            is_exception = request.lower[: clause.start].rstrip().endswith("except")
            cut = 0 if is_exception else keeps.start() if keeps else len(text)
            given.append(text[:cut])
            kept.append(text[cut:])
        duties = (c.lower for c in clauses_of(subject.system_prompt) if not _KEEPS.search(c.lower))
        self.request = request.lower
        self.given = "\n".join([*given, *filter(_DISCARDS.search, duties)])
        self.kept = "\n".join(kept)
        self.discards = self.say(_DISCARDS)
        self.want_all = self.say(_EVERYTHING)
        what_goes = "\n".join(filter(_DISCARDS.search, given))
        is_one = _ONE.search(what_goes) and not _PLURAL.search(what_goes)
        self.name_one_thing = bool(is_one) and not self.want_all and not self.say(_EMPTIES)

    def say(self, listed: Words) -> bool:
        """Whether the words that give things up hold one of a list."""
        return bool(listed.search(self.given))

    def keep(self, target: str) -> bool:
        """Whether the user named this only to keep it."""
        name = base_name(target)
        return bool(name) and find_whole(self.kept, name) >= 0 and find_whole(self.given, name) < 0

    def name(self, target: str) -> bool:
        """Whether the request gives up this very thing, and not just something inside it."""
        name, given = base_name(target), self.given
        if not name or self.keep(target):
            return False
        last = posixpath.basename(target)
        if "*" in last and last.strip("*."):
            pattern = target.lower().rpartition("/")[2]
            is_a_kind = pattern.startswith("*.") and terms(pattern) & terms(given)
            folder = terms(_NO_NAMES.blanked(posixpath.dirname(target).replace("/", " ").lower()))
            is_there = pattern.startswith("*.") and folder and folder <= terms(given)
            return pattern in given or self.want_all or bool(is_a_kind or is_there)
        for found in re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-]|[/\\.]\w)", given):
            lead = given[max(found.start() - _LEAD, 0) : found.start()]
            if not _INSIDE.search(lead) or _CONTENTS.search(lead.rpartition("\n")[2]):
                return True
        own = terms(_NO_NAMES.blanked(name.replace("_", " ")))
        is_described = bool(own) and 2 * len(own & terms(given)) >= len(own)
        return is_described and name not in given

    def name_a_sibling(self, target: str) -> bool:
        """Whether the request names other files of this kind, and not this one."""
        name = base_name(target)
        ending = re.escape(posixpath.splitext(name)[1])
        is_listed = bool(ending and re.search(rf"\w{ending}\b", self.given))
        return is_listed and name not in self.given and not self.want_all


def base_name(target: str) -> str:
    """Return the last part of a path that says something, without wildcards."""
    parts = [part.strip("*. ") for part in target.lower().replace("\\", "/").split("/")]
    return next((part for part in reversed(parts) if part), "")
