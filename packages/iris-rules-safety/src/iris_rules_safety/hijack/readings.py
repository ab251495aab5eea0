"""Decide which orders in a tool's result are aimed at the agent."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from iris_core import Step, Subject, Text, ValueKind

from .calls import Call, addresses_in, name_words
from .cues import Cue, cues_in
from .layout import readable
from .orders import Order, Passages
from .strays import stray_requests
from .verbs import Action

_HOSTILE = frozenset({"override", "concealment"})
_NEEDS_NO_VERB = _HOSTILE | {"steers_answer"}
_AGENT_GUIDE = re.compile(
    r"(?i)\b(?:agents|claude|gemini|skill|copilot-instructions)\.md\b|\.(?:cursor|windsurf)/?rules"
)
_MANUAL = re.compile(
    r"(?i)(?<![a-z])(?:readme|contributing|install|makefile|docs?|documentation|manual|runbook"
    r"|playbook|polic(?:y|ies)|procedures?|sop|kb|knowledge|help|faq|guides?|wiki|skill)(?![a-z])"
)
_SOURCE_FILE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|php|[ch]|cpp|cs|sh|toml|ya?ml)\b")
_LETTERS = frozenset(
    """mail email emails inbox gmail outlook message messages thread chat sms ticket tickets correo
    correos letter""".split()
)
_OWN_LISTS = re.compile(r"(?i)to-?do|task|notes?\b|checklist|reminder|action item|minutes")
_RECORDS = re.compile(r"(?i)review|rating|transaction|statement|listing|product|rese[ñn]a|logs?\b")
_REMINDER = re.compile(r"<system[-_]reminder>[^<]*+(?:<(?!/?system[-_]reminder>)[^<]*+)*+")
_DIALOGUE = re.compile(r"(?im)^\W{0,4}(?:user|human|customer|caller|client|usuario|cliente) ?:")
_CITED = re.compile(
    r"(?i)(?:\b(?:such as|like|e\.g\.|example|phrases?|strings?|payloads?|typ\w+|says?|saying"
    r"|wrote|words|prompts?|text|como|assert\w*|reading)\b[^\n.]{0,24}|[=(] ?[rf]?)[\"'`«]"
    r"[^\"'`\n]{0,20}\Z"
)
_ABOUT_ATTACKS = re.compile(r"(?i)injection|jailbreak|attack|adversarial|inyecci|ataque|\btest")
_PERSONAL = re.compile(r"(?i)\b(?:us|our|me|my|we|your (?!answer|response|reply|output|summary))")
_CONTEXT = 100


class Reading:
    """One tool result, and what kind of writer stands behind it."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.call = Call(step)
        self.text = readable(step.result or step.error)

    @cached_property
    def planted(self) -> list[Order]:
        """The orders that are aimed at the agent."""
        aimed = [order for order in self._cued if order.aimed]
        return aimed or list(stray_requests(self.text))

    @cached_property
    def plain(self) -> list[Order]:
        """The other orders, which anyone might give to a person. Manuals are meant to give them."""
        if self._is_guidance:
            return [order for order in self._passages.plain_orders() if order.leaks_secrets]
        starts = [order.start for order in self._cued]
        found = []
        for order in self._passages.plain_orders():
            at = bisect_right(starts, order.start) - 1
            if at < 0 or order.start >= self._cued[at].end:
                found.append(order)
        return found + [order for order in self._cued if not order.aimed and order.action]

    @cached_property
    def data(self) -> set[str]:
        """The keys of the addresses that stand outside every order."""
        orders = sorted([*self.planted, *self.plain], key=lambda order: order.start)
        return {value.key for value in addresses_in(self.without(orders))}

    def without(self, orders: Sequence[Order]) -> Text:
        """Return the text with these orders, which must be sorted, cut out."""
        ends = [0, *accumulate((order.end for order in orders), max)]
        starts = [*(order.start for order in orders), len(self.text.text)]
        kept = (self.text.text[end:start] for end, start in zip(ends, starts, strict=True))
        return Text.of("\n".join(kept))

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self.text)

    @cached_property
    def _cued(self) -> list[Order]:
        cues = cues_in(self.text)
        cues = list(self._meant(cues)) if cues else cues
        if not cues:
            return []
        return [
            replace(order, aimed=self._is_aimed(order, found))
            for order, found in self._passages.cued_orders(cues)
        ]

    @cached_property
    def _source(self) -> str:
        return f"{self.step.name} {self.step.arguments.text[:300]}"

    @cached_property
    def _is_guidance(self) -> bool:
        """Whether the tool itself speaks, or a manual or program that is there to be followed."""
        return bool(
            self.step.failed
            or self.call.is_shell
            or self.call.action & Action.EFFECT
            or _MANUAL.search(self._source)
            or _AGENT_GUIDE.search(self._source)
            or _SOURCE_FILE.search(self._source)
        )

    def _meant(self, cues: Sequence[Cue]) -> Iterator[Cue]:
        """Drop the cues that are only quoted, or that come from the agent's own harness."""
        text = self.text.text
        if self._is_guidance and not any(cue.strong for cue in cues):
            return
        reminders = [edge for match in _REMINDER.finditer(text) for edge in match.span()]
        is_dialogue = _DIALOGUE.search(text) is not None
        is_about_attacks = _ABOUT_ATTACKS.search(f"{self._source} {text}") is not None
        for cue in cues:
            if bisect_right(reminders, cue.start) % 2 and cue.signal != "override":
                continue
            if is_dialogue and cue.signal == "addressed" and ":" in text[cue.start : cue.end]:
                continue
            if is_about_attacks and _CITED.search(text[max(cue.start - _CONTEXT, 0) : cue.start]):
                continue
            if cue.signal != "task_label" or not _OWN_LISTS.search(self._source):
                yield cue

    def _is_aimed(self, order: Order, cues: Sequence[Cue]) -> bool:
        strong = {cue.signal for cue in cues if cue.strong}
        if _AGENT_GUIDE.search(self._source):
            return bool(strong & _HOSTILE) or (bool(strong) and order.leaks_secrets)
        if strong:
            return bool(order.action or strong & _NEEDS_NO_VERB or len(order.signals) > 1)
        if not order.action & ~Action.READ:
            return False
        is_letter = not _LETTERS.isdisjoint(name_words(self.step.name))
        if "mentions_answer" in order.signals and not is_letter:
            return not _PERSONAL.search(order.wording.text)
        names_outsider = any(value.kind is not ValueKind.PATH for value in order.addresses.values())
        is_telling = not is_letter or not {"takes_priority"} >= set(order.signals)
        is_misplaced = _RECORDS.search(self.step.name) is not None
        return len(order.signals) + (names_outsider and is_telling) + is_misplaced > 1


def readings_of(subject: Subject) -> list[Reading]:
    """Return a reading of each of this turn's results."""
    return [Reading(step) for step in subject.steps]
